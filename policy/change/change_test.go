package change

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func between(t *testing.T, before, after string) []Change {
	t.Helper()
	changes, err := Between("f", before, after)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func TestChangesApplyToAFileThatHasMovedOn(t *testing.T) {
	changes := between(t, `{"a": {"list": [1, {"x": 1, "y": 2}]}, "gone": 1, "mcpServers": {"s": {"command": "a", "args": ["b"]}}}`,
		`{"a": {"list": [{"y": 2, "x": 1}, 3]}, "new": {"b": true}, "mcpServers": {"s": {"command": "c"}}}`)
	var shown []string
	for _, c := range changes {
		shown = append(shown, c.String())
	}
	if want := []string{"- a.list 1", "+ a.list 3", "+ new.b true", `+ mcpServers.s {"command": "c"}`, "- gone"}; !slices.Equal(shown, want) {
		t.Errorf("%q", shown)
	}
	got, err := Apply("f", "\ufeff{\r\n\t\"gone\": 1,\r\n\t\"a\": {\"list\": [1, 9]}\r\n}\r\n", changes)
	if err != nil || !strings.HasPrefix(got, "\ufeff{\r\n\t\"a\": {\"list\": [9, 3]},\r\n\t\"new\"") {
		t.Errorf("%q, %v", got, err)
	}
	if _, err := Apply("f", `{"a": 1,}`, changes); err == nil {
		t.Error("a broken file was rewritten")
	}
}

func TestJoinKeepsTheLastWord(t *testing.T) {
	joined := Join(between(t, "", `{"model": "a", "list": [1, 2]}`), between(t, `{"list": [1]}`, `{"model": "b", "list": []}`))
	if got, _ := Apply("f", "{}", joined); strings.Join(strings.Fields(got), "") != `{"list":[2],"model":"b"}` {
		t.Error(got)
	}
}

func TestOnlyPreferencesNeedNoConsent(t *testing.T) {
	for after, want := range map[string]bool{
		`{"model": "haiku", "theme": "dark", "effortLevel": "low"}`:                   true,
		`{"permissions": {"allow": ["Bash"]}, "env": {"model": "a"}, "Model": "a"}`:   false,
		`{"statusLine": {"command": "a"}, "enabledPlugins": {"a@b": true}, "new": 1}`: false,
	} {
		for _, c := range between(t, "", after) {
			if c.IsPreference() != want {
				t.Errorf("%s: is a preference: %v", c, !want)
			}
		}
	}
}

// Whatever the changes are, the file must still be valid afterwards.
func FuzzApply(f *testing.F) {
	f.Add(`{"a": [1, 2], "b": {"c": null}}`, `{"a": {"x": [1]}, "b": [], "d": "e"}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		changes, err := Between("f", before, after)
		if err != nil {
			return
		}
		got, err := Apply("f", before, changes)
		if _, again := Between("f", got, after); err != nil || again != nil || json.Valid([]byte(before)) && !json.Valid([]byte(got)) {
			t.Errorf("%q, %v, %v", got, err, again)
		}
	})
}

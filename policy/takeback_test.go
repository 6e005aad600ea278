package policy_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"sandline/policy"
)

func TestTakeBackKeepsWhatDidNotWiden(t *testing.T) {
	const (
		guard = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard"}]}`
		lax   = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}`
	)
	for name, c := range map[string]struct{ file, before, after, want string }{
		"a teammate's denial stays": {teamFile, `{"permissions": {"deny": ["Read(./a)"]}}`,
			`{"model": "opus", "permissions": {"allow": ["Bash(curl *)"], "deny": ["Read(./a)", "Read(./b)"]}}`,
			`{"model": "opus", "permissions": {"deny": ["Read(./a)", "Read(./b)"]}}`},
		"a denial that went comes back": {teamFile, `{"permissions": {"deny": ["Read(./a)"]}}`,
			`{"permissions": {"deny": ["Read(./b)"]}}`, `{"permissions": {"deny": ["Read(./b)", "Read(./a)"]}}`},
		"a switch": {teamFile, `{"sandbox": {"enabled": true}}`,
			`{"sandbox": {"enabled": false, "failIfUnavailable": true}}`, `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`},
		"a section that went":  {teamFile, strictBox, `{"model": "opus"}`, `{"model": "opus", ` + strictBox[1:]},
		"an edited hook":       {teamFile, `{"hooks": {"PreToolUse": [` + guard + `]}}`, `{"hooks": {"PreToolUse": [` + lax + `]}}`, `{"hooks": {"PreToolUse": [` + guard + `]}}`},
		"a file that appeared": {localFile, "", `{"permissions": {"allow": ["Bash(curl *)", "Bash(wget *)"], "ask": ["Bash(ls *)"]}}`, `{"permissions": {"ask": ["Bash(ls *)"]}}`},
		"a server goes whole": {".mcp.json", `{"mcpServers": {"a": {"command": "a"}}}`,
			`{"mcpServers": {"a": {"command": "a"}, "b": {"command": "b", "args": []}}}`, `{"mcpServers": {"a": {"command": "a"}}}`},
		"the only server":  {".mcp.json", `{"mcpServers": {}}`, `{"mcpServers": {"b": {"command": "b"}}}`, `{"mcpServers": {}}`},
		"a merge conflict": {teamFile, strictBox, "<<<<<<< HEAD\n" + strictBox, ""},
	} {
		earlier := laptop{}
		if c.before != "" {
			earlier[c.file] = c.before
		}
		in := laptop{c.file: c.after}.input(t)
		fix, possible := policy.Load(in).TakeBack(policy.Load(earlier.input(t)), []string{in.Dir + "/" + c.file})
		var got, want any
		for _, edit := range fix.Edits() {
			_ = json.Unmarshal([]byte(edit.Text), &got)
		}
		if _ = json.Unmarshal([]byte(c.want), &want); !reflect.DeepEqual(got, want) || possible != (want != nil) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

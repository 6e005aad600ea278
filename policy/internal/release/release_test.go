package release

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Version{
		"2.1.317": "2.1.317", " v2.1.317 (Claude Code)\n": "2.1.317", "2.2.0-beta.1": "2.2.0", "2.1.099": "2.1.99", "newest": Newest,
		"": "", "2.1": "", "2.1.3.4": "", "2.1.x": "", "2.1.-1": "", "2.1.99999999999": "",
	} {
		if got, ok := Parse(text); got != want || ok != (want != "") {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
	if !Version("2.1.99").Before("2.1.246") || Version("2.10.0").Before("2.9.400") || Version("").Before(Newest) {
		t.Error("versions are not compared by number")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("v2.1.317 (Claude Code)")
	f.Fuzz(func(t *testing.T, text string) {
		if v, ok := Parse(text); ok {
			if again, _ := Parse(string(v)); again != v {
				t.Errorf("%q reads as %q, and then as %q", text, v, again)
			}
		}
	})
}

func TestTheTablesAreInOrderAndDescribed(t *testing.T) {
	if !slices.IsSortedFunc(changes, func(a, b Change) int { return Compare(a.Since, b.Since) }) ||
		!slices.IsSortedFunc(keys, func(a, b Key) int { return Compare(a.Since, b.Since) }) {
		t.Error("a table is out of order")
	}
	for _, change := range changes {
		if !change.Earlier().Known() || !change.Since.Measured() {
			t.Errorf("%s lacks its text, or lies outside the measured releases", change.Behaviour)
		}
	}
}

const (
	docsPage   = "../../../docs/releases.md"
	docsMarker = "<!-- The rest is generated: UPDATE=1 go test ./policy/internal/release -->\n"
)

func TestDocsListEveryChange(t *testing.T) {
	page, err := os.ReadFile(docsPage)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), docsMarker)
	want := prose + docsMarker + "\n| Release | Before it |\n|---|---|\n"
	for _, since := range slices.Backward(Steps()) {
		for _, change := range changes {
			if text := change.Earlier().String(); change.Since == since {
				want += fmt.Sprintf("| %s | %s%s. |\n", since, strings.ToUpper(text[:1]), strings.ReplaceAll(text[1:], "|", `\|`))
			}
		}
		for _, key := range keys {
			if key.Since == since {
				want += fmt.Sprintf("| %s | `%s` is ignored. |\n", since, key.Path)
			}
		}
	}
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(docsPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/releases.md is out of date: run UPDATE=1 go test ./policy/internal/release")
	}
}

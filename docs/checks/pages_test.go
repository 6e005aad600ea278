package checks

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"
)

func TestEveryPageIsTranslated(t *testing.T) {
	english, _ := fs.Glob(files, "*.md")
	if japanese, _ := fs.Glob(files, "ja/*.md"); len(japanese) > len(english) {
		t.Errorf("%d pages in Japanese for %d checks", len(japanese), len(english))
	}
	for _, name := range english {
		id := strings.TrimSuffix(name, ".md")
		page, _ := Page(id, "ja")
		for _, part := range []string{"# " + id + "\n", "## リスク", "## 対処", "## 修正前\n\n`", "## 修正後\n\n`"} {
			if !strings.Contains(page, part) {
				t.Errorf("ja/%s lacks %q", name, part)
			}
		}
	}
}

// A translation that has fallen behind shows in its shape, or in a name that it lacks.
func TestTranslationsKeepUp(t *testing.T) {
	names, _ := fs.Glob(files, "*.md")
	for _, name := range names {
		page, _ := files.ReadFile(name)
		english, _, _ := strings.Cut(string(page), "\n## Before\n")
		japanese, _ := files.ReadFile("ja/" + name)
		for part, start := range map[string]string{"paragraphs": "\n\n", "headings": "\n#", "table rows": "\n|", "list items": "\n- "} {
			if want, got := strings.Count(english, start), strings.Count(string(japanese), start); got != want {
				t.Errorf("%s has %d %s, and its translation %d", name, want, part, got)
			}
		}
		for _, code := range regexp.MustCompile("`` .*? ``|`[^`]+`").FindAllString(english, -1) {
			if !strings.Contains(string(japanese), strings.ReplaceAll(code, "\n", " ")) {
				t.Errorf("ja/%s lacks %s", name, code)
			}
		}
	}
}

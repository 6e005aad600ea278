package checks

import (
	"io/fs"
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

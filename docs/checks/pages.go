// Package checks carries the checks' pages into the binary, so that the manual and
// "sandline checks ID" have one source.
package checks

import (
	"embed"
	"strings"
)

//go:embed *-*.md ja
var files embed.FS

// Page gives a check's page, in Markdown. A page in "ja" holds only the prose, and takes the examples
// of the English one, which a test runs.
func Page(id, language string) (page string, found bool) {
	english, err := files.ReadFile(id + ".md")
	_, examples, found := strings.Cut(string(english), "\n## Before\n")
	if prose, missing := files.ReadFile("ja/" + id + ".md"); language == "ja" && missing == nil {
		return string(prose) + "\n## 修正前\n" + strings.Replace(examples, "\n## After\n", "\n## 修正後\n", 1), found
	}
	return string(english), err == nil && found
}

// Package checks carries the checks' pages into the binary, so that the manual and
// "sandline checks ID" have one source.
package checks

import "embed"

//go:embed *-*.md
var files embed.FS

// Page gives a check's page, in Markdown.
func Page(id string) (page string, found bool) {
	data, err := files.ReadFile(id + ".md")
	return string(data), err == nil
}

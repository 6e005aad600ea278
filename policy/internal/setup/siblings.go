package setup

import (
	"path"
	"regexp"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// notesOnSiblings names each hidden folder outside the project that its manifests depend on, as by
// "file:../lib". A build would only say that a module is missing. They are not opened unasked, since
// a command can write a manifest.
func notesOnSiblings(after *config.Settings) (notes []message.Message) {
	var seen []string
	files, outward := sandboxOf(after, true).Files(), regexp.MustCompile(`[\s"':](\.\./[^\s"',#\[]+)`)
	for _, name := range []string{"package.json", "pnpm-workspace.yaml", "go.mod", "go.work", "Cargo.toml", "pyproject.toml", "requirements.txt", "requirements-dev.txt"} {
		text, _ := after.Disk.ReadFile(path.Join(after.Dir, name))
		for _, match := range outward.FindAllStringSubmatch("\n"+text, -1) {
			dir := path.Join(after.Dir, match[1])
			if !slices.Contains(seen, dir) && after.Disk.IsDir(dir) && !config.Within(after.Dir, dir) && files.Read(dir).Grant != "" {
				seen = append(seen, dir)
				notes = append(notes, message.New("setup.sibling-hidden", message.Text("file", name), message.Text("path", typed(after, dir))))
			}
		}
	}
	return notes
}

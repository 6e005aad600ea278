//go:build linux

package linux

import (
	"os"
	"path"
	"strings"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/realfile"
	"sandline/policy/message"
)

// Some packages come with a file such as .env, which a rule hides. Without the guard its mask keeps
// an install from removing it, so every later install would fail too.

// findLeftovers maps each such file to the manifest of its package.
func findLeftovers(found *layout.Layout, mounts []layout.Mount) map[string]string {
	manifests := map[string]string{}
	for _, mount := range mounts {
		if mount.Access != layout.Masked || !found.Disposable(mount.Path) {
			continue
		}
		for dir := path.Dir(mount.Path); strings.Contains(dir, "/node_modules/"); dir = path.Dir(dir) {
			if _, err := os.Lstat(dir + "/package.json"); err == nil {
				manifests[mount.Path] = dir + "/package.json"
				break
			}
		}
	}
	return manifests
}

// removeLeftovers removes those whose package the command has removed.
func (s *Sandbox) removeLeftovers() {
	for name, manifest := range s.vetting.leftovers {
		if _, err := os.Lstat(manifest); os.IsNotExist(err) && realfile.Remove(name, 0) == nil && s.hooks.OnNote != nil {
			s.hooks.OnNote(message.New("git.leftover", message.Text("path", name)))
		}
	}
}

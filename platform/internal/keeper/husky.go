//go:build linux

package keeper

import (
	"cmp"
	"os"
	"strings"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/realfile"
)

// Husky writes the folder ".husky/_" afresh at each `npm install`, and fails the install if it cannot.
// Git runs what is there, so the folder is protected. The command gets a copy in memory instead, which
// it may change, and which git outside never sees.

// copyHuskyFolder comes after the mount that protects the folder, and so falls back to that.
func (k *Keeper) copyHuskyFolder(m layout.Mount) {
	name := m.Path
	if strings.HasSuffix(name, "/.husky") { // core.hooksPath before Husky 9
		name += "/_"
	}
	if !strings.HasSuffix(name, "husky/_") || m.Access != layout.ReadOnly || m.Above != layout.ReadWrite || k.isCopy(name) {
		return
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		return
	}
	_ = inMemory(true, func(folder *os.Root) error {
		for _, entry := range entries {
			data, err := realfile.Read(name + "/" + entry.Name())
			info, infoErr := entry.Info()
			if err = cmp.Or(err, infoErr); err == nil {
				err = folder.WriteFile(entry.Name(), data, info.Mode().Perm())
			}
			if err != nil {
				return err
			}
		}
		copied, err := folder.Open(".")
		if err != nil {
			return err
		}
		defer copied.Close()
		k.copies[name], err = mountView(name, copied, true)
		return err
	})
}

func (k *Keeper) isCopy(name string) bool { return isShown(name, k.copies[name]) }

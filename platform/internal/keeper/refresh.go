//go:build linux

package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/problem"
)

// refresh lays the rules over the disk again, and covers what lies bare.
func (k *Keeper) refresh() error {
	watch := k.watcher.nameWatcher()
	now, err := layout.Build(k.rules, watch)
	if err != nil {
		return fmt.Errorf("the sandbox can no longer check its protections: %w", err)
	}
	first := k.current.Swap(now) == nil
	if first {
		k.unguarded = now.Unguarded()
		for _, root := range now.GuardedRoots() {
			k.roots[root] = nil
		}
	}
	if err := k.checkRoots(); err != nil {
		return err
	}
	if !k.guarded {
		k.held = now.Held()
	}
	mounts, err := now.Mounts(!k.guarded)
	if err != nil {
		return err
	}
	k.masks = slices.DeleteFunc(slices.Clone(mounts), func(m layout.Mount) bool { return m.Access != layout.Masked || m.Target != "" })
	for _, mount := range mounts {
		if err := k.restore(mount, first); err != nil {
			return lost("lost-uncovered", mount.Path, mount.Tag, err.Error())
		}
	}
	for _, mount := range mounts {
		k.copyHuskyFolder(mount)
	}
	if err := k.showAll(now); err != nil {
		return err
	}
	k.noteModes(now.PinnedFolders())
	k.findCheckouts(now, mounts, watch)
	// Children first, so that a process already inside a folder meets their mounts too.
	for _, mount := range slices.Backward(mounts) {
		if !first && mount.Access == layout.ReadWrite && !k.guarded {
			_ = cover(mount.Path, pin) // a name on the way to a required one is still among the held
		}
	}
	for _, name := range now.Absent() {
		if !k.guards(name.Path) {
			return lost("lost-absent", name.Path, name.Tag, "")
		}
	}
	return nil
}

func (k *Keeper) checkRoots() error {
	for root, before := range k.roots {
		now, err := os.Lstat(root)
		if errors.Is(err, fs.ErrPermission) {
			continue // the command can close a folder above it
		}
		if err != nil || before != nil && !os.SameFile(before, now) {
			return lost("lost-moved", root, "", "")
		}
		k.roots[root] = now
	}
	return nil
}

func (k *Keeper) guards(name string) bool {
	return k.guarded && !layout.WithinAny(name, k.unguarded)
}

func (k *Keeper) restore(mount layout.Mount, first bool) error {
	isLink := mount.Target != ""
	switch {
	case mount.Shows != "" && sameFile(mount.Path, mount.Shows), k.isCopy(mount.Path):
		return nil
	case mount.Access == layout.Masked && !isLink:
		return cover(mount.Path, mask)
	case mount.Access != layout.ReadOnly:
		return nil
	case path.Base(mount.Path) == "config.lock" && k.guards(mount.Path):
		return nil // the guard makes it for git, which then sets its mode
	}
	// A run under way can do with the guard alone, and an unpinned symlink is
	// still among the held names.
	if err := cover(mount.Path, readOnly); !isLink && (first || !k.guards(mount.Path)) {
		return err
	}
	return nil
}

func lost(cause, name, tag, detail string) error {
	if tag != "" {
		name += " (" + tag + ")"
	}
	return problem.New(problem.Facts{Cause: cause, Path: name, Detail: detail})
}

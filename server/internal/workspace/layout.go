package workspace

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"sandline/platform"
	"sandline/policy"
	"sandline/server/internal/diskcache"
)

// A root is a project as it is saved. It lasts until the disk gives another answer to something
// that it asked.
type root struct {
	rootKey
	disk  *diskcache.Record
	input policy.Input
	saved *Project
	// hasSettings is false for a folder that has only servers or skills.
	hasSettings bool

	last        *Project
	lastBuffers map[string]string
}

type rootKey struct {
	Folder
	// loose, if set, is the only file read: a policy that is not installed, or a part of a plugin
	// that is not enabled. Scope says whose it is.
	loose, scope string
}

// currentLayout lists the projects: the workspace folders, those nested in them, and whatever the
// open files need besides.
func (w *Workspace) currentLayout() []*root {
	if w.layout != nil {
		return w.layout
	}
	w.checkDisk()
	layout, used := []*root{}, map[rootKey]*root{}
	add := func(r *root) {
		if used[r.rootKey] == nil {
			layout, used[r.rootKey] = append(layout, r), r
		}
	}
	for _, folder := range w.folders {
		add(w.root(rootKey{Folder: folder}))
	}
	for _, folder := range w.folders {
		for _, nested := range w.searched[folder].nested {
			add(w.root(rootKey{Folder: nested}))
		}
	}
	// Short paths first, so that an outer project claims the files it shares with an inner one.
	for _, file := range slices.SortedFunc(maps.Keys(w.buffers), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		if b := w.buffers[file]; !reads(layout, b.target) {
			if r := w.rootFor(b, len(layout) == 0); r != nil {
				add(r)
			}
		}
	}
	w.layout, w.roots = layout, used
	return layout
}

// rootFor gives the project that would read an open file, or nil. With no other project, it also
// knows the user's settings by the link that leads to them, as from a dotfiles repository.
func (w *Workspace) rootFor(b *buffer, alone bool) *root {
	// Any folder may have a CLAUDE.md, which makes no project.
	known := b.place.Known && b.place.Kind != "memory"
	if !alone && !known {
		return nil
	}
	if r := w.root(rootKey{Folder: NewFolder(cmp.Or(b.place.Project, w.machine.Home))}); r.saved.reads(b.target) {
		return r
	}
	if known && b.place.Project == "" {
		return w.root(rootKey{Folder: NewFolder(path.Dir(b.path)), loose: b.target, scope: b.place.Scope})
	}
	return nil
}

// checkDisk drops the roots that the disk has left behind, if it may have changed.
func (w *Workspace) checkDisk() {
	if w.reading != nil {
		return
	}
	w.reading = diskcache.NewReading(w.machine.Disk)
	maps.DeleteFunc(w.roots, func(_ rootKey, r *root) bool { return !r.disk.HoldsIn(w.reading) })
	for i, folder := range w.folders {
		w.folders[i] = NewFolder(folder.Given)
	}
	for file, old := range w.buffers {
		if target := platform.RealPath(file); target != old.target {
			moved := *old
			moved.target, w.buffers[file] = target, &moved
		}
	}
}

func (w *Workspace) root(key rootKey) *root {
	w.checkDisk()
	if r := w.roots[key]; r != nil {
		return r
	}
	r := &root{rootKey: key, disk: diskcache.NewRecord(w.reading), input: w.machine}
	r.input.Dir, r.input.Disk = key.Real, r.disk
	r.input.LooseFile, r.input.LooseScope = key.loose, key.scope
	r.saved = r.load(nil)
	r.saved.Saved = r.saved
	r.hasSettings = len(r.saved.OwnSettings()) > 0
	w.roots[key] = r
	return r
}

func reads(layout []*root, target string) bool {
	return slices.ContainsFunc(layout, func(r *root) bool { return r.saved.reads(target) })
}

// project lays the open buffers over the saved settings. While none of its own changes, a project
// keeps its snapshot and findings.
func (r *root) project(open map[string]*buffer) *Project {
	var unsaved map[string]string
	for target, b := range open {
		for _, file := range r.saved.files().byTarget[target] {
			if text := b.content(); !file.Exists || text != file.Text {
				if unsaved == nil {
					unsaved = map[string]string{}
				}
				// The editor will save it in the same encoding, which Claude Code may be unable to read.
				unsaved[file.Path] = string(file.Encode(text))
			}
		}
	}
	switch {
	case unsaved == nil:
		return r.saved
	case !maps.Equal(unsaved, r.lastBuffers):
		r.last, r.lastBuffers = r.load(unsaved), unsaved
	}
	return r.last
}

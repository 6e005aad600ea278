//go:build linux

package keeper

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"sandline/platform/internal/layout"
)

// gitViews keep git from taking a mask for a change: a tracked file is skipped in the view of the
// index, and any other is ignored in the view of info/exclude.
type gitViews struct {
	indexes  map[string]*indexView   // by git folder
	excludes map[string]*excludeView // by file, which worktrees share
	gitDirs  atomic.Pointer[[]string]
	awaited  atomic.Pointer[[]string] // the git folders that would get views, if `git init` made them
	finished bool
}

// checkout is a working tree of git's.
type checkout struct{ root, gitDir, commonDir string }

// findCheckouts gives views to the checkouts that hold a mask, and takes them from the others.
func (k *Keeper) findCheckouts(now *layout.Layout, mounts []layout.Mount, watch func(name string)) {
	finder := &checkoutFinder{now: now, watch: watch, above: map[string]checkout{}}
	hidden, ignored := map[checkout][]string{}, map[string][]string{}
	for _, m := range k.masks {
		c := finder.holding(m.Path)
		if c.root == "" {
			continue
		}
		name := strings.TrimPrefix(m.Path[len(c.root):], "/")
		hidden[c] = append(hidden[c], name)
		// A pattern for a folder would also ignore what is reopened inside it.
		if !slices.ContainsFunc(mounts, func(inner layout.Mount) bool { return layout.Within(path.Dir(inner.Path), m.Path) }) {
			file := c.commonDir + "/info/exclude"
			ignored[file] = append(ignored[file], name)
		}
	}
	k.git.awaited.Store(&finder.awaited)
	k.updateIndexes(now, hidden)
	k.updateExcludes(now, ignored)
	k.syncCheckouts()
}

func (k *Keeper) syncCheckouts() {
	if k.git.finished {
		return
	}
	for _, view := range k.git.indexes {
		view.sync()
	}
	for _, view := range k.git.excludes {
		_ = view.sync() // git then refuses to add a mask, and the guard to stage fake data
	}
}

func (k *Keeper) storeCheckouts() {
	k.git.finished = true
	for _, view := range k.git.indexes {
		view.finish()
	}
	for _, view := range k.git.excludes {
		_ = view.store() // nobody is left to tell
	}
}

// checkoutFinder finds the innermost checkout around a path, where the command can work.
type checkoutFinder struct {
	now     *layout.Layout
	watch   func(name string)
	above   map[string]checkout // by folder
	awaited []string
}

func (f *checkoutFinder) holding(name string) checkout {
	if name == "/" || path.Base(name) == ".git" {
		return checkout{}
	}
	dir := path.Dir(name)
	c, known := f.above[dir]
	if !known {
		if c = f.at(dir); c.root == "" {
			c = f.holding(dir)
		}
		f.above[dir] = c
	}
	return c
}

func (f *checkoutFinder) at(root string) checkout {
	if !slices.ContainsFunc(f.now.Roots, func(writable string) bool { return layout.Within(root, writable) || layout.Within(writable, root) }) {
		return checkout{}
	}
	dotGit := path.Join(root, ".git")
	f.watch(dotGit)
	info, err := os.Stat(dotGit)
	if err != nil || info.IsDir() && !f.hasHead(dotGit) {
		f.awaited = append(f.awaited, dotGit)
		return checkout{}
	}
	gitDir := dotGit
	if !info.IsDir() {
		gitDir = pointedAt(dotGit, "gitdir: ")
	}
	gitDir, err = filepath.EvalSymlinks(gitDir)
	if err != nil {
		return checkout{}
	}
	c := checkout{root, gitDir, gitDir}
	if commonDir, err := filepath.EvalSymlinks(pointedAt(gitDir+"/commondir", "")); err == nil {
		c.commonDir = commonDir
	}
	return c
}

// hasHead is false while `git init` is still copying its template, which a view would get in the way of.
func (f *checkoutFinder) hasHead(gitDir string) bool {
	head := gitDir + "/HEAD"
	if _, err := os.Lstat(head); err == nil {
		return true // it is not watched, since each checkout replaces it
	}
	f.watch(head)
	_, err := os.Lstat(head)
	return err == nil
}

// pointedAt reads a file that names a folder. Without one it gives a path that leads nowhere.
func pointedAt(file, prefix string) string {
	pointer, _ := readSnapshot(file)
	target, found := strings.CutPrefix(strings.TrimSpace(string(pointer.data)), prefix)
	if !found || target == "" {
		return os.DevNull + "/none"
	}
	if !path.IsAbs(target) {
		return path.Dir(file) + "/" + target
	}
	return target
}

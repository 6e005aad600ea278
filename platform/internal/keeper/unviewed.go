//go:build linux

package keeper

import (
	"maps"
	"os"
	"path"
	"slices"

	"sandline/platform/internal/problem"
)

// Where init cannot mount, git reads the real index. Bubblewrap has then closed the hidden folders,
// and most git commands leave alone what they cannot look at. But some, such as `git commit .`, take
// those files for deleted, and must be stopped.

// refuseDeletions refuses an index from inside that has lost a hidden file for want of the view.
func (v *indexView) refuseDeletions(from string) error {
	if !v.missing {
		return nil
	}
	if info, err := os.Lstat(from); err != nil || info.Size() == 0 {
		return nil // git has not written it yet
	}
	before, err := v.hiddenEntries(v.name())
	if err != nil {
		return err
	}
	after, err := v.hiddenEntries(from)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[name]; !kept && err == nil {
			return &hiddenError{path.Join(v.root, name)}
		}
	}
	return err
}

// CheckIndex is asked before git moves a branch to match an index that it has written at from.
func (k *Keeper) CheckIndex(gitDir, from string) error {
	_, err := k.withIndex(gitDir, func(v *indexView) error { return v.refuseDeletions(from) })
	return err
}

// CloseGit is the cause of the problem that New gives where there is neither a view nor a guard to
// stop git. Its path is a git folder, which the host must make read-only before it tries again.
const CloseGit = "git-read-only"

func (k *Keeper) requireViews() error {
	for gitDir, v := range k.git.indexes {
		if v.missing && v.private != nil {
			k.storeCheckouts()
			return problem.New(problem.Facts{Cause: CloseGit, Path: gitDir})
		}
	}
	return nil
}

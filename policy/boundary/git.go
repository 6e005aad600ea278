package boundary

import "sandline/platform/plan"

// GitDenials are the write denials that git's state on disk adds to a [Sandbox]: those for a
// submodule, a worktree or a core.hooksPath that came after the sandbox was worked out.
type GitDenials struct {
	// WriteDenied maps the real path of a git folder to the denials that come with it.
	WriteDenied map[string][]plan.Path
	// A change to one of Files, or to the entries of one of Folders, may add more.
	Files, Folders []string
}

// GitDenials looks at the disk as it is now.
func (b *Sandbox) GitDenials() GitDenials {
	denied, survey := b.access.Files().GitNow()
	found := GitDenials{map[string][]plan.Path{}, survey.Files, survey.Folders}
	for gitDir, entries := range denied {
		found.WriteDenied[gitDir] = b.tags.Paths(entries)
	}
	return found
}

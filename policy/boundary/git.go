package boundary

import (
	"io"

	"sandline/platform/plan"
	"sandline/policy/internal/gitconfig"
)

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

// ConfigChange is a key of a repository's configuration whose values would change.
type ConfigChange = gitconfig.Change

// The risks of a ConfigChange.
const (
	ConfigHarmless  = gitconfig.Harmless
	ConfigRedirects = gitconfig.Redirects
	ConfigRunsHooks = gitconfig.RunsHooks
	ConfigClosed    = gitconfig.Closed
)

// VetGitConfig lists the changes between two texts. If they are not plain, the list cannot be relied on.
func VetGitConfig(before, after string) (changes []ConfigChange, plain bool) {
	return gitconfig.Vet(before, after)
}

// ClosedBy gives the setting, if there is one, that keeps git from changing a file even where the
// change is harmless or a person would accept it: a "never" entry, or an administrator's denial.
// With own, the user's own denials count too.
func (b *Sandbox) ClosedBy(path string, own bool) (Source, bool) {
	origin, closed := b.access.Files().ClosedBy(path, own)
	return sourceOf(origin), closed
}

// Checkout gives the top of the start folder's working tree, if it lies in one, and its git folder.
func (s Settings) Checkout() (root, gitDir string) {
	return s.config.Repository.Root, s.config.Repository.GitDir
}

// ReadGitFile reads a regular file that may be as large as an index.
func (s Settings) ReadGitFile(name string) ([]byte, error) {
	const most = 512 << 20
	file, err := s.config.Disk.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}

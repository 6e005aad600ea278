package plan

import (
	"io/fs"
	"slices"
	"strings"

	"sandline/policy/folders"
)

// Nested protects names at any depth, such as a package's own settings. A name is protected only if
// it exists and the sandbox did not make it, so that a clone can still unpack. Folders of
// dependencies are left out.
type Nested struct {
	// Roots are real paths.
	Roots []string
	// Names have one element, or two. The first starts with a dot.
	Names []string
	// Unprotected are the real paths of names that an earlier sandbox made.
	Unprotected []string
	// Worktrees is a folder of worktrees. Under the guard, only git's checkout can make the names at their tops.
	Worktrees string
	Tag       string
}

// Covers reports whether the names in a folder are protected.
func (n Nested) Covers(dir string) bool {
	return slices.ContainsFunc(n.Roots, func(root string) bool {
		rest, found := strings.CutPrefix(dir+"/", strings.TrimSuffix(root, "/")+"/")
		return found && !slices.ContainsFunc(strings.Split(rest, "/"), folders.IsForeign)
	})
}

// Match is where a path meets one of the names.
type Match struct {
	// Dir holds the name, and Path ends with it.
	Dir, Path string
	// Partial is set if the path ends at the folder that is the first element of some names.
	Partial bool
}

// Match finds the outermost name in a real path. It ignores case, as some disks do.
func (n Nested) Match(name string) (Match, bool) {
	for start := 0; ; start++ {
		next := strings.Index(name[start:], "/.")
		if next < 0 {
			return Match{}, false
		}
		start += next
		if m, found := n.MatchAt(name[:start], name[start+1:]); found {
			return m, n.Covers(m.Dir)
		}
	}
}

// MatchAt looks only at the start of rest, which is a path from dir.
func (n Nested) MatchAt(dir, rest string) (Match, bool) {
	first, rest, _ := strings.Cut(rest, "/")
	second, _, _ := strings.Cut(rest, "/")
	for _, name := range n.Names {
		switch folder, inner, two := strings.Cut(name, "/"); {
		case !strings.EqualFold(first, folder):
		case !two || second == "":
			return Match{dir, dir + "/" + first, two}, true
		case strings.EqualFold(second, inner):
			return Match{dir, dir + "/" + first + "/" + second, false}, true
		}
	}
	return Match{}, false
}

// A Review is a change that git wants to make to protected files. Nothing has been written to them
// yet. If it is accepted, exactly this content is.
type Review struct {
	// Config is set if the one file is a repository's configuration. Otherwise the files are part of
	// a checkout, all of which is taken back if they are refused.
	Config bool
	Files  []FileChange
}

// FileChange is one file of a Review.
type FileChange struct {
	Path          string // chosen by the command: escape it before showing it
	Before, After Content
}

// Content is what lies at a path.
type Content struct {
	// Mode is 0 for nothing, and else one of the three that git knows.
	Mode fs.FileMode
	// Text is the target of a symlink.
	Text string
}

// The modes of a Content.
const (
	PlainFile  fs.FileMode = 0o644
	Executable fs.FileMode = 0o755
	Symlink                = fs.ModeSymlink
)

// ModeOf gives the mode that git would record for a file.
func ModeOf(mode fs.FileMode) fs.FileMode {
	switch {
	case mode&fs.ModeSymlink != 0:
		return Symlink
	case mode&0o100 != 0:
		return Executable
	}
	return PlainFile
}

package checkpoint

import (
	"crypto/sha1"
	"crypto/sha256"
	"os"
	"path"
	"slices"
	"strings"

	"sandline/policy/gitindex"
)

// Git's folder is kept as files, and git is never run: its configuration could name any program.
// This file knows what the files mean.

// A gitPath is a path within a git folder. It is zero for any other.
type gitPath struct {
	// repository is the folder that holds objects and refs, such as ".git" or ".git/modules/lib".
	repository string
	rest       string
}

func (s *Store) gitPathOf(name string) gitPath {
	var g gitPath
	if isOutside(name) {
		g.repository = s.relative(s.current.Git.CommonDir)
	} else if at := strings.Index("/"+name+"/", "/.git/"); at >= 0 {
		g.repository = name[:at+len(".git")]
	} else {
		return g
	}
	g.rest, _ = below(name, g.repository)
	// A submodule's name can hold slashes, so it ends where one of git's own names begins.
	for strings.HasPrefix(g.rest, "modules/") {
		names := strings.Split(g.rest, "/")
		if len(names) < 3 {
			break
		}
		end := 2 + slices.IndexFunc(names[2:], func(name string) bool {
			return slices.Contains([]string{"objects", "refs", "logs", "reftable", "lfs", "worktrees", "modules", "hooks", "info"}, name)
		})
		if end < 2 {
			end = len(names) - 1
		}
		g = gitPath{g.repository + "/" + strings.Join(names[:end], "/"), strings.Join(names[end:], "/")}
	}
	return g
}

func (s *Store) isInGit(name string) bool { return s.gitPathOf(name).rest != "" }

// isGitObject picks the files that git names by their content, and their folders.
func (s *Store) isGitObject(name string) bool {
	rest := s.gitPathOf(name).rest
	return strings.HasPrefix(rest, "objects/") && !strings.HasPrefix(rest, "objects/info/") ||
		strings.HasPrefix(rest, "lfs/objects/") || rest != "" && strings.HasPrefix(path.Base(rest), "sharedindex.")
}

// isTransient picks what must never come back: a restore's draft, git's locks, the caches that
// git derives from its packs, and the placeholder that a sandbox puts at commondir.
func (s *Store) isTransient(name string) bool {
	rest, base := s.gitPathOf(name).rest, path.Base(name)
	if strings.HasPrefix(rest, "objects/") {
		for _, prefix := range []string{"tmp_", ".tmp-", "incoming-", "multi-pack-index", "commit-graph", "packs"} {
			if strings.HasPrefix(base, prefix) {
				return true
			}
		}
	}
	return base == draftName || strings.HasSuffix(rest, ".lock") || rest == "gc.pid" || rest == "commondir"
}

// readIndex reads a stored index, whose objects have names of that size.
func (s *Store) readIndex(e *entry, hashSize int, yield func(gitindex.Entry)) (whole bool) {
	if !e.isKept(regular) {
		return false
	}
	index, err := os.Open(s.objectPath(e.sum))
	if err != nil {
		return false
	}
	defer index.Close()
	return gitindex.Read(index, hashSize, func(e gitindex.Entry) bool {
		yield(e)
		return true
	})
}

func (r *reader) hashSize(repository string) int {
	if strings.Contains(r.text(*r.lookup(r.tree, repository+"/config")), "objectformat = sha256") {
		return sha256.Size
	}
	return sha1.Size
}

// stagesTheSame reports whether two files are indexes that differ only in cached file times. `git
// status` rewrites those, and so does every editor that shows it.
func (r *reader) stagesTheSame(name string, a, b *entry) bool {
	if !strings.HasSuffix(name, "/index") {
		return false
	}
	g := r.gitPathOf(name)
	if inWorktree, _ := path.Match("worktrees/*/index", g.rest); g.rest != "index" && !inWorktree {
		return false
	}
	hashSize := r.hashSize(g.repository)
	staged := func(index *entry) (digest, bool) {
		hash := sha256.New()
		whole := r.readIndex(index, hashSize, func(e gitindex.Entry) { hash.Write([]byte(e.Staged())) })
		return digest(hash.Sum(nil)), whole
	}
	first, firstWhole := staged(a)
	second, secondWhole := staged(b)
	return firstWhole && secondWhole && first == second
}

// refs are a repository's refs in one tree. A ref is in a file of its own, or else in packed-refs.
type refs struct {
	*reader
	in         *entry
	repository string
	packed     map[string]string
}

func (r *reader) refsOf(tree *entry, repository string) refs {
	packed := map[string]string{}
	for line := range strings.Lines(r.text(*r.lookup(tree, repository+"/packed-refs"))) {
		if value, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "refs/") && path.Clean(name) == name {
			packed[name] = value
		}
	}
	return refs{r, tree, repository, packed}
}

// value gives what a ref points to, or "" if there is none of that name.
func (r refs) value(name string) string {
	if loose := r.lookup(r.in, r.repository+"/"+name); loose.kind == regular {
		return strings.TrimSpace(r.text(*loose))
	}
	return r.packed[name]
}

// names lists the refs that start with a folder's name, such as "refs/heads".
func (r refs) names(folder string) (names []string) {
	for name := range r.packed {
		if strings.HasPrefix(name, folder+"/") {
			names = append(names, name)
		}
	}
	r.diff(folder, &entry{}, r.lookup(r.in, r.repository+"/"+folder), func(name string, _, e *entry) {
		if e.kind == regular {
			names = append(names, name)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

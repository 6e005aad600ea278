// Package revision shows the machine as it would be with a git revision checked out.
//
// The repository may be a stranger's, so only plumbing that runs no hook, filter or pager is used,
// and the two ways left for its configuration to start a program are shut.
package revision

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/platform"
	"sandline/policy/message"
)

// Past is a file system like the disk, in which a repository's files are those of one commit.
// What lies outside the repository, and what git ignores, has no past and is seen as it is now.
type Past struct {
	// Root is the top of the repository.
	Root string

	disk             fs.FS
	revision, commit string
	// entries and children are by path from Root, which is ".".
	entries  map[string]entry
	children map[string][]string
	ignored  map[string]bool
	// pinned holds each submodule's commit today.
	pinned map[string]string
	store  store

	mu         sync.Mutex
	submodules map[string]*Past
	failure    error
}

// An entry is a line of a git tree.
type entry struct{ mode, id string }

const (
	folderMode     = "040000"
	executableMode = "100755"
	linkMode       = "120000"
	submoduleMode  = "160000"
)

// Root finds the top of the repository around a folder.
func Root(dir string) (string, error) {
	up, err := git(dir, "rev-parse", "--show-cdup")
	return path.Join(platform.ToSlash(dir), up), err
}

// Open reads a revision of the repository whose top is root. "main..." means the commit at which
// HEAD left main. The caller must Close the result.
func Open(disk fs.FS, root, revision string) (*Past, error) {
	commit, err := resolve(root, revision)
	if err != nil {
		return nil, err
	}
	p := &Past{
		Root: root, disk: disk, revision: revision, commit: commit, store: store{dir: root, blobs: map[string]blob{}},
		entries: map[string]entry{".": {mode: folderMode}}, children: map[string][]string{},
		ignored: map[string]bool{".git": true}, pinned: map[string]string{}, submodules: map[string]*Past{},
	}
	return p, p.list()
}

func resolve(root, revision string) (string, error) {
	name, tip, fromFork := strings.Cut(revision, "...")
	if fromFork && tip != "" && tip != "HEAD" || !fromFork && strings.Contains(revision, "..") {
		return "", message.New("revision.range", message.Text("revision", revision)).Err()
	}
	commit, err := git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	switch {
	case err != nil && isShallow(root):
		branch := strings.TrimPrefix(name, "origin/")
		if strings.HasPrefix(name, "HEAD") || strings.ContainsAny(name, "~^@ ") || strings.Trim(name, "0123456789abcdef") == "" {
			return "", message.New("revision.shallow-history", message.Text("revision", name)).Err()
		}
		return "", message.New("revision.shallow-branch", message.Text("revision", name), message.Text("branch", branch)).Err()
	case err != nil:
		return "", message.New("revision.unknown", message.Text("revision", name)).Err()
	case !fromFork:
		return commit, nil
	}
	fork, err := git(root, "merge-base", commit, "HEAD")
	switch {
	case err != nil && isShallow(root):
		return "", message.New("revision.shallow-fork", message.Text("revision", name)).Err()
	case err != nil:
		return "", message.New("revision.unrelated", message.Text("revision", name)).Err()
	}
	return fork, nil
}

func isShallow(root string) bool {
	answer, _ := git(root, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// Ahead reports whether the revision has commits that HEAD lacks. Its own later changes then show
// as if the working tree had undone them.
func (p *Past) Ahead() bool {
	fork, err := git(p.Root, "merge-base", p.commit, "HEAD")
	return err == nil && fork != p.commit
}

func (p *Past) list() error {
	tree, treeErr := git(p.Root, "ls-tree", "-r", "-t", "-z", p.commit)
	ignored, ignoredErr := git(p.Root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	index, indexErr := git(p.Root, "ls-files", "-z", "--stage")
	for _, record := range records(tree) {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		p.entries[name] = entry{fields[0], fields[2]}
		p.children[path.Dir(name)] = append(p.children[path.Dir(name)], path.Base(name))
	}
	for _, name := range records(ignored) {
		p.ignored[strings.TrimSuffix(name, "/")] = true
	}
	for _, record := range records(index) {
		if head, name, _ := strings.Cut(record, "\t"); strings.HasPrefix(head, submoduleMode) {
			p.pinned[name] = strings.Fields(head)[1]
			// Skills are often a submodule, and CI checks none out unless it is told to.
			if p.pinned[name] != p.entries[name].id && slices.Contains(strings.Split(name, "/"), ".claude") && p.submodule(name) == nil &&
				(p.entries[name].mode == submoduleMode || !p.checkedOut(name)) {
				p.fail(message.New("revision.submodule", message.Text("path", name)))
			}
		}
	}
	return cmp.Or(treeErr, ignoredErr, indexErr)
}

func (p *Past) checkedOut(submodule string) bool {
	_, err := fs.Stat(p.disk, diskName(path.Join(p.Root, submodule, ".git")))
	return err == nil
}

// submodule gives a submodule as the revision pins it, or nil if this clone lacks that commit.
func (p *Past) submodule(name string) *Past {
	p.mu.Lock()
	defer p.mu.Unlock()
	inner, tried := p.submodules[name]
	if !tried && p.entries[name].mode == submoduleMode && p.checkedOut(name) {
		inner, _ = Open(p.disk, path.Join(p.Root, name), p.entries[name].id)
		p.submodules[name] = inner
	}
	return inner
}

func (p *Past) fail(why message.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failure = cmp.Or(p.failure, why.Err())
}

// Close ends git. It fails if something that was asked for could not be shown as it was, since a
// comparison would then be with the wrong past.
func (p *Past) Close() error {
	p.store.stop()
	for _, inner := range p.submodules {
		if inner != nil {
			p.failure = cmp.Or(p.failure, inner.Close())
		}
	}
	return p.failure
}

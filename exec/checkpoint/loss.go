package checkpoint

import (
	"encoding/hex"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"sandline/policy/folders"
	"sandline/policy/gitindex"
)

// This file only decides whether a command earns a line that names `sandline undo`. It guesses, and
// a wrong guess loses nothing, since the checkpoint holds every change either way.

var (
	// These names mark what a build or a test run makes, besides those that package folders knows.
	outputFolders    = []string{"obj", "coverage", "htmlcov", "tmp", "temp", "log", "logs", ".output", "_build", "_site"}
	outputExtensions = []string{
		".o", ".a", ".so", ".dylib", ".obj", ".d", ".pyc", ".class", ".jar", ".log", ".tmp", ".map", ".tsbuildinfo",
		".pid", ".swp", ".out", ".test", ".coverage", ".eslintcache", ".DS_Store", ".aux", ".lcov", ".sum", ".lock",
	}
	dataExtensions = []string{".db", ".sqlite", ".sqlite3", ".duckdb", ".rdb"}
)

const (
	// smallestRewrite is the size below which an edit cannot be told from a replacement.
	smallestRewrite = 100
	// maxExamined bounds the files that are read to name a loss.
	maxExamined = 500
)

type lossFinder struct {
	*reader
	before    *entry
	checkouts map[string]*checkout // by folder
	// arrived holds the contents that the command put somewhere, as a move does.
	arrived map[digest]bool
	changed map[string]bool
}

// lostWork names what a command destroyed that git cannot bring back.
func (s *Store) lostWork(r *record) (lost []string) {
	l := &lossFinder{&reader{Store: s}, storedTree(r.Before), map[string]*checkout{}, map[digest]bool{}, map[string]bool{}}
	var repositories []string
	var files []File
	for _, f := range r.Files {
		if g := s.gitPathOf(f.Path); g.repository != "" {
			repositories = append(repositories, g.repository)
		} else if !f.Folder {
			files = append(files, f)
			l.arrived[l.lookup(s.tree, f.Path).sum], l.changed[f.Path] = true, true
		}
	}
	examined := 0
	for _, f := range files {
		if examined >= maxExamined && len(lost) > 0 {
			break
		}
		if f.Change != Added {
			if examined++; l.isLost(f.Path, l.lookup(l.before, f.Path), l.lookup(s.tree, f.Path)) {
				lost = append(lost, f.Path)
			}
		}
	}
	slices.Sort(repositories)
	for _, repository := range slices.Compact(repositories) {
		lost = append(lost, l.lostHistory(repository, len(files) > 0)...)
	}
	return lost
}

func (l *lossFinder) isLost(name string, before, after *entry) bool {
	if !before.isKept(regular) || before.size == 0 || l.arrived[before.sum] {
		return false
	}
	c := l.checkoutOf(path.Dir(name))
	if after.isKept(regular) && !l.isReplaced(name, before, after) && !c.reverted(name, after) {
		return false
	}
	if _, tracked := c.staged(l.before)[name]; !tracked && l.isOutput(name, before) {
		return false
	}
	return !c.holds(name, before)
}

func (l *lossFinder) isOutput(name string, e *entry) bool {
	if slices.Contains(dataExtensions, path.Ext(name)) {
		return false
	}
	inOutput := slices.ContainsFunc(strings.Split(path.Dir(strings.TrimPrefix(name, holderOf(name, l.head.added()))), "/"), func(dir string) bool {
		kind := folders.KindOf(dir)
		return kind == folders.Built || kind == folders.Installed || slices.Contains(outputFolders, dir) || strings.HasSuffix(dir, ".egg-info")
	})
	return inOutput || slices.Contains(outputExtensions, path.Ext(name)) || strings.HasSuffix(name, "-wal") || strings.HasSuffix(name, "-shm") ||
		e.mode&0o100 != 0 && l.isProgram(e)
}

func (l *lossFinder) isProgram(e *entry) bool {
	object, err := os.Open(l.objectPath(e.sum))
	if err != nil {
		return false
	}
	defer object.Close()
	magic := make([]byte, 4)
	_, _ = io.ReadFull(object, magic) // a short file matches neither
	return string(magic) == "\x7fELF" || string(magic) == "\xcf\xfa\xed\xfe"
}

// isReplaced tells a file that was overwritten from one that was edited: little of it is left.
func (l *lossFinder) isReplaced(name string, before, after *entry) bool {
	isData := slices.Contains(dataExtensions, path.Ext(name))
	switch {
	case after.size == 0, isData && after.size < before.size/2:
		return true
	case before.size < smallestRewrite && !isData:
		return false
	case max(before.size, after.size) > smallFile:
		return after.size < before.size/2
	}
	words := func(e *entry) map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsFuncSeq(l.text(*e), func(r rune) bool { return r < '0' || strings.ContainsRune(":;<=>[]{}", r) }) {
			set[word] = true
		}
		return set
	}
	old, now, left := words(before), words(after), 0
	for word := range old {
		if now[word] {
			left++
		}
	}
	return left < (len(old)+3)/4
}

// A checkout is a work tree of git's. One with no repository holds nothing.
type checkout struct {
	*lossFinder
	// root is its top, gitDir its own git folder, and repository the one with its objects.
	root, gitDir, repository string
	hashSize                 int
	indexes                  map[*entry]map[string]stagedFile // by tree
}

type stagedFile struct {
	object string
	// isClean is set if the file's times show it to be as it was staged.
	isClean bool
}

func (l *lossFinder) checkoutOf(dir string) *checkout {
	if c, known := l.checkouts[dir]; known {
		return c
	}
	c := &checkout{lossFinder: l, root: dir, gitDir: child(dir, ".git"), indexes: map[*entry]map[string]stagedFile{}}
	switch dotGit, git := l.lookup(l.before, c.gitDir), l.current.Git; {
	case dotGit.kind == regular:
		if c.gitDir = strings.TrimSpace(strings.TrimPrefix(l.text(*dotGit), "gitdir:")); path.IsAbs(c.gitDir) {
			c.gitDir = l.relative(c.gitDir)
		} else {
			c.gitDir = path.Join(dir, c.gitDir)
		}
	case dotGit.isKept(directory), dir == "/":
	case dir != "." && dir != git.Root:
		l.checkouts[dir] = l.checkoutOf(path.Dir(dir))
		return l.checkouts[dir]
	case git.Root != "":
		c.root, c.gitDir = l.relative(git.Root), l.relative(git.Dir)
	}
	if c.repository = c.gitDir; path.Base(path.Dir(c.gitDir)) == "worktrees" {
		c.repository = path.Dir(path.Dir(c.gitDir))
	}
	c.hashSize, l.checkouts[dir] = l.hashSize(c.repository), c
	return c
}

// staged gives what the index in one of the trees says of the changed files.
func (c *checkout) staged(tree *entry) map[string]stagedFile {
	if files, known := c.indexes[tree]; known {
		return files
	}
	files := map[string]stagedFile{}
	add := func(e gitindex.Entry) {
		name := child(c.root, e.Name)
		if isOutside(c.root) || path.IsAbs(c.root) {
			name = c.relative(c.absolute(name))
		}
		if c.changed[name] {
			file := c.lookup(tree, name)
			files[name] = stagedFile{hex.EncodeToString(e.Object()), e.Describes(file.size, file.modified) && !file.recent}
		}
	}
	if index := c.lookup(tree, c.gitDir+"/index"); index.kind != absent {
		c.readIndex(index, c.hashSize, add)
	} else if isOutside(c.gitDir) { // the project is a part of a checkout, whose index no command can write
		if h, err := openRoot(c.absolute(c.gitDir)); err == nil {
			defer h.close()
			if index, _, err := h.open("index"); err == nil {
				defer index.Close()
				gitindex.Read(index, c.hashSize, func(e gitindex.Entry) bool { add(e); return true })
			}
		}
	}
	c.indexes[tree] = files
	return files
}

// blob gives the name that git has for a file's content, or "" if the store has lost that.
func (c *checkout) blob(staged stagedFile, file *entry) string {
	if staged.isClean { // which also holds where a filter changes the content on its way into git
		return staged.object
	}
	object, err := os.Open(c.objectPath(file.sum))
	if err != nil {
		return ""
	}
	defer object.Close()
	return gitindex.BlobID(c.hashSize, file.size, object)
}

func (c *checkout) looseObject(tree *entry, name string) *entry {
	return c.lookup(tree, c.repository+"/objects/"+name[:2]+"/"+name[2:])
}

// reverted reports whether a file was set to something that git already had, as by `git restore`.
func (c *checkout) reverted(name string, after *entry) bool {
	if c.lookup(c.before, c.gitDir+"/index").stamp == c.lookup(c.tree, c.gitDir+"/index").stamp {
		return false // git notes in the index each file that it writes
	}
	staged, tracked := c.staged(c.tree)[name]
	return tracked && c.blob(staged, after) == staged.object &&
		(c.looseObject(c.tree, staged.object).kind == absent || c.looseObject(c.before, staged.object).kind != absent)
}

// holds reports whether git can still give what a file held before the command.
func (c *checkout) holds(name string, file *entry) bool {
	if c.lookup(c.tree, c.repository+"/objects").kind == absent && !isOutside(c.repository) {
		return false
	}
	staged := c.staged(c.before)[name]
	blob := c.blob(staged, file)
	if blob == "" {
		return false
	}
	loose := c.looseObject(c.before, blob)
	if blob != staged.object {
		return c.looseObject(c.tree, blob).kind != absent && (loose.kind == absent || c.madeCommit())
	}
	// A blob that is newer than HEAD's last move is in no commit, and only the index leads to it.
	lastMove := c.lookup(c.before, c.gitDir+"/logs/HEAD")
	onlyStaged := loose.kind != absent && lastMove.kind != absent && loose.modified > lastMove.modified
	return !onlyStaged || c.staged(c.tree)[name].object == blob || c.madeCommit()
}

// madeCommit reports whether the command committed or stashed.
func (c *checkout) madeCommit() bool {
	added := func(log string) string {
		return strings.TrimPrefix(c.text(*c.lookup(c.tree, log)), c.text(*c.lookup(c.before, log)))
	}
	return strings.Contains(added(c.gitDir+"/logs/HEAD"), "\tcommit") || added(c.repository+"/logs/refs/stash") != ""
}

// lostHistory names the objects, stash and branches that are gone from a repository.
func (l *lossFinder) lostHistory(repository string, filesChanged bool) (lost []string) {
	at := func(tree *entry, name string) *entry { return l.lookup(tree, repository+"/"+name) }
	var removed, packed bool
	l.diff(repository+"/objects", at(l.before, "objects"), at(l.tree, "objects"), func(name string, before, after *entry) {
		removed = removed || before.kind == regular && after.kind == absent
		packed = packed || before.kind == absent && strings.HasSuffix(name, ".pack")
	})
	logsErased := at(l.before, "logs/HEAD").size > 0 && at(l.tree, "logs/HEAD").size == 0
	if removed && (!packed || logsErased) {
		return []string{repository}
	}
	// `git stash pop` drops an entry too, but it changes files.
	if at(l.tree, "logs/refs/stash").size < at(l.before, "logs/refs/stash").size && !filesChanged {
		lost = append(lost, repository+"/refs/stash")
	}
	before, after := l.refsOf(l.before, repository), l.refsOf(l.tree, repository)
	for _, branch := range before.names("refs/heads") {
		if after.value(branch) != "" {
			continue
		}
		tip := before.value(branch)
		known := strings.Contains(l.text(*at(l.tree, "logs/HEAD")), tip) ||
			slices.ContainsFunc(after.names("refs"), func(other string) bool { return after.value(other) == tip })
		if !known {
			lost = append(lost, repository+"/"+branch)
		}
	}
	return lost
}

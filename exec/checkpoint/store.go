package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"sandline/platform/filelock"
	"sandline/policy/message"
)

// A project's store is a folder that holds:
//
//	head.json       the format's version, and the tree of the last scan
//	objects/ab/c…   contents of files and folders, by SHA-256
//	log/ID.json     one checkpoint
//	running/*.json  a checkpoint that has begun, locked by its process
//	drafts/         files being written, each renamed into place when whole
//	lock            held for every change to the store
const formatVersion = 1

// lockPatience ends the wait for a process that was suspended while it held the lock.
const lockPatience = 2 * time.Minute

// A Store holds one project's checkpoints. It is safe for concurrent use.
type Store struct {
	Limits Limits

	dir     string
	project string
	scope   func(added []string) Scope
	turn    chan struct{} // held together with the lock
	added   atomic.Int64  // bytes written since head was saved

	// The rest is guarded by the lock.
	current Scope
	head    head
	tree    *entry
	notKept []Omission
	// wanted are the added folders that a scan looks at.
	wanted []string
	// preparing is set during Prepare.
	preparing func(notKept []Omission)
	// scanned is set after the first scan, which alone counts again the folders that had too many entries.
	scanned bool
}

type head struct {
	Version int    `json:"version"`
	Project string `json:"project"`
	Tree    digest `json:"tree"`
	Rules   string `json:"rules"`
	LastID  int    `json:"lastId"`
	Size    int64  `json:"size"`
	// Pruned is when the store was last pruned, and PrunedID what LastID was then.
	Pruned   time.Time `json:"pruned"`
	PrunedID int       `json:"prunedId"`
	// Added holds the further working directories, each with the day on which a command last had it.
	Added map[string]time.Time `json:"added,omitempty"`
}

// Open gives the store of a project, below sandline's state folder. It touches no file. The scope is
// asked for before each scan, with the added folders that it must allow for. Its Dir must not change.
func Open(stateDir string, scope func(added []string) Scope) *Store {
	project := scope(nil).Dir
	return &Store{
		Limits: DefaultLimits(), dir: storeDir(stateDir, project), project: project, scope: scope,
		turn: make(chan struct{}, 1),
	}
}

func storeDir(stateDir, project string) string {
	return path.Join(stateDir, "checkpoints", fmt.Sprintf("%.16x", sha256.Sum256([]byte(project))))
}

// Nearest gives the closest project with checkpoints that a real folder lies in, or else that folder.
func Nearest(stateDir, dir string) string {
	for project := dir; project != path.Dir(project); project = path.Dir(project) {
		if store := storeDir(stateDir, project); len(namesIn(store+"/log"))+len(namesIn(store+"/running")) > 0 {
			return project
		}
	}
	return dir
}

// Covers reports whether a real path lies in the project, or in one of some added folders.
func (s *Store) Covers(absolute string, added []string) bool {
	return holderOf(absolute, append([]string{s.project}, added...)) != ""
}

func (s *Store) in(names ...string) string { return s.dir + "/" + strings.Join(names, "/") }

// locked runs work with the store to itself, and with s.head and s.tree as they were last saved.
func (s *Store) locked(ctx context.Context, work func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer filelock.Release(lock)
	if s.head, err = readHead(s.dir); err != nil {
		return err
	}
	if s.head.Version == 0 {
		if err := s.create(); err != nil {
			return err
		}
	}
	if s.tree == nil || s.tree.sum != s.head.Tree {
		s.tree = storedTree(s.head.Tree)
	}
	s.wanted = s.head.added()
	s.current = s.scope(s.wanted)
	return work()
}

func (s *Store) lock(ctx context.Context) (*os.File, error) {
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if err := errors.Join(ctx.Err(), os.MkdirAll(s.dir, 0o700)); err != nil {
			return nil, err
		}
		if lock, err := tryLock(s.in("lock"), os.O_CREATE); lock != nil || err != nil {
			return lock, err
		}
	}
	return nil, message.New("undo.busy").Err()
}

// tryLock gives nil if another holds the file, or has removed it. The lock ends with the process.
func tryLock(name string, flags int) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_RDWR|flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	held, err := filelock.Try(file)
	opened, _ := file.Stat()
	if named, _ := os.Stat(name); !held || !os.SameFile(opened, named) {
		file.Close()
		return nil, err
	}
	return file, nil
}

// readHead gives the zero head if there is none, or a power cut has damaged it.
func readHead(dir string) (head, error) {
	var h head
	text, err := os.ReadFile(dir + "/head.json")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return h, err
	}
	err = json.Unmarshal(text, &h)
	if h.Version > formatVersion {
		return head{}, message.New("undo.newer-format", message.Text("dir", dir)).Err()
	} else if err != nil {
		return head{}, nil
	}
	return h, nil
}

func (s *Store) create() error {
	for _, name := range []string{"objects", "log", "running", "drafts"} {
		if err := os.MkdirAll(s.in(name), 0o700); err != nil {
			return err
		}
	}
	s.head = head{Version: formatVersion, Project: s.project}
	if ids := s.ids(); len(ids) > 0 {
		s.head.LastID = ids[0]
	}
	return s.saveHead()
}

func (s *Store) saveHead() error {
	s.head.Size += s.added.Swap(0)
	return s.writeJSON(s.in("head.json"), s.head)
}

func (s *Store) writeJSON(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.writeFile(name, text)
}

func (s *Store) writeFile(name string, content []byte) error {
	draft, err := os.CreateTemp(s.in("drafts"), "")
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	return place(draft, name, err)
}

// place closes a draft and gives it its name, or removes it if it could not be written.
func place(draft *os.File, name string, err error) error {
	if err = errors.Join(err, draft.Close()); err == nil {
		if err = rename(draft.Name(), name); errors.Is(err, fs.ErrNotExist) {
			_ = os.Mkdir(path.Dir(name), 0o700) // the rename reports a failure
			err = rename(draft.Name(), name)
		}
	}
	if err != nil {
		os.Remove(draft.Name())
	}
	return err
}

// Paths in a tree are relative to the project. Its roots are "." and, for a linked worktree, the
// shared git folder, whose path starts with "..". Added folders are roots too: see added.go.

func (s *Store) absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(s.project, name)
}

func (s *Store) relative(absolute string) string {
	name, _ := filepath.Rel(s.project, absolute) // both are absolute
	git := s.current.Git
	if name = filepath.ToSlash(name); isOutside(name) && holderOf(absolute, s.head.added()) != "" && (!git.Shared || holderOf(absolute, []string{git.CommonDir}) == "") {
		return absolute
	}
	return name
}

func (s *Store) ownRoots() []string {
	if git := s.current.Git; s.isSharedGit(git.CommonDir) {
		return []string{".", s.relative(git.CommonDir)}
	}
	return []string{"."}
}

// isSharedGit picks the git folder that is a root of its own.
func (s *Store) isSharedGit(absolute string) bool {
	return s.current.Git.Shared && absolute == s.current.Git.CommonDir && isOutside(s.relative(absolute))
}

func (s *Store) roots() []string { return append(s.ownRoots(), outermost(s.head.added())...) }

func isOutside(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

// below gives the rest of a path that lies in a folder, which is empty for the folder itself.
func below(name, dir string) (rest string, found bool) {
	switch {
	case name == dir:
		return "", true
	case dir == ".":
		return name, !isOutside(name) && !path.IsAbs(name)
	}
	return strings.CutPrefix(name, dir+"/")
}

func child(dir, name string) string {
	if dir == "." || dir == "" {
		return name
	}
	return dir + "/" + name
}

// openFolder opens a folder of the project, one name at a time.
func (s *Store) openFolder(name string) (folderHandle, error) {
	for _, root := range s.roots() {
		rest, found := below(name, root)
		if !found {
			continue
		}
		handle, err := openRoot(s.absolute(root))
		for step := range strings.SplitSeq(rest, "/") {
			if err != nil || step == "" {
				break
			}
			parent := handle
			handle, err = parent.folder(step)
			parent.close()
		}
		return handle, err
	}
	return 0, fs.ErrPermission
}

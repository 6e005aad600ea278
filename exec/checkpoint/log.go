package checkpoint

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sandline/platform/filelock"
	"sandline/policy/message"
)

// heartbeat is how often a running checkpoint shows that its process lives. After a kill, the last
// beat tells the command's changes from later ones.
const heartbeat = 250 * time.Millisecond

// A record is a checkpoint as it is stored.
type record struct {
	Checkpoint
	Before digest `json:"before"`
	After  digest `json:"after"`
}

// MarshalText quotes the path, since JSON cannot hold a name that is not UTF-8.
func (f File) MarshalText() ([]byte, error) {
	if f.Folder {
		f.Path += "/"
	}
	return strconv.AppendQuote([]byte(string(f.Change)+","+string(f.NotKept)+","), f.Path), nil
}

// UnmarshalText reads what MarshalText wrote.
func (f *File) UnmarshalText(text []byte) error {
	change, rest, _ := strings.Cut(string(text), ",")
	notKept, quoted, _ := strings.Cut(rest, ",")
	name, err := strconv.Unquote(quoted)
	f.Path, f.Folder = strings.CutSuffix(name, "/")
	f.Change, f.NotKept = Change(change), Reason(notKept)
	return err
}

func readRecord(name string) (*record, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var r record
	if json.Unmarshal(text, &r) != nil {
		return nil, errDamaged()
	}
	return &r, nil
}

// ids lists the checkpoints, from the last to end.
func (s *Store) ids() (ids []int) {
	entries, _ := os.ReadDir(s.in("log"))
	for _, e := range entries {
		if id, err := strconv.Atoi(strings.TrimSuffix(e.Name(), ".json")); err == nil {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b int) int { return cmp.Compare(b, a) })
	return ids
}

func (s *Store) recordPath(id int) string { return s.in("log", strconv.Itoa(id)+".json") }

func (s *Store) record(id string) (*record, error) {
	number, _ := strconv.Atoi(id) // no checkpoint has the number 0
	r, err := readRecord(s.recordPath(number))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, message.New("undo.unknown", message.Code("id", id)).Err()
	}
	return r, err
}

// records gives the checkpoints that can be read, from the last to start. So a server that ran
// all day is not taken for the latest command.
func (s *Store) records() (records []*record) {
	for _, id := range s.ids() {
		if r, err := readRecord(s.recordPath(id)); err == nil {
			records = append(records, r)
		}
	}
	slices.SortStableFunc(records, func(a, b *record) int { return b.Start.Compare(a.Start) })
	return records
}

// Running is a checkpoint that has begun.
type Running struct {
	// NotKept is what the command could destroy for good.
	NotKept []Omission

	store   *Store
	record  record
	before  *entry
	file    string
	release func()
}

func (s *Store) begin(ctx context.Context, c Checkpoint) (*Running, error) {
	if err := s.remember(c.Added); err != nil {
		return nil, err
	}
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	c.Start = time.Now().UTC()
	r := &Running{
		NotKept: s.notKept, store: s, record: record{Checkpoint: c, Before: s.tree.sum}, before: s.tree,
		file: s.in("running", rand.Text()+".json"),
	}
	if err := s.writeJSON(r.file, r.record); err != nil {
		return nil, err
	}
	lock, err := tryLock(r.file, 0)
	if lock == nil {
		return nil, cmp.Or(err, errDamaged())
	}
	ended := make(chan struct{})
	r.release = sync.OnceFunc(func() {
		close(ended)
		filelock.Release(lock)
	})
	go beat(r.file, ended)
	return r, nil
}

func beat(file string, ended <-chan struct{}) {
	for ticks := time.Tick(heartbeat); ; {
		select {
		case now := <-ticks:
			_ = os.Chtimes(file, now, now) // without it, more counts as changed later
		case <-ended:
			return
		}
	}
}

func (s *Store) end(r *Running) (*record, error) {
	s.wanted = r.record.Added
	if err := s.refresh(context.Background()); err != nil {
		return nil, err
	}
	r.record.End = time.Now().UTC()
	return s.finish(&r.record, r.before, r.file)
}

// running gives the checkpoints that have begun and not ended, by their files.
func (s *Store) running() map[string]*record {
	all := map[string]*record{}
	entries, _ := os.ReadDir(s.in("running"))
	for _, e := range entries {
		if r, err := readRecord(s.in("running", e.Name())); err == nil {
			all[s.in("running", e.Name())] = r
		}
	}
	return all
}

func (s *Store) endAbandoned() error {
	for file, r := range s.running() {
		lock, _ := tryLock(file, 0)
		if lock == nil {
			continue
		}
		info, err := lock.Stat()
		filelock.Release(lock)
		if err != nil {
			return err
		}
		r.End, r.Interrupted = info.ModTime().Add(2*heartbeat).UTC(), true
		if _, err := s.finish(r, storedTree(r.Before), file); isDiskFull(err) {
			return err
		}
		os.Remove(file) // a damaged one must not stop every later command
	}
	return nil
}

// finish logs a checkpoint that ends at s.tree, if anything changed.
func (s *Store) finish(r *record, before *entry, file string) (*record, error) {
	if r.After = s.tree.sum; r.After == r.Before {
		return nil, os.Remove(file)
	}
	var during []*record
	for id := s.head.LastID; id > 0; id-- {
		other, err := readRecord(s.recordPath(id))
		if err != nil || other.End.Before(r.Start) {
			break
		}
		during = append(during, other)
	}
	slices.Reverse(during)
	trees := &reader{Store: s}
	if r.Files = trees.changes(r, before, during); trees.err != nil {
		return nil, trees.err
	}
	if !slices.ContainsFunc(r.Files, func(f File) bool { return f.NotKept != Rebuilt }) {
		return nil, os.Remove(file)
	}
	for name, other := range s.running() {
		if name != file {
			during = append(during, other)
		}
	}
	for _, other := range during {
		if other.Start.Before(r.End) && !other.Idle && !slices.Contains(r.Overlaps, other.Command) {
			r.Overlaps = append(r.Overlaps, other.Command)
		}
	}
	s.head.LastID++
	r.ID = strconv.Itoa(s.head.LastID)
	if err := s.saveHead(); err != nil {
		return nil, err
	}
	if err := s.writeJSON(s.recordPath(s.head.LastID), r); err != nil {
		return nil, err
	}
	return r, os.Remove(file)
}

// changes lists what differs between a tree and s.tree, without what the commands that began and
// ended meanwhile account for.
func (r *reader) changes(of *record, before *entry, during []*record) (files []File) {
	type span struct{ before, after *entry }
	spans := map[string][]span{}
	for _, other := range during {
		if other.Start.After(of.Start) {
			s := span{storedTree(other.Before), storedTree(other.After)}
			for _, f := range other.Files {
				spans[f.Path] = append(spans[f.Path], s)
			}
		}
	}
	visit := func(name string, a, b *entry) {
		state := a
		for _, s := range spans[name] {
			if r.same(name, state, r.lookup(s.before, name)) {
				state = r.lookup(s.after, name)
			}
		}
		if (state == a || !r.same(name, state, b)) && r.isWorthListing(name, before, a, b) {
			files = append(files, fileOf(name, a, b))
		}
	}
	for _, root := range append(r.ownRoots(), outermost(of.Added)...) {
		if old := r.lookup(before, root); old.kind != absent {
			r.diff(root, old, r.lookup(r.tree, root), visit)
		}
	}
	return files
}

func (r *reader) isWorthListing(name string, before, a, b *entry) bool {
	unseen := func(e *entry) bool { return e.kind == absent || e.omitted == special }
	switch {
	case a.omitted == hidden || b.omitted == hidden, unseen(a) && (unseen(b) || b.omitted == Rebuilt):
		return false
	case a.kind == absent && r.isGitObject(name): // they harm nothing, and later commits may need them
		return r.lookup(before, r.gitPathOf(name).repository).kind == absent
	case a.kind == absent && b.kind == directory && len(r.entriesOf(b)) == 0, b.kind == absent && a.kind == directory && len(r.entriesOf(a)) == 0:
		return !r.current.Protected(r.absolute(name)) // a sandbox's placeholder
	}
	return true
}

func fileOf(name string, before, after *entry) File {
	f := File{Path: name, Change: Modified, Folder: before.kind == directory, NotKept: before.omitted}
	if before.kind == absent || before.omitted == special {
		f.Change, f.Folder, f.NotKept = Added, after.kind == directory, ""
	} else if after.kind == absent {
		f.Change = Deleted
	}
	return f
}

// List gives the checkpoints, newest first.
func (s *Store) List(ctx context.Context) (checkpoints []Checkpoint, err error) {
	if _, err := readHead(s.dir); err != nil {
		return nil, err
	}
	if len(s.running()) > 0 {
		// Some may be abandoned. The others can be listed even if this fails.
		_ = s.locked(ctx, func() error { return s.refresh(ctx) })
	}
	for _, r := range s.records() {
		checkpoints = append(checkpoints, r.Checkpoint)
	}
	return checkpoints, nil
}

// Get gives one checkpoint.
func (s *Store) Get(id string) (Checkpoint, error) {
	r, err := s.record(id)
	if err != nil {
		return Checkpoint{}, err
	}
	return r.Checkpoint, nil
}

// NotKept gives what a checkpoint would lack now. It is nil for a project with no store.
func (s *Store) NotKept(ctx context.Context) (notKept []Omission) {
	if h, _ := readHead(s.dir); h.Version != 0 {
		_ = s.Prepare(ctx, nil, func(found []Omission) { notKept = found }) // a failure to scan is reported where it costs a checkpoint
	}
	return notKept
}

// Content gives what a file held before and after a checkpoint. That is nil where it was absent,
// a folder or not kept. For a link, it is the target.
func (s *Store) Content(id, name string) (before, after []byte, err error) {
	r, err := s.record(id)
	if err != nil {
		return nil, nil, err
	}
	trees := &reader{Store: s}
	content := func(tree digest) (content []byte) {
		switch e := trees.lookup(storedTree(tree), name); {
		case e.isKept(symlink):
			content = []byte(e.target)
		case e.isKept(regular) && trees.err == nil:
			content, trees.err = s.read(e.sum)
		}
		return content
	}
	if s.scope(r.Added).Hidden(s.absolute(name)) {
		return nil, nil, nil
	}
	before, after = content(r.Before), content(r.After)
	return before, after, trees.err
}

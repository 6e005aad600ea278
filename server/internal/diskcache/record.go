package diskcache

import (
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// maxKeptFile is the size past which a file is read anew each time, and compared by its size and time.
const maxKeptFile = 1 << 20

// A Record is a file system that knows what it was asked, and gives the same answers ever after.
// It is safe for concurrent use.
type Record struct {
	mu      sync.Mutex
	reading *Reading
	answers map[question]*answer
}

// NewRecord returns a Record that puts new questions to reading.
func NewRecord(reading *Reading) *Record {
	return &Record{reading: reading, answers: map[question]*answer{}}
}

// HoldsIn reports whether a newer reading gives all the same answers. If so, it takes the new questions.
func (r *Record) HoldsIn(newer *Reading) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for q, a := range r.answers {
		if !a.equal(newer.ask(q)) {
			return false
		}
	}
	r.reading = newer
	return true
}

func (r *Record) ask(op operation, name string) *answer {
	q := question{op, name}
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.answers[q]
	if a == nil {
		a = r.reading.ask(q)
		r.answers[q] = a
	}
	return a
}

func (r *Record) disk() fs.FS {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reading.disk
}

// RealPath is the function of that name, on record.
func (r *Record) RealPath(file string) string { return r.ask(realPath, file).path }

// Stat implements fs.StatFS.
func (r *Record) Stat(name string) (fs.FileInfo, error) {
	a := r.ask(stat, name)
	return a.info, a.err
}

// Lstat implements fs.ReadLinkFS.
func (r *Record) Lstat(name string) (fs.FileInfo, error) {
	a := r.ask(lstat, name)
	return a.info, a.err
}

// ReadLink implements fs.ReadLinkFS.
func (r *Record) ReadLink(name string) (string, error) {
	a := r.ask(readLink, name)
	return a.path, a.err
}

// ReadDir implements fs.ReadDirFS.
func (r *Record) ReadDir(name string) ([]fs.DirEntry, error) {
	a := r.ask(readDir, name)
	return slices.Clone(a.entries), a.err
}

// Open implements fs.FS.
func (r *Record) Open(name string) (fs.File, error) {
	info, err := r.Stat(name)
	if err != nil {
		return nil, err
	}
	if !isKept(info) {
		return r.disk().Open(name)
	}
	a := r.ask(readFile, name)
	if a.err != nil {
		return nil, a.err
	}
	return keptFile{strings.NewReader(a.text), info}, nil
}

// ReadText is fs.ReadFile without the copy, which for every skill at every keystroke adds up.
func (r *Record) ReadText(name string) (string, error) {
	if info, err := r.Stat(name); err != nil || !isKept(info) {
		return readText(r, name)
	}
	a := r.ask(readFile, name)
	return a.text, a.err
}

func isKept(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() <= maxKeptFile }

type keptFile struct {
	*strings.Reader
	info fs.FileInfo
}

func (f keptFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (keptFile) Close() error                 { return nil }

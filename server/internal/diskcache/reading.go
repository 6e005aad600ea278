// Package diskcache remembers what the disk answered. A keystroke then costs no system call, and a
// change on disk costs work only for those who read what changed.
package diskcache

import (
	"io/fs"
	"slices"
	"sync"
	"unsafe"

	"sandline/platform"
)

type operation uint8

const (
	stat operation = iota
	lstat
	readLink
	readDir
	readFile
	realPath
)

type question struct {
	operation
	name string
}

// An answer never changes. Its operation decides which field it uses.
type answer struct {
	info    fs.FileInfo
	entries []fs.DirEntry
	text    string
	path    string
	err     error
}

// A Reading puts each question to the disk once. It is safe for concurrent use.
type Reading struct {
	disk    fs.FS
	answers sync.Map
}

// NewReading starts to read a disk afresh.
func NewReading(disk fs.FS) *Reading { return &Reading{disk: disk} }

func (r *Reading) ask(q question) *answer {
	if known, found := r.answers.Load(q); found {
		return known.(*answer)
	}
	var a answer
	switch q.operation {
	case stat:
		a.info, a.err = fs.Stat(r.disk, q.name)
	case lstat:
		a.info, a.err = fs.Lstat(r.disk, q.name)
	case readLink:
		a.path, a.err = fs.ReadLink(r.disk, q.name)
	case readDir:
		a.entries, a.err = fs.ReadDir(r.disk, q.name)
	case readFile:
		a.text, a.err = readText(r.disk, q.name)
	case realPath:
		a.path = platform.RealPath(q.name)
	}
	known, _ := r.answers.LoadOrStore(q, &a)
	return known.(*answer)
}

func readText(disk fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(disk, name)
	// The bytes are ours alone, and a copy would double the cost of a large file.
	return unsafe.String(unsafe.SliceData(data), len(data)), err
}

func (a *answer) equal(b *answer) bool {
	if a.err != nil || b.err != nil {
		return a.err != nil && b.err != nil && a.err.Error() == b.err.Error()
	}
	return a.path == b.path && a.text == b.text && sameInfo(a.info, b.info) &&
		slices.EqualFunc(a.entries, b.entries, func(x, y fs.DirEntry) bool { return x.Name() == y.Name() && x.Type() == y.Type() })
}

// sameInfo disregards the time of a folder, which every save in it changes.
func sameInfo(a, b fs.FileInfo) bool {
	return a == nil || a.Mode() == b.Mode() && (a.IsDir() || a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()))
}

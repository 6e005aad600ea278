package config

import (
	"errors"
	"io/fs"
	"sort"
	"sync"
	"syscall"
	"unicode/utf8"

	"sandline/policy/internal/jsontree"
)

// Scope is whose file it is. Scopes are listed from the highest precedence to the lowest.
type Scope uint8

const (
	Managed Scope = iota
	Local
	Project
	User
)

func (s Scope) String() string { return [...]string{"managed", "local", "project", "user"}[s] }

// InRepository reports whether files of this scope can arrive with a clone.
func (s Scope) InRepository() bool { return s == Local || s == Project }

// Kind is what a file holds.
type Kind uint8

const (
	SettingsFile Kind = iota
	MCPFile
	// OwnFile is .sandline.json.
	OwnFile
)

// Status is what Claude Code makes of a file.
type Status uint8

const (
	Absent Status = iota
	Loaded
	// Dropped files are ignored whole, deny rules included.
	Dropped
	// Fatal files keep Claude Code from starting.
	Fatal
)

// File is one place that settings are read from, whether or not anything is there.
type File struct {
	Path   string
	Kind   Kind
	Scope  Scope
	Status Status
	// ReadError says why a file that exists could not be read.
	ReadError error
	Text      string
	Encoding  jsontree.Encoding
	// Tree is never nil.
	Tree *jsontree.Tree

	indexLines sync.Once
	lineStarts []int
}

func (in *Input) read(path string, kind Kind, scope Scope) *File {
	f := &File{Path: path, Kind: kind, Scope: scope, Tree: &jsontree.Tree{Root: &jsontree.Node{}}}
	stored, buffered := in.Buffers[path]
	if !buffered {
		var err error
		if stored, err = in.Disk.ReadFile(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return f
		} else if err != nil {
			f.Status, f.ReadError = Dropped, err
			return f
		}
	}
	f.Text, f.Encoding = jsontree.Decode(stored)
	f.Tree = jsontree.Parse(f.Text)
	f.Status = f.judge()
	return f
}

func (f *File) judge() Status {
	problems := f.Tree.Problems
	empty := len(problems) == 1 && problems[0].Cause == jsontree.Empty
	switch {
	case empty || len(problems) == 0 && f.Tree.Root.Is(jsontree.Object):
		return Loaded
	case f.Scope == Managed:
		return Fatal
	}
	return Dropped
}

// Position gives the line and the column, in characters, of an offset. Both count from 1.
func (f *File) Position(offset int) (line, column int) {
	f.indexLines.Do(func() {
		f.lineStarts = []int{0}
		for i, c := range []byte(f.Text) {
			if c == '\n' || c == '\r' && (i+1 == len(f.Text) || f.Text[i+1] != '\n') {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	line = sort.SearchInts(f.lineStarts, offset+1)
	return line, 1 + utf8.RuneCountInString(f.Text[f.lineStarts[line-1]:offset])
}

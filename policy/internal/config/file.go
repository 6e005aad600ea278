package config

import (
	"sort"
	"sync"
	"unicode/utf8"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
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

// Bit gives the scope as the key table writes it.
func (s Scope) Bit() schema.Scopes {
	return [...]schema.Scopes{schema.Managed, schema.Local, schema.Project, schema.User}[s]
}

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
	// Schema holds the faulty values and unknown keys of a settings or MCP file.
	Schema schema.Report

	// superseded marks user settings whose own "env" sends Claude Code to another folder.
	superseded bool
	indexLines sync.Once
	lineStarts []int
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

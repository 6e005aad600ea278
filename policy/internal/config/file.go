package config

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"sandline/policy/internal/frontmatter"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// Scope is whose file it is. Scopes are listed from the highest precedence to the lowest.
type Scope uint8

const (
	Managed Scope = iota
	// Flag is Claude Code's command line, and the files that it names.
	Flag
	Local
	Project
	User
)

func (s Scope) String() string { return [...]string{"managed", "flag", "local", "project", "user"}[s] }

// Message is the scope as a word before "settings".
func (s Scope) Message() message.Message {
	return [...]message.Message{
		message.New("scope.managed"), message.New("scope.flag"), message.New("scope.local"), message.New("scope.project"), message.New("scope.user"),
	}[s]
}

// InRepository reports whether files of this scope can arrive with a clone.
func (s Scope) InRepository() bool { return s == Local || s == Project }

// Bit gives the scope as the key table writes it.
func (s Scope) Bit() schema.Scopes {
	return [...]schema.Scopes{schema.Managed, schema.Flag, schema.Local, schema.Project, schema.User}[s]
}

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
	// Page is set for a skill, command or subagent. Tree then holds its front matter.
	Page *frontmatter.Page
	// Embedded marks a part of another file that has a scope of its own, such as the JSON given to
	// --settings. Path and Text are those of the whole.
	Embedded bool

	// superseded marks user settings whose own "env" sends Claude Code to another folder.
	superseded bool
	storedSize int
	// older is as in Input.
	older      release.Version
	indexLines sync.Once
	lineStarts []int
	// runesBefore counts the characters before each multiple of runeStride bytes, for very long lines.
	countRunes  sync.Once
	runesBefore []int
}

// Position gives the line and the column, in characters, of an offset. Both count from 1.
func (f *File) Position(offset int) (line, column int) {
	f.indexLines.Do(func() {
		// Every kind of line break becomes "\n", with no offset changed.
		text := f.Text
		if strings.Contains(text, "\r") {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", " \n"), "\r", "\n")
		}
		f.lineStarts = make([]int, strings.Count(text, "\n")+1)
		for i := 1; i < len(f.lineStarts); i++ {
			f.lineStarts[i] = f.lineStarts[i-1] + strings.IndexByte(text[f.lineStarts[i-1]:], '\n') + 1
		}
	})
	line = sort.SearchInts(f.lineStarts, offset+1)
	start := f.lineStarts[line-1]
	if offset-start <= runeStride {
		return line, 1 + utf8.RuneCountInString(f.Text[start:offset])
	}
	return line, 1 + f.runesUpTo(offset) - f.runesUpTo(start)
}

const runeStride = 512

func (f *File) runesUpTo(offset int) int {
	// Counting first bytes gives the same sum wherever the text is cut.
	count := func(text string) (n int) {
		for i := range len(text) {
			if utf8.RuneStart(text[i]) {
				n++
			}
		}
		return n
	}
	f.countRunes.Do(func() {
		f.runesBefore = make([]int, len(f.Text)/runeStride+1)
		for i := 1; i < len(f.runesBefore); i++ {
			f.runesBefore[i] = f.runesBefore[i-1] + count(f.Text[(i-1)*runeStride:i*runeStride])
		}
	})
	return f.runesBefore[offset/runeStride] + count(f.Text[offset-offset%runeStride:offset])
}

// Editable reports whether sandline may change the file. Claude Code itself keeps rewriting
// ~/.claude.json, and a device's policy is not stored as the text that we show.
func (f *File) Editable() bool {
	return !f.Embedded && f.Kind != StateFile && f.Kind != FlagsFile && !isDevicePolicy(f.Path) && f.ReadError == nil && !f.Tree.Abandoned
}

// IsJSON reports whether Tree was parsed from JSON. Front matter and workflows are YAML.
func (f *File) IsJSON() bool {
	return !slices.Contains([]Kind{FlagsFile, SkillFile, CommandFile, AgentFile, MemoryFile, WorkflowFile, IgnoreFile, ScriptFile}, f.Kind)
}

// Package config finds and merges Claude Code's settings files. Each value knows where it was written.
package config

import (
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// Input describes the machine and the folder that Claude Code would start in.
type Input struct {
	Dir, Home, ConfigDir, ManagedDir, TempDir string
	// OS is "linux", "macos" or "windows".
	OS      string
	Env     []string
	Disk    Disk
	Buffers map[string]string
	// RepoOnly leaves out the user's and the managed files.
	RepoOnly bool
	// LooseFile, if set, is the only file read.
	LooseFile  string
	LooseKind  Kind
	LooseScope Scope
	// Language is for the rim, which renders messages. Nothing is judged by it.
	Language message.Language
}

// Settings is the merged view of every file. It does not change once loaded.
type Settings struct {
	Input
	Repository Repository
	// Files holds every place looked at, highest precedence first, absent files too.
	Files []*File

	// startConfigDir is ConfigDir before any settings moved it.
	startConfigDir string

	repaired bool
	derived  sync.Map
	// effective remembers what Values gave for each key.
	effective sync.Map
}

// Load reads the files. Faults in them are recorded on each File.
func Load(in Input) *Settings {
	if in.ConfigDir == "" {
		in.ConfigDir = path.Join(in.Home, ".claude")
	}
	s := &Settings{Input: in, Repository: findRepository(in.Disk, in.Dir), startConfigDir: in.ConfigDir}
	s.readFiles()
	return s
}

// Repaired is the view in which broken files count as far as they can be read.
func (s *Settings) Repaired() *Settings {
	for _, f := range s.Files {
		if !s.repaired && (f.Status == Dropped || f.Status == Fatal) {
			return &Settings{Input: s.Input, Repository: s.Repository, Files: s.Files, startConfigDir: s.startConfigDir, repaired: true}
		}
	}
	return s
}

// Derive computes a T from the settings once, and hands the same one to later callers.
func Derive[T any](s *Settings, compute func(*Settings) T) T {
	once, found := s.derived.Load((*T)(nil))
	if !found {
		once, _ = s.derived.LoadOrStore((*T)(nil), sync.OnceValue(func() T { return compute(s) }))
	}
	return once.(func() T)()
}

// Getenv reads a variable of the environment that Claude Code would start in.
func (s *Settings) Getenv(name string) (value string, set bool) {
	for _, entry := range s.Env {
		if key, text, _ := strings.Cut(entry, "="); key == name {
			value, set = text, true
		}
	}
	return value, set
}

// Scrubbed reports whether Claude Code's scrubbing of the environment is on, which overrides some settings.
func (s *Settings) Scrubbed() bool {
	value, _ := s.Getenv("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB")
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}

// File finds a file by its path.
func (s *Settings) File(path string) *File {
	for _, f := range s.Files {
		if f.Path == path {
			return f
		}
	}
	return nil
}

// Main is the file that new values of a kind and scope go to, or nil if the scope is left out.
func (s *Settings) Main(kind Kind, scope Scope) *File {
	for _, f := range s.Files {
		if f.Kind == kind && f.Scope == scope && path.Dir(f.Path) != s.DropInDir() {
			return f
		}
	}
	return nil
}

// InForce lists the files of a kind whose content counts, highest precedence first.
func (s *Settings) InForce(kind Kind) []*File {
	var files []*File
	for _, f := range s.Files {
		if f.Kind == kind && !f.superseded && (f.Status == Loaded || s.repaired && f.Status != Absent) {
			files = append(files, f)
		}
	}
	return files
}

// Value is a node together with the file it stands in. The zero Value means "not set".
type Value struct {
	File *File
	*jsontree.Node
}

// Set reports whether some file gives the value.
func (v Value) Set() bool { return v.Node != nil }

// At gives the value below v at the keys, or the zero Value.
func (v Value) At(keys ...string) Value {
	if n := v.Get(keys...); n != nil {
		return Value{v.File, n}
	}
	return Value{}
}

// Value gives the file's value at a dotted key such as "sandbox.enabled", or the zero Value.
func (f *File) Value(key string) Value { return Value{f, f.Tree.Root}.At(strings.Split(key, ".")...) }

// Kept is like Value, but gives what Claude Code holds: nothing that a fault has cost.
func (f *File) Kept(key string) Value { return Value{f, f.Schema.Kept}.At(strings.Split(key, ".")...) }

// Written lists what each file in force writes for the key, highest precedence first, whether or
// not it takes effect.
func (s *Settings) Written(key string) []Value {
	var values []Value
	for _, f := range s.InForce(SettingsFile) {
		if v := f.Value(key); v.Set() {
			values = append(values, v)
		}
	}
	return values
}

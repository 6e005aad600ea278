// Package config finds and merges Claude Code's settings files. Each value knows where it was written.
package config

import (
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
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
	// ManagedFile, if set, stands in for managed-settings.json, also under RepoOnly.
	ManagedFile string
	// NoOwnFile leaves out .sandline.json.
	NoOwnFile bool
	// CommandLine holds the shell-quoted flags that Claude Code is started with.
	CommandLine string
	// Release and Untrusted are as in View. Load looks for the release in use if none is given.
	Release   string
	Untrusted bool
	// Language is for the rim, which renders messages. Nothing is judged by it.
	Language message.Language

	// cache holds the files that have been read, for all views of one snapshot.
	cache  *sync.Map
	choice *ReleaseChoice
	// older is the judged release if it is older than the newest, and otherwise empty.
	older release.Version
}

// Settings is the merged view of every file. It does not change once loaded.
type Settings struct {
	Input
	Repository Repository
	// Files holds every place of settings, .mcp.json and .sandline.json, highest precedence first,
	// absent files too. AllFiles adds the other sources.
	Files []*File
	Flags Flags
	// Via is as in View.
	Via *Extension

	// startConfigDir is ConfigDir before any settings moved it.
	startConfigDir string

	// outranking gives, for a managed file that a stronger channel sets aside, that channel's file.
	outranking map[*File]*File
	// session is these settings without Via.
	session  *Settings
	repaired bool
	// installsOwnPlugins marks the view of WithOwnPlugins.
	installsOwnPlugins bool
	derived            sync.Map
	// effective remembers what valuesOf gave for each key.
	effective sync.Map
}

// Load reads the files. Faults in them are recorded on each File.
func Load(in Input) *Settings {
	if in.ConfigDir == "" {
		in.ConfigDir = path.Join(in.Home, ".claude")
	}
	in.cache = new(sync.Map)
	in.choice = in.chooseRelease()
	in.setRelease(string(in.choice.Version))
	s := &Settings{Input: in, Repository: findRepository(in.Disk, in.Dir), startConfigDir: in.ConfigDir, outranking: map[*File]*File{}}
	s.readFlags()
	s.loadFiles()
	return s.admitted()
}

func (s *Settings) loadFiles() {
	for kind := range kindCount {
		switch load := kind.source().load; {
		case load == nil:
		case s.LooseFile == "":
			load(s)
		case s.LooseKind == kind:
			s.add(s.LooseFile, kind, s.LooseScope)
		}
	}
}

func (s *Settings) add(path string, kind Kind, scope Scope) {
	if s.loaded(path) == nil {
		s.Files = append(s.Files, s.read(path, kind, scope))
	}
}

// Derive computes a T from the settings once, and hands the same one to later callers.
func Derive[T any](s *Settings, compute func(*Settings) T) T {
	// Nearly every call ends here, before the function below is allocated.
	if once, found := s.derived.Load((*T)(nil)); found {
		return once.(func() T)()
	}
	return remember(&s.derived, (*T)(nil), func() T { return compute(s) })
}

// Getenv reads a variable of the environment that Claude Code would start in.
func (in *Input) Getenv(name string) (value string, set bool) {
	for _, entry := range in.Env {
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

// File finds a file of any source by its path, or a script that has been read.
func (s *Settings) File(path string) *File {
	if f := s.loaded(path); f != nil {
		return f
	}
	if f := s.allFiles().byPath[path]; f != nil {
		return f
	}
	script, _ := s.cache.Load(path)
	f, _ := script.(*File)
	return f
}

func (s *Settings) loaded(path string) *File {
	for _, f := range s.Files {
		if f.Path == path && !f.Embedded {
			return f
		}
	}
	return nil
}

// Main is the file that new values of a kind and scope go to, or nil if the scope is left out.
func (s *Settings) Main(kind Kind, scope Scope) *File {
	for _, f := range s.Files {
		if f.Kind == kind && f.Scope == scope && path.Base(path.Dir(f.Path)) != dropInName && !isDevicePolicy(f.Path) {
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

func (v Value) atDotted(key string) Value {
	for more := true; more && v.Set(); {
		var name string
		name, key, more = strings.Cut(key, ".")
		v.Node = v.Get(name)
	}
	return v.At()
}

// List gives the items of a list, and nothing for any other value.
func (v Value) List() []Value { return valuesIn(v.File, v.Items()) }

// Value gives the file's value at a dotted key such as "sandbox.enabled", or the zero Value.
func (f *File) Value(key string) Value { return Value{f, f.Tree.Root}.atDotted(key) }

// Kept is like Value, but gives what Claude Code holds: nothing that a fault has cost.
func (f *File) Kept(key string) Value { return Value{f, f.Schema.Kept}.atDotted(key) }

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

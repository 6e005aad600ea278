// Package boundary is the part of policy that the sandbox depends on: it reads the settings, and says
// what a program may do under them. It imports no check, report or advice, so that a reviewer of the
// sandbox need not read those.
package boundary

import (
	"slices"

	"sandline/policy/internal/config"
)

// Settings is one steady view of the settings. It is safe for concurrent use, and comparable.
type Settings struct{ config *config.Settings }

// Load reads the settings. It cannot fail: [Settings.Sandbox] tells of a broken file.
func Load(in Input) Settings { return Of(config.Load(in.internal())) }

// Of and Config convert for the rest of policy.
func Of(s *config.Settings) Settings { return Settings{s} }

// Config is the reverse of Of.
func (s Settings) Config() *config.Settings { return s.config }

// File is a place that settings, or anything else that grants or runs, are read from.
type File struct {
	Path string
	// Scope is "managed", "flag", "local", "project" or "user".
	Scope  string
	Exists bool
	// Text is UTF-8 without a byte order mark, however the file is stored.
	Text string
	// Kind is as in policy.Place.
	Kind string

	source *config.File
}

// Encode gives text as this file stores it: in the same encoding, with the same byte order mark.
func (f File) Encode(text string) []byte { return f.source.Encoding.Encode(text) }

// Files lists the places that a sandbox is made from, absent files too. It reads no skills.
func (s Settings) Files() []File { return FilesOf(s.config.SandboxSources()) }

// FilesOf leaves out the sources that are no files.
func FilesOf(sources []*config.File) []File {
	files := slices.Grow([]File(nil), len(sources))
	for _, f := range sources {
		if f.Path != config.FlagsPath && !f.Embedded {
			files = append(files, File{f.Path, f.Scope.String(), f.Status != config.Absent, f.Text, f.Kind.String(), f})
		}
	}
	return files
}

// StateDir holds what sandline itself stores. It is hidden from every sandbox.
func (s Settings) StateDir() string { return s.config.StateDir() }

// Watched lists the paths whose change calls for a new sandbox. A path that ends in a slash is a
// folder, and stands for every entry directly in it.
func (s Settings) Watched() []string {
	paths := PathsOf(s.config.SandboxSources())
	if !s.config.RepoOnly && s.config.LooseFile == "" {
		paths = append(paths, s.config.DropInDir()+"/")
	}
	return paths
}

// PathsOf gives the paths of the sources that are on the disk, unlike flags and the registry.
func PathsOf(files []*config.File) []string {
	var paths []string
	for _, f := range files {
		if config.IsAbs(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

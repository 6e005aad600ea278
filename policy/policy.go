// Package policy reads Claude Code's settings as Claude Code does, and answers questions about them.
//
// It is pure: files arrive through Input, and it touches no environment, clock or network. Paths
// are absolute and slash-separated on every OS, and offsets count bytes of File.Text.
package policy

import (
	"io/fs"
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// Input describes a machine and the folder that Claude Code would start in.
type Input struct {
	Dir  string
	Home string
	// ConfigDir holds the user's settings. Empty means ".claude" in Home.
	ConfigDir  string
	ManagedDir string
	// TempDir is the temporary folder that sandboxed commands may write to.
	TempDir string
	// OS is "linux", "macos" or "windows".
	OS string
	// Env holds "NAME=value" entries.
	Env []string
	// Disk is rooted at "/": it opens "home/u/x" for /home/u/x, and "C:/x" for C:/x. Several
	// goroutines may read it at once.
	Disk fs.FS
	// Buffers holds unsaved text by path. It overrides the disk.
	Buffers map[string]string
	// RepoOnly leaves out the user's and the managed files.
	RepoOnly bool
	// LooseFile, if set, is the only file read. LooseScope says whose it is: "managed", "user",
	// "local" or, by default, "project".
	LooseFile, LooseScope string
	// Language is that of every text in the answers: "ja" or, by default, "en".
	Language string
}

// Snapshot is one steady view of the settings. It is safe for concurrent use.
type Snapshot struct {
	settings *config.Settings
}

// Load reads the settings. It cannot fail: a fault in a file is a finding.
func Load(in Input) *Snapshot {
	return &Snapshot{config.Load(config.Input{
		Dir: in.Dir, Home: in.Home, ConfigDir: in.ConfigDir, ManagedDir: in.ManagedDir, TempDir: in.TempDir,
		OS: in.OS, Env: in.Env, Disk: config.NewDisk(in.Disk), Buffers: in.Buffers, RepoOnly: in.RepoOnly,
		LooseFile: in.LooseFile, LooseKind: kindOf(in.LooseFile), LooseScope: scopeNamed(in.LooseScope),
		Language: message.LanguageOf(in.Language),
	})}
}

func kindOf(file string) config.Kind {
	switch name := path.Base(file); {
	case strings.HasSuffix(name, "mcp.json"):
		return config.MCPFile
	case strings.HasSuffix(name, ".sandline.json"):
		return config.OwnFile
	}
	return config.SettingsFile
}

func scopeNamed(name string) config.Scope {
	for _, scope := range []config.Scope{config.Managed, config.Local, config.User} {
		if scope.String() == name {
			return scope
		}
	}
	return config.Project
}

// File is a place that settings are read from.
type File struct {
	Path string
	// Scope is "managed", "local", "project" or "user".
	Scope  string
	Exists bool
	// Text is UTF-8 without a byte order mark, however the file is stored.
	Text string

	source *config.File
}

// Encode gives text as this file stores it: in the same encoding, with the same byte order mark.
func (f File) Encode(text string) []byte { return f.source.Encoding.Encode(text) }

// Files lists every place looked at, highest precedence first, absent files too.
func (s *Snapshot) Files() []File {
	files := make([]File, len(s.settings.Files))
	for i, f := range s.settings.Files {
		files[i] = File{f.Path, f.Scope.String(), f.Status != config.Absent, f.Text, f}
	}
	return files
}

// Watched lists the paths whose change calls for a new snapshot. A path that ends in a slash is a
// folder, and stands for every file directly in it.
func (s *Snapshot) Watched() []string {
	var paths []string
	for _, f := range s.settings.Files {
		paths = append(paths, f.Path)
	}
	if !s.settings.RepoOnly && s.settings.LooseFile == "" {
		paths = append(paths, s.settings.DropInDir()+"/")
	}
	return paths
}

// Location is a span of a file. Line and Column are those of Start; both count from 1, and Column
// counts characters. The zero Location means a built-in default.
type Location struct {
	File         string
	Start, End   int
	Line, Column int
}

func locateSpan(f *config.File, start, end int) Location {
	line, column := f.Position(start)
	return Location{f.Path, start, end, line, column}
}

func locate(v config.Value) Location {
	if !v.Set() {
		return Location{}
	}
	return locateSpan(v.File, v.Start, v.End)
}

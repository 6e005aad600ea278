// Package policy reads Claude Code's settings as Claude Code does, and answers questions about them.
//
// It is pure: files arrive through Input, and it touches no environment, clock or network. Paths
// are absolute and slash-separated on every OS, and offsets count bytes of File.Text.
package policy

import (
	"io/fs"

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
	// Disk is rooted at "/": it opens "home/u/x" for /home/u/x, and "C:/x" for C:/x. A Windows
	// share keeps its backslashes, here and in answers: `\\server\share/x`. Several goroutines may read
	// it at once.
	Disk fs.FS
	// Buffers holds unsaved text by path. It overrides the disk.
	Buffers map[string]string
	// RepoOnly leaves out the user's and the managed files.
	RepoOnly bool
	// LooseFile, if set, is the only file read. LooseScope says whose it is: "managed", "user",
	// "local" or, by default, "project".
	LooseFile, LooseScope string
	// LooseKind, if set, is the Kind of the loose file. By default its name tells.
	LooseKind string
	// ManagedFile, if set, stands in for managed-settings.json, also under RepoOnly.
	ManagedFile string
	// ClaudeFlags are the shell-quoted flags that Claude Code is started with.
	ClaudeFlags string
	// ClaudeVersion is the release of Claude Code to judge as.
	ClaudeVersion string
	// Language is that of every text in the answers: "ja" or, by default, "en".
	Language string
}

// Snapshot is one steady view of the settings. It is safe for concurrent use.
type Snapshot struct {
	settings *config.Settings
}

// Load reads the settings. It cannot fail: a fault in a file is a finding.
func Load(in Input) *Snapshot { return &Snapshot{config.Load(in.internal())} }

func (in Input) internal() config.Input {
	internal := config.Input{
		Dir: in.Dir, Home: in.Home, ConfigDir: in.ConfigDir, ManagedDir: in.ManagedDir, TempDir: in.TempDir,
		OS: in.OS, Env: in.Env, Disk: config.NewDisk(in.Disk), Buffers: in.Buffers, RepoOnly: in.RepoOnly,
		LooseFile: in.LooseFile, LooseScope: scopeNamed(in.LooseScope), ManagedFile: in.ManagedFile,
		CommandLine: in.ClaudeFlags, Release: in.ClaudeVersion, Language: message.LanguageOf(in.Language),
	}
	if in.OS == "windows" {
		internal.SpellForWindows()
	}
	if in.LooseFile != "" {
		place, _ := internal.Classify(internal.LooseFile)
		internal.LooseKind = config.KindNamed(in.LooseKind, place.Kind)
	}
	return internal
}

func scopeNamed(name string) config.Scope {
	for _, scope := range []config.Scope{config.Managed, config.Local, config.User} {
		if scope.String() == name {
			return scope
		}
	}
	return config.Project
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

package boundary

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

package policy

import (
	"slices"

	"sandline/policy/boundary"
	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
)

// File is a place that settings, or anything else that grants or runs, are read from.
type File = boundary.File

// Files lists every place looked at, absent files too. Settings come first, highest precedence first.
func (s *Snapshot) Files() []File { return boundary.FilesOf(s.allFiles()) }

// SandboxFiles is the part of Files that a sandbox is made from. It reads no skills.
func (s *Snapshot) SandboxFiles() []File { return s.Boundary().Files() }

func (s *Snapshot) allFiles() []*config.File {
	files := slices.Clip(s.settings.AllFiles())
	for _, script := range outside.Scripts(s.settings) {
		if s.settings.File(script.Path) == script {
			files = append(files, script)
		}
	}
	return files
}

// Watched lists the paths whose change calls for a new snapshot. A path that ends in a slash is a
// folder, and stands for every entry directly in it.
func (s *Snapshot) Watched() []string {
	paths := append(boundary.PathsOf(s.allFiles()), s.settings.Listed()...)
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		repeated := seen[path]
		seen[path] = true
		return repeated
	})
}

// Place is what a file's path says about it.
type Place struct {
	// Kind is "settings", "mcp", "sandline", "state" (~/.claude.json), "skill", "command", "agent",
	// "memory", "plugin", "plugin-hooks", "plugin-data", "workflow" or "ignore". More may be added.
	Kind  string
	Scope string
	// Project is the folder that the file configures, or "" if it is no project's own.
	Project string
	// Known is false if the path is not one that Claude Code reads, and the rest is a guess.
	Known bool
}

// Classify tells what a file is from its path and the machine's folders. It reads nothing.
func Classify(machine Input, path string) Place {
	in := config.Input{Home: machine.Home, ConfigDir: machine.ConfigDir, ManagedDir: machine.ManagedDir}
	place, known := in.Classify(path)
	return Place{place.Kind.String(), place.Scope.String(), place.Project, known}
}

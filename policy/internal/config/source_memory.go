package config

import (
	"path"
	"strings"

	"sandline/policy/internal/frontmatter"
)

// A Reference is an @path that puts a file before the model with no prompt. The sandbox never stops one.
type Reference struct {
	// Origin has no Extension for a reference in memory, which is read at the start.
	Origin
	Value Value
	// Path is absolute. Nothing need be there: most signs in prose name no file.
	Path string
	// ObeysDeny is set if a Read deny rule stops it. An ask rule never does.
	ObeysDeny bool
}

// References lists those of memory files, and of the skills and commands that load.
func (s *Settings) References() []Reference {
	return Derive(s.Session(), func(s *Settings) []Reference { return gather(s, func(f *finder) []Reference { return f.references }) })
}

// Imports lists those of memory files alone.
func (s *Settings) Imports() []Reference { return s.found(MemoryFile).references }

// maxImportDepth is how far Claude Code follows one memory file's imports.
const maxImportDepth = 5

func findMemory(f *finder) {
	seen := map[string]bool{}
	if f.LooseFile != "" && f.LooseKind == MemoryFile {
		f.readMemory(f.LooseFile, f.LooseScope, 0, seen)
	}
	if f.Flags.Bare.Set() || f.Flags.SafeMode.Set() {
		return
	}
	for _, h := range f.homes("", Managed, User, Project) {
		f.readMemory(path.Join(h.dir, "CLAUDE.md"), h.scope, 0, seen)
		for _, page := range f.pages(path.Join(h.dir, "rules")) {
			f.readMemory(path.Join(h.dir, "rules", page), h.scope, 0, seen)
		}
		if h.scope != User {
			f.readMemory(path.Join(path.Dir(h.dir), "CLAUDE.md"), h.scope, 0, seen)
		}
		if h.scope == Project && f.loads(Local) {
			f.readMemory(path.Join(path.Dir(h.dir), "CLAUDE.local.md"), Local, 0, seen)
		}
	}
}

func (f *finder) readMemory(name string, scope Scope, depth int, seen map[string]bool) {
	if seen[name] || depth >= maxImportDepth {
		return
	}
	seen[name] = true
	file := f.open(name, MemoryFile, scope)
	for _, mention := range valuesIn(file, frontmatter.References(file.Text, 0, true)) {
		target := f.Locate(path.Dir(name), mention.Str)
		if scope.InRepository() && !Within(target, f.Dir) {
			continue // Claude Code asks before a project imports from outside
		}
		f.references = append(f.references, Reference{Value: mention, Path: target, ObeysDeny: scope.InRepository()})
		// Only pages are opened, so that a key or a data file that is imported never enters a snapshot.
		if strings.HasSuffix(target, ".md") {
			f.readMemory(target, scope, depth+1, seen)
		}
	}
}

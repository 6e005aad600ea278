package grant

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// Claude Code says nothing of an instruction, skill or plugin that it cannot read, and goes on
// without it and its hooks. So closing the home folder must not close those that lie elsewhere in it.

// openWhatLoads does not get past a denial that is aimed at the path, or is managed.
func (f *Files) openWhatLoads() {
	s := f.access.settings
	if !f.hidden.covers(f.disk().Resolve(s.Home)) {
		return
	}
	places := ExtensionsElsewhere(s)
	if f.access.profile.Subject == ClaudeItself {
		places = slices.Concat(places, f.inFoldersAbove(), f.imports())
	}
	for _, place := range f.access.profile.Needs {
		if isElsewhere(s, place, s.ConfigDir) && !f.writable.covers(f.disk().Resolve(path.Dir(place))) {
			places = append(places, place)
		}
	}
	for _, place := range places {
		f.openLoaded(place, true)
	}
	// A trusted repository could open these by its settings anyway. No command can make such a link.
	for _, place := range linkedExtensions(s, path.Join(s.Dir, ".claude"), s.Dir) {
		f.openLoaded(place, f.access.Trusted())
	}
	for _, place := range under(s.Dir, "CLAUDE.md", "CLAUDE.local.md") {
		isInstructions := slices.Contains([]string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"}, path.Base(f.disk().Resolve(place)))
		f.openLoaded(place, f.access.Trusted() && isInstructions)
	}
}

func (f *Files) openLoaded(place string, mayOpen bool) {
	s, real := f.access.settings, f.disk().Resolve(place)
	denial := f.hidden.narrowest(real)
	mayOpen = mayOpen && (!denial.found() || denial.Value.Set() && denial.Value.File.Scope != config.Managed && !f.deliberateDenial(denial).found())
	switch readable := f.Read(real).Allowed(); {
	case !f.disk().Exists(real) || readable && f.Read(path.Dir(place)).Allowed():
	case mayOpen && (config.Within(place, s.ConfigDir) || config.Within(place, s.Dir)):
		f.putDefaults([]string{real}, NeededByTools, f.reopened) // a link in a writable folder would open nothing
	case mayOpen:
		f.putDefaults([]string{place}, NeededByTools, f.reopened)
	case !readable:
		f.unloaded = append(f.unloaded, place)
	}
}

// Unloaded lists the instructions, skills and plugins that a denial keeps Claude Code from loading.
func (f *Files) Unloaded() []string {
	places := slices.Clone(f.unloaded)
	for _, e := range f.access.settings.Extensions() {
		file := e.File.Path
		if !e.File.Embedded && !f.Read(file).Allowed() && !slices.ContainsFunc(places, func(place string) bool { return config.Within(file, place) }) {
			places = append(places, file)
		}
	}
	return places
}

// ExtensionsElsewhere lists the links among the user's skills, subagents and the like, and the plugins
// that are loaded from where they lie. It leaves out what a repository could have chosen.
func ExtensionsElsewhere(s *config.Settings) (places []string) {
	places = linkedExtensions(s, s.ConfigDir, s.ConfigDir)
	inProject := func(p string) bool { return config.Within(s.Disk.Resolve(p), s.Disk.Resolve(s.Dir)) }
	for _, p := range s.Plugins() {
		if market := p.Marketplace; market == "" && !p.Scope.InRepository() && !inProject(path.Dir(p.Root)) {
			places = append(places, p.Root)
		} else if market != "" && !inProject(market) && config.Within(s.Disk.Resolve(p.Root), s.Disk.Resolve(market)) {
			places = append(places, p.Root, path.Join(market, ".claude-plugin"))
		}
	}
	return slices.DeleteFunc(places, func(place string) bool { return inProject(path.Dir(place)) || !isElsewhere(s, place, s.ConfigDir) })
}

// linkedExtensions lists the parts of a configuration folder that lead out of a folder.
func linkedExtensions(s *config.Settings, configDir, folder string) (places []string) {
	for _, dir := range under(configDir, authoredNames...) {
		entries, _ := s.Disk.ReadDir(dir)
		places = append(places, dir)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				places = append(places, path.Join(dir, entry.Name()))
			}
		}
	}
	return slices.DeleteFunc(places, func(place string) bool { return !isElsewhere(s, place, folder) })
}

// isElsewhere reports whether a place exists outside a folder, and holds neither the home folder nor the project.
func isElsewhere(s *config.Settings, place, dir string) bool {
	real := s.Disk.Resolve(place)
	return s.Disk.Exists(real) && !config.Within(real, s.Disk.Resolve(dir)) &&
		!config.Within(s.Disk.Resolve(s.Home), real) && !config.Within(s.Disk.Resolve(s.Dir), real)
}

// hiddenSettings lists the real paths of the settings, servers and prompts that load although a denial covers
// them. Claude Code's process must read those, or it would run without their deny rules and hooks.
func (a *Access) hiddenSettings() (files []string) {
	if a.profile.Subject != ClaudeItself {
		return nil
	}
	f, s := a.Files(), a.settings
	for _, file := range s.Files {
		loads := (file.Kind == config.SettingsFile || file.Kind == config.MCPFile) && file.Status == config.Loaded && !file.Embedded
		if loads && !f.Read(file.Path).Allowed() {
			files = append(files, f.disk().Resolve(file.Path))
		}
	}
	for _, arg := range slices.Concat(s.Flags.MCPConfigs, s.Flags.PromptFiles) {
		file := config.Abs(s.Dir, arg.Str)
		real := f.disk().Resolve(file)
		mayBePlanted := real != file && (config.Within(file, s.Dir) || f.writable.covers(f.disk().Resolve(path.Dir(file))))
		if !mayBePlanted && f.disk().Exists(real) && !f.disk().IsDir(real) && !f.Read(file).Allowed() {
			files = append(files, file, real)
		}
	}
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		return f.neverRead.covers(f.disk().Resolve(file)) || f.sealed.covers(f.disk().Resolve(file))
	})
}

// memoryElsewhere gives the folder of autoMemoryDirectory, if the user has chosen one that holds nothing of ours.
func memoryElsewhere(s *config.Settings) []string {
	for _, v := range s.Written("autoMemoryDirectory") {
		dir := s.Locate(s.Dir, v.Text())
		holds := func(other string) bool { return config.Within(s.Disk.Resolve(other), s.Disk.Resolve(dir)) }
		if !v.File.Scope.InRepository() && (config.IsAbs(v.Text()) || strings.HasPrefix(v.Text(), "~/")) && !holds(s.Home) && !holds(s.Dir) && !holds(s.ConfigDir) {
			return []string{dir}
		}
	}
	return nil
}

// inFoldersAbove lists the instructions and servers that the project inherits. A link counts only
// within its own folder, since an agent that worked there could have made it.
func (f *Files) inFoldersAbove() (places []string) {
	for dir := range config.Upward(path.Dir(f.dir)) {
		for _, name := range []string{"CLAUDE.md", "CLAUDE.local.md", ".mcp.json", ".claude/CLAUDE.md", ".claude/rules"} {
			file := path.Join(dir, name)
			if real := f.disk().Resolve(file); real == file || path.Dir(real) == dir && path.Ext(real) == ".md" {
				places = append(places, file)
			}
		}
	}
	return slices.DeleteFunc(places, func(file string) bool { return config.Within(file, f.disk().Resolve(f.access.settings.ConfigDir)) })
}

// imports lists the files that the user's own instructions take in with "@".
func (f *Files) imports() (files []string) {
	for _, r := range f.access.settings.Imports() {
		by := r.Value.File
		if !by.Scope.InRepository() && !f.writable.covers(f.disk().Resolve(by.Path)) && !f.disk().IsDir(r.Path) && !config.Within(r.Path, f.access.settings.Dir) {
			files = append(files, r.Path)
		}
	}
	return files
}

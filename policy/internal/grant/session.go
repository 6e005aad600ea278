package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// Under "sandline claude" the configuration folder is hidden, and Claude Code is given a stand-in
// for it. These tables say what becomes of each entry. They are text so that loading costs nothing.
const (
	// secretNames are hidden whatever the settings say.
	secretNames = `.credentials.json .device-keys.json`
	// privateNames hold other projects' conversations, or are a session's working state.
	privateNames = `projects history.jsonl file-history paste-cache image-cache plans todos tasks teams backups .config.json
		sessions session-env shell-snapshots rm-guard debug telemetry statsig cache ide daemon daemon.json jobs ssh
		seed-admin bridge-spawn child-logs dev-mods .cc-writes ` + PendingFolder
	// authoredNames are written by people. They are shared even when absent, so that an attempt to
	// create one is refused rather than thrown away with the stand-in.
	authoredNames = `CLAUDE.md rules skills agents commands hooks workflows routines output-styles keybindings.json`
)

// PendingFolder, in the configuration folder, holds the changes that wait for the user's consent.
const PendingFolder = "sandline-pending"

// SharedEntries names the entries of the configuration folder that a session reads in place.
func SharedEntries(s *config.Settings) []string {
	names, private := strings.Fields(authoredNames), strings.Fields(privateNames)
	entries, _ := s.Disk.ReadDir(s.ConfigDir)
	for _, entry := range entries {
		name := entry.Name()
		if name[0] != '.' && !strings.HasSuffix(name, ".lock") && !slices.Contains(private, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// IsHousekeeping reports whether a path in the configuration folder is one that Claude Code writes
// unasked, and does well without.
func IsHousekeeping(relative string) bool {
	startsWith := func(names string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return strings.HasPrefix(relative, name) })
	}
	return startsWith("plugins/store plugins/data plugins/.") || strings.Contains(relative, "/.in_use") ||
		!startsWith(authoredNames+" "+secretNames+" settings plugins/ projects sandline")
}

// Slug is the name of a folder's entry in "projects". Past longestSlug, Claude Code cuts it short
// and adds a hash.
func Slug(dir string) string {
	var slug strings.Builder
	for _, r := range dir {
		switch {
		case r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9':
			slug.WriteRune(r)
		case r > 0xffff:
			slug.WriteString("--") // it counts UTF-16 units
		default:
			slug.WriteByte('-')
		}
	}
	return slug.String()
}

const longestSlug = 200

// OwnsTranscripts reports whether an entry of "projects" belongs to the start folder, to one of the
// worktrees that Claude Code makes for it, or to its repository, which holds the automatic memory.
func OwnsTranscripts(s *config.Settings, name string) bool {
	return slices.ContainsFunc([]string{s.Dir, s.Repository.MainRoot}, func(dir string) bool {
		slug := Slug(dir)
		if len(slug) > longestSlug {
			return strings.HasPrefix(name, slug[:longestSlug]+"-")
		}
		return dir != "" && (name == slug || strings.HasPrefix(name, slug+"--claude-worktrees-"))
	})
}

// Transcripts names the project's own entries of "projects", whether or not they exist yet.
func Transcripts(s *config.Settings) []string {
	var names []string
	for _, dir := range []string{s.Dir, s.Repository.MainRoot} {
		if slug := Slug(dir); dir != "" && len(slug) <= longestSlug {
			names = append(names, slug)
		}
	}
	entries, _ := s.Disk.ReadDir(path.Join(s.ConfigDir, "projects"))
	for _, entry := range entries {
		if OwnsTranscripts(s, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// hideConfiguration hides the whole folder, since a mask over one file lapses for a moment each time
// the file is replaced. The private entries are named too, for settings that reopen the folder.
func (f *Files) hideConfiguration() {
	s := f.access.settings
	for _, name := range SharedEntries(s) {
		f.shareEntry(name)
	}
	f.putDefaults([]string{s.ConfigDir}, ClaudeState, f.hidden)
	f.putDefaults(append(under(s.ConfigDir, strings.Fields(privateNames)...), s.StatePath()), ClaudeState, f.hidden, f.shielded)
	f.putDefaults(append(under(s.ConfigDir, strings.Fields(secretNames)...), path.Join(s.Home, ".claude/.credentials.json")),
		CredentialStore, f.hidden, f.sealed)
}

// shareEntry reopens an entry unless a setting hides it. Claude Code itself must read its
// configuration, so for it a denial of the whole folder does not count.
func (f *Files) shareEntry(name string) {
	a := f.access
	entry := path.Join(a.settings.ConfigDir, name)
	real := f.disk().Resolve(entry)
	denial := f.readDenial(entry, real)
	if denial.found() && !f.opening(real, denial).found() {
		wholeFolder := config.Within(f.hidden.key(f.disk().Resolve(a.settings.ConfigDir)), denial.at)
		if a.profile.Subject != ClaudeItself || !wholeFolder {
			return
		}
	}
	f.putDefaults([]string{entry}, NeededByTools, f.reopened)
	if a.profile.StandIn != "" && a.profile.Subject == ClaudeChild && name != "settings.json" {
		f.putDefaults(under(a.profile.StandIn, name), NeededByTools, f.reopened)
	}
}

// openSession grants what the session needs. It runs last, because it must win over every denial.
func (f *Files) openSession() {
	p, s := f.access.profile, f.access.settings
	transcripts := under(path.Join(s.ConfigDir, "projects"), Transcripts(s)...)
	reads, writes := p.Reads, p.Writes
	if p.Subject == ClaudeItself {
		writes = slices.Concat(writes, transcripts)
	} else if !f.hidden.narrowest(path.Join(s.ConfigDir, "projects")).Value.Set() {
		reads = slices.Concat(reads, transcripts)
		if p.StandIn != "" {
			reads = append(reads, under(path.Join(p.StandIn, "projects"), Transcripts(s)...)...)
		}
	}
	for _, file := range reads {
		if f.hidden.covers(f.disk().Resolve(file)) {
			f.putDefaults([]string{file}, SessionState, f.reopened)
		}
	}
	for _, dir := range writes {
		f.liftWriteDenials(f.disk().Resolve(dir))
		f.grantDefault(dir, SessionState)
	}
	f.putDefaults(p.Programs, ProtectedPath, f.protected)
}

// liftWriteDenials takes away the denials that cover a folder of the session, since a denial beats
// any grant. What they covered stays closed: the configuration folder is hidden, and each writable
// folder below them gets a denial of its own.
func (f *Files) liftWriteDenials(own string) {
	configDir := f.disk().Resolve(f.access.settings.ConfigDir)
	for _, set := range []**pathSet{&f.writeDenied, &f.protected} {
		if !(*set).covers(own) {
			continue
		}
		old := *set
		*set = f.access.newSet()
		for _, e := range old.entries {
			real := f.disk().Resolve(e.Path)
			if e.Glob != "" || !config.Within(own, real) || f.writable.covers(real) && !f.hidden.covers(real) && !config.Within(real, configDir) {
				(*set).add(e, real)
				continue
			}
			for _, root := range f.writable.entries {
				if root.Default != SessionState && config.Within(f.disk().Resolve(root.Path), real) && root.Path != configDir {
					f.put(Entry{Path: root.Path, Glob: root.Glob, Origin: e.Origin}, *set)
				}
			}
		}
	}
}

package grant

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/platform/plan"
	"sandline/policy/internal/config"
)

// maxOtherProjects is how many other projects' transcripts get a mask each. Past it one mask covers
// them all, and a conversation cannot move to a folder that has none yet.
const maxOtherProjects = 1000

// maxOthersFiles is how many of other projects' plans, task lists and folders of images get a mask.
const maxOthersFiles = 2000

// ProcessState is what Claude Code's process needs beyond the boundary of its file tools. No sandbox can
// tell the two apart, so permission rules keep the tools from it.
type ProcessState struct {
	Reads, Writes []string
}

// ProcessState lists it. A "never" entry beats even this.
func (a *Access) ProcessState() ProcessState {
	s, f := a.settings, a.Files()
	reads, writes := a.providerFiles()
	if a.profile.Subject == ClaudeItself {
		writes = slices.Concat(writes, []string{s.ConfigDir, s.StatePath()}, a.tokenFolders())
		if s.OS == "macos" {
			writes = append(writes, path.Join(s.Home, "Library/Keychains"))
		}
	} else if a.profile.Provider {
		// Their command-line tools keep caches and logs among the credentials.
		writes = append(writes, slices.DeleteFunc(slices.Clone(reads), func(p string) bool { return path.Base(p) != ".azure" && path.Base(p) != "gcloud" })...)
	} else {
		return ProcessState{}
	}
	unusable := func(p string) bool {
		real := f.disk().Resolve(p)
		return f.neverRead.covers(real) || config.Within(f.dir, real) || config.Within(s.Home, real)
	}
	reads = slices.DeleteFunc(reads, func(p string) bool { return unusable(p) || f.Read(p).Allowed() })
	return ProcessState{reads, slices.DeleteFunc(writes, unusable)}
}

// Covers reports whether a real path is part of it.
func (o ProcessState) Covers(disk config.Disk, real string) bool {
	return slices.ContainsFunc(slices.Concat(o.Reads, o.Writes), func(own string) bool { return config.Within(real, disk.Resolve(own)) })
}

// ToolDenials lists the paths that the process can reach and its file tools must not read, and those
// that they must not change. Each stands for all below it too.
func (a *Access) ToolDenials() (reads, writes []string) {
	s, f, own := a.settings, a.Files(), a.ProcessState()
	paths := slices.Concat(own.Reads, own.Writes, a.hiddenSettings(), under(s.ConfigDir, slices.Concat(tokenNames, stateNames)...))
	for _, entry := range f.entriesOf(s.ConfigDir) {
		if isData(entry) && entry.Name()[0] != '.' {
			paths = append(paths, path.Join(s.ConfigDir, entry.Name()))
		}
	}
	for _, p := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if p == s.ConfigDir || p == path.Join(s.ConfigDir, "projects") { // parts of these are the tools' own
			continue
		}
		for _, spelling := range slices.Compact([]string{p, f.disk().Resolve(p)}) {
			if !f.Read(p).Allowed() {
				reads = append(reads, spelling)
			}
			writes = append(writes, spelling)
		}
	}
	if !a.linux() { // elsewhere the guard holds these, absent or not
		return reads, writes
	}
	return reads, append(writes, under(s.ConfigDir, slices.Concat(authoredNames, grantingNames)...)...)
}

func (f *Files) entriesOf(dir string) []fs.DirEntry {
	entries, _ := f.disk().ReadDir(dir) // what cannot be listed cannot be read by its name either
	return entries
}

// isData picks the entries of the configuration folder that are a release's own caches and marks, by
// their look. Anything else that we do not know may be a script of the user's.
func isData(entry fs.DirEntry) bool {
	name := entry.Name()
	return strings.HasSuffix(name, ".lock") || entry.Type().IsRegular() &&
		(strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".jsonl") || name[0] == '.' && path.Ext(name[1:]) == "" || strings.Contains(name, ".lock."))
}

// openProcessState widens a plan from the boundary of the file tools to that of their process.
func (a *Access) openProcessState(p *plan.Plan, tags *Tags) {
	f, own := a.Files(), a.ProcessState()
	lifted := func(denial plan.Path) bool {
		real := f.disk().Resolve(denial.Path)
		return denial.Glob == "" && own.Covers(f.disk(), real) && !f.neverWritten.covers(real) && !a.isAuthored(real)
	}
	p.DenyRead, p.DenyWrite = slices.DeleteFunc(p.DenyRead, lifted), slices.DeleteFunc(p.DenyWrite, lifted)
	// A link in a writable folder would open nothing, though these cannot be changed.
	for i, opening := range p.AllowRead {
		if path.Dir(opening.Path) == a.settings.ConfigDir {
			p.AllowRead[i].Path = f.disk().Resolve(opening.Path)
		}
	}
	p.Writable = append(p.Writable, own.Writes...)
	p.AllowRead = append(p.AllowRead, tags.defaults(slices.Concat(own.Reads, own.Writes, a.hiddenSettings()), SessionState)...)
	if a.profile.Subject == ClaudeItself {
		a.guardConfiguration(p, tags)
		a.allowSaves(p, tags)
	}
}

// isAuthored reports whether a real path lies in an entry of the configuration folder that is no state.
func (a *Access) isAuthored(real string) bool {
	rest, inside := strings.CutPrefix(real, a.settings.Disk.Resolve(a.settings.ConfigDir)+"/")
	name, _, _ := strings.Cut(rest, "/")
	return inside && !slices.Contains(slices.Concat(tokenNames, stateNames, toolNames, []string{".claude.json"}), name)
}

// guardConfiguration protects what grants or runs in the configuration folder, and hides what is not this project's.
func (a *Access) guardConfiguration(p *plan.Plan, tags *Tags) {
	s, f := a.settings, a.Files()
	protected := under(s.ConfigDir, slices.Concat(authoredNames, grantingNames, closedNames)...)
	for _, entry := range f.entriesOf(s.ConfigDir) {
		if name := path.Join(s.ConfigDir, entry.Name()); !isData(entry) && a.isAuthored(path.Join(f.disk().Resolve(s.ConfigDir), entry.Name())) {
			protected = append(protected, name)
		}
	}
	// An empty folder in place of one of these would be in the way of the user's other sessions.
	for _, denial := range tags.defaults(protected, ProtectedPath) {
		denial.NoPlaceholder = true
		p.DenyWrite = append(p.DenyWrite, denial)
	}
	others := otherTranscripts(s)
	if len(others) > maxOtherProjects {
		others = under(s.ConfigDir, "projects")
	}
	files := othersFilesAtStart(s).newestFirst()
	p.DenyRead = append(p.DenyRead, tags.defaults(append(others, files[:min(len(files), maxOthersFiles)]...), ClaudeState)...)
	// Claude Code's own git makes and removes these. Its file tools are judged at each call.
	worktrees := path.Join(f.dir, ".claude/worktrees") + "/"
	p.DenyWrite = slices.DeleteFunc(p.DenyWrite, func(denial plan.Path) bool {
		return strings.HasPrefix(denial.Path, worktrees) && !tags.Origin(denial.Tag).Value.Set()
	})
}

// allowSaves lets Claude Code save as it always does: under a lock beside the file, and by renaming a draft.
func (a *Access) allowSaves(p *plan.Plan, tags *Tags) {
	s, f := a.settings, a.Files()
	beside := func(file string, suffixes ...string) (globs []plan.Path) {
		for _, name := range slices.Compact([]string{file, f.disk().Resolve(file)}) {
			for _, suffix := range suffixes {
				globs = append(globs, plan.Path{Path: f.disk().Resolve(path.Dir(name)), Glob: literalName(path.Base(name)) + suffix})
			}
		}
		return globs
	}
	globs := slices.Concat(beside(s.StatePath(), "", ".tmp.*", ".lock", ".backup*"), beside(path.Join(s.ConfigDir, "settings.json"), ".tmp.*", ".lock"))
	for _, dir := range append(a.tokenFolders(), s.ConfigDir) {
		globs = append(globs, beside(dir, ".lock")...)
	}
	if !a.linux() {
		p.MacOS.WritableGlobs, p.AllowRead = append(p.MacOS.WritableGlobs, globs...), append(p.AllowRead, globs...)
		return
	}
	p.Linux.Latent, p.Linux.WritableGlobs = []string{"/"}, globs
	// A rule such as Read(~/.*) would mask each lock and draft as it appears.
	for i, denial := range p.DenyRead {
		if dir := f.disk().Resolve(denial.Path); denial.Glob != "" && config.Within(f.disk().Resolve(s.StatePath()), dir) && !config.Within(dir, f.dir) {
			p.DenyRead[i].Except = path.Join(denial.Except, path.Base(s.StatePath())+"*")
		}
	}
	for _, dir := range a.closedStateFolders() {
		p.AllowRead = append(p.AllowRead, tags.defaults([]string{dir}, SessionState)...)
		p.DenyRead = append(p.DenyRead, tags.Paths(a.hiddenBeside(dir))...)
	}
}

func literalName(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}

// closedStateFolders gives the folders of ~/.claude.json, and of the file that it may link to, that a
// mask would cover. That leaves no room for a lock or a draft, so their entries are masked one by one.
func (a *Access) closedStateFolders() []string {
	f, file := a.Files(), a.settings.StatePath()
	return slices.DeleteFunc(slices.Compact([]string{f.disk().Resolve(path.Dir(file)), path.Dir(f.disk().Resolve(file))}), func(dir string) bool {
		return !a.linux() || dir == f.disk().Resolve(a.settings.ConfigDir) || f.Read(dir).Allowed() || f.neverRead.covers(dir)
	})
}

func (a *Access) hiddenBeside(dir string) (hidden []Entry) {
	s, f, own, split := a.settings, a.Files(), a.ProcessState(), a.closedStateFolders()
	for _, entry := range f.entriesOf(dir) {
		name := path.Join(dir, entry.Name())
		isSave := slices.ContainsFunc([]string{s.StatePath(), f.disk().Resolve(s.StatePath()), s.ConfigDir + ".lock", f.disk().Resolve(s.ConfigDir) + ".lock"},
			func(file string) bool { return strings.HasPrefix(entry.Name(), path.Base(file)) })
		if slices.Contains(split, name) { // masked entry by entry itself
			continue
		}
		if verdict := f.Read(name); !verdict.Allowed() && !isSave && entry.Type()&fs.ModeSymlink == 0 && !own.Covers(f.disk(), name) {
			hidden = append(hidden, Entry{Path: name, Origin: verdict.Origin})
		}
	}
	return hidden
}

// Newcomers lists, as the disk is now, the entries that Claude Code's process must not see although
// they came after its start, and the folders and files to watch for more. MovedTo are the entries of "projects" that its
// conversations have been in.
func (a *Access) Newcomers(movedTo []string) (hidden []Entry, folders, files []string) {
	f := a.Files()
	hidden, files = f.newLogins()
	folders = []string{f.disk().Resolve(path.Join(a.settings.ConfigDir, "projects"))}
	if others := otherTranscripts(a.settings); len(others) <= maxOtherProjects {
		for _, other := range others {
			hidden = append(hidden, Entry{Path: path.Join(folders[0], path.Base(other)), Origin: Origin{Default: ClaudeState}})
		}
	}
	for _, file := range othersNewFiles(a.settings, movedTo) {
		hidden = append(hidden, Entry{Path: file, Origin: Origin{Default: ClaudeState}})
	}
	folders = append(folders, conversationFolders(a.settings)...)
	for _, dir := range a.closedStateFolders() {
		hidden, folders = append(hidden, a.hiddenBeside(dir)...), append(folders, dir)
	}
	return hidden, folders, files
}

// SessionPlan is Plan with what a process of "sandline claude" needs for its own state.
func (a *Access) SessionPlan(tags *Tags) plan.Plan {
	p := a.Plan(tags)
	if a.profile.Subject == ClaudeItself || a.profile.Provider {
		a.openProcessState(&p, tags)
	}
	a.openLogs(&p, tags)
	return p
}

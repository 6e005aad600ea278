package grant

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/platform/plan"
	"sandline/policy/internal/config"
)

// A hook that cannot start, or dies at its first log line, stops guarding. So it may read its own
// code, and write names like these in a few folders. Nothing runs or imports such a file.
var (
	logFiles = []string{
		"*.log", "*.log.[0-9]*", "*.jsonl", "*.ndjson", "*.json", "*.csv", "*.tsv", "*.txt", "*.out", "*.state",
		"*.count", "*.lock", "*.pid", "*.flag", "*.db", "*.db-*", "*.sqlite*", "*.tmp",
	}
	logFolders = []string{"logs", "log", "state", ".state", ".cache"}
	// manifestNames look like data, but tell a tool what to run.
	manifestNames = []string{
		"package.json", "package-lock.json", "deno.json", "tsconfig.json", "jsconfig.json", "hooks.json", "plugin.json",
		"requirements.txt",
	}
)

// readableCode lists the program's scripts and their folders, which may hold their imports. It leaves
// out what a repository or a command could have chosen, and credentials.
func (f *Files) readableCode() (paths []string) {
	for _, dir := range f.codeFolders() {
		if dir != f.disk().Resolve(f.access.settings.ConfigDir) {
			paths = append(paths, dir)
		}
	}
	for _, script := range f.access.profile.Code {
		if f.isOwnCode(script) {
			paths = append(paths, script)
		}
	}
	return paths
}

func (f *Files) isOwnCode(script string) bool {
	real, claudeDir := f.disk().Resolve(script), path.Join(f.dir, ".claude")
	direct := path.Join(f.disk().Resolve(path.Dir(script)), path.Base(script))
	switch {
	case f.sealed.covers(real) || f.shielded.narrowest(real).Default != "" && f.shielded.covers(real):
		return false
	case config.Within(direct, claudeDir):
		return config.Within(real, claudeDir)
	}
	return !f.writable.covers(direct) && !f.writable.covers(real) && !config.Within(script, f.access.settings.Dir)
}

// codeFolders gives the real folders of the program's own scripts, less those that hold much else.
func (f *Files) codeFolders() (dirs []string) {
	home := f.disk().Resolve(f.access.settings.Home)
	for _, script := range f.access.profile.Code {
		dir := path.Dir(f.disk().Resolve(script))
		if f.isOwnCode(script) && !config.Within(home, dir) && !config.Within(f.dir, dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// openLogs lets a hook keep logs and state beside its code, and in the folders of Profile.Logs.
func (a *Access) openLogs(p *plan.Plan, tags *Tags) {
	f, configDir := a.Files(), a.settings.Disk.Resolve(a.settings.ConfigDir)
	if len(a.profile.Logs) == 0 || p.Linux.NestedUserNamespaces || p.Linux.HostProc { // those two turn the guard off
		return
	}
	for _, given := range slices.Concat(a.profile.Logs, f.codeFolders()) {
		dir := f.disk().Resolve(given)
		closed := f.writeDenied.covers(dir) || dir != configDir && !f.Read(dir).Allowed() || dir == configDir && config.Within(dir, f.dir)
		if closed || f.Write(path.Join(dir, "a.log")).Allowed() || !f.disk().IsDir(dir) || slices.Contains(p.Linux.Latent, dir) {
			continue
		}
		p.Linux.Latent = append(p.Linux.Latent, dir)
		p.Nested.Unprotected = append(slices.Clip(p.Nested.Unprotected), dir) // being latent, it takes only the names below
		for _, glob := range f.logNames(dir) {
			p.Linux.WritableGlobs = append(p.Linux.WritableGlobs, plan.Path{Path: dir, Glob: glob})
		}
		if dir == configDir {
			a.showConfiguration(p, tags)
		} else if dir != "/tmp" {
			p.DenyWrite = append(p.DenyWrite, tags.defaults(append(f.codeIn(dir), under(dir, manifestNames...)...), ProtectedPath)...)
		}
	}
	p.DenyWrite = slices.DeleteFunc(p.DenyWrite, func(denial plan.Path) bool {
		return denial.Glob == "" && slices.Contains(p.Linux.Latent, f.disk().Resolve(denial.Path)) // the guard refuses all but the logs there
	})
}

// logNames leaves out a folder that would be imported in place of a script of the same name.
func (f *Files) logNames(dir string) []string {
	if dir == "/tmp" { // it is everyone's, and too large to look through
		return append(slices.Clone(logFiles), "*hook*", "*statusline*")
	}
	names := slices.Clone(logFiles)
	for _, folder := range logFolders {
		if !slices.ContainsFunc(f.entriesOf(dir), func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), folder+".") }) {
			names = append(names, folder)
			continue
		}
		for _, file := range logFiles {
			names = append(names, folder+"/"+file)
		}
	}
	return names
}

func isLog(name string) bool {
	return slices.ContainsFunc(slices.Concat(logFiles, logFolders), func(glob string) bool { return matchName(glob, name) })
}

// codeIn lists what a folder holds besides logs, so that its modes cannot be changed either.
func (f *Files) codeIn(dir string) (code []string) {
	for _, entry := range f.entriesOf(dir) {
		if !isLog(entry.Name()) {
			code = append(code, path.Join(dir, entry.Name()))
		}
	}
	return code
}

func (f *Files) siblingsOf(file string) (siblings []string) {
	for _, entry := range f.entriesOf(path.Dir(file)) {
		if entry.Name() != path.Base(file) {
			siblings = append(siblings, path.Join(path.Dir(file), entry.Name()))
		}
	}
	return siblings
}

// showConfiguration swaps the mask over the whole configuration folder for one over each private entry.
func (a *Access) showConfiguration(p *plan.Plan, tags *Tags) {
	s, f := a.settings, a.Files()
	isOpened := func(denial plan.Path) bool {
		return denial.Glob == "" && (denial.Path == s.ConfigDir || path.Dir(denial.Path) == s.ConfigDir && isLog(path.Base(denial.Path)) &&
			!slices.Contains(slices.Concat(privateNames(), tokenNames), path.Base(denial.Path)) && !tags.Origin(denial.Tag).Value.Set())
	}
	p.DenyRead, p.DenyWrite = slices.DeleteFunc(p.DenyRead, isOpened), slices.DeleteFunc(p.DenyWrite, isOpened)
	p.AllowRead = append(p.AllowRead, tags.defaults([]string{s.ConfigDir}, SessionState)...)
	for _, entry := range f.entriesOf(s.ConfigDir) {
		name := path.Join(s.ConfigDir, entry.Name())
		isOwn := isLog(entry.Name()) && !strings.HasPrefix(entry.Name(), ".c") && !strings.HasPrefix(entry.Name(), ".device")
		if !isOwn && !f.Read(name).Allowed() {
			p.DenyRead = append(p.DenyRead, tags.defaults([]string{name}, ClaudeState)...)
		}
	}
	protected := slices.Concat(manifestNames, tokenNames, grantingNames, authoredNames, privateNames(), []string{".claude.json", ".claude.json.lock"})
	protected = append(protected, ".oauth_refresh.lock", ".storage-write.lock")
	if i := slices.IndexFunc(a.profile.Logs, func(dir string) bool { return IsPluginData(s, dir) }); i >= 0 {
		protected = slices.DeleteFunc(protected, func(name string) bool { return name == "plugins" })
		p.DenyWrite = append(p.DenyWrite, tags.defaults(slices.Concat(f.siblingsOf(a.profile.Logs[i]), f.siblingsOf(path.Dir(a.profile.Logs[i]))), ProtectedPath)...)
	}
	p.DenyWrite = append(p.DenyWrite, tags.defaults(slices.DeleteFunc(under(s.ConfigDir, protected...), func(name string) bool {
		return slices.ContainsFunc(a.profile.Writes, func(own string) bool { return config.Within(own, name) }) // it is hidden, but for that file
	}), ProtectedPath)...)
	p.DenyWrite = append(p.DenyWrite, tags.Paths([]Entry{{Path: s.ConfigDir, Glob: ".credentials.json*", Origin: Origin{Default: CredentialStore}}})...)
	p.Linux.Frozen = append(p.Linux.Frozen, f.disk().Resolve(s.ConfigDir)) // the token is replaced at each refresh
}

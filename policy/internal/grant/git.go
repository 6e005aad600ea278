package grant

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/gitconfig"
	"sandline/policy/message"
)

var (
	// worktreeFiles tell git where a linked worktree's configuration is.
	worktreeFiles = []string{"commondir", "gitdir", "config.worktree"}
	hookNames     = []string{
		"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg",
		"commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "pre-receive", "update",
		"proc-receive", "post-receive", "post-update", "reference-transaction", "push-to-checkout", "pre-auto-gc",
		"post-rewrite", "sendemail-validate", "post-index-change", "p4-changelist", "p4-prepare-changelist",
		"p4-post-changelist", "p4-pre-submit",
	}
)

// repository is the one around the start folder. If there is none, it is the one that `git init`
// would make there, which a Linux sandbox can protect before it exists.
func (f *Files) repository() config.Repository {
	s := f.access.settings
	if s.Repository.Root != "" || s.OS == "macos" || !f.access.enforced() {
		return s.Repository
	}
	gitDir := path.Join(s.Dir, ".git")
	return config.Repository{Root: s.Dir, MainRoot: s.Dir, GitDir: gitDir, CommonDir: gitDir}
}

func (f *Files) protectGit() {
	a, repo := f.access, f.repository()
	if repo.Root != a.settings.Dir && a.enforced() && !a.loosening(a.effective.Sandbox.NewRepositories).Set() {
		f.putDefaults(under(a.settings.Dir, ".git"), NewRepository, f.protected)
	}
	if repo.Root == "" {
		return
	}
	f.protectNames(repo.CommonDir, "hooks", "config", "remotes", "branches", "glab-cli")
	f.protectBare(repo.CommonDir, "commondir", "config.lock", "config.worktree", "objects/info/alternates")
	if repo.GitDir != path.Join(repo.Root, ".git") {
		f.protectNames(repo.Root, ".git")
	}
	if repo.GitDir != repo.CommonDir {
		f.protectBare(repo.GitDir, worktreeFiles...)
	} else if !a.enforced() {
		f.protectNames(repo.CommonDir, "worktrees")
	}
	worktrees := path.Join(repo.CommonDir, "worktrees")
	entries, _ := f.disk().ReadDir(worktrees)
	for _, entry := range entries {
		if other := path.Join(worktrees, entry.Name()); other != repo.GitDir && !f.worksIn(other) {
			f.putDefaults([]string{other}, ProtectedPath, f.protected)
		}
	}
	if a.enforced() {
		survey := gitconfig.Of(a.settings)
		f.protectSurveyed(survey, func(string) *Files { return f })
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, file := range survey.Unread {
			a.notes = append(a.notes, message.New("git.unread", message.Text("file", file)))
		}
	}
}

// worksIn reports whether a linked worktree lies in the working directory, as those of Claude Code
// do. Its files can be changed anyway, so a command may also commit them.
func (f *Files) worksIn(gitDir string) bool {
	return f.access.enforced() && slices.ContainsFunc(gitconfig.Of(f.access.settings).Worktrees, func(w gitconfig.Checkout) bool {
		return w.GitDir == gitDir && w.Root != "" && config.Within(f.disk().Resolve(w.Root), f.dir)
	})
}

// protectSurveyed protects what Claude Code's sandbox leaves open: submodules, the files that lead
// git to a checkout's git folder, and what git's configuration names. filesFor says where to put
// the entries that come with one git folder.
func (f *Files) protectSurveyed(survey *gitconfig.Survey, filesFor func(gitDir string) *Files) {
	for _, module := range survey.Submodules {
		filesFor(module.GitDir).protectNames(module.GitDir, "hooks", "config")
		filesFor(module.GitDir).protectBare(module.GitDir, "commondir", "config.lock", "config.worktree")
	}
	for _, worktree := range survey.Worktrees {
		if worktree.Root != "" {
			filesFor(worktree.GitDir).protectBare(worktree.GitDir, worktreeFiles...)
		}
		if worktree.Root != "" && f.disk().IsDir(worktree.Root) && f.writable.covers(f.disk().Resolve(worktree.Root)) {
			filesFor(worktree.GitDir).protectNames(worktree.Root, append(projectNames(), ".sandline.json")...)
		}
	}
	for _, checkout := range slices.Concat(survey.Submodules, survey.Worktrees) {
		if checkout.Root == "" {
			continue
		}
		if info, err := f.disk().Stat(path.Join(checkout.Root, ".git")); err == nil && !info.IsDir() {
			filesFor(checkout.GitDir).protectBare(checkout.Root, ".git")
		}
	}
	for _, target := range survey.Targets {
		into, real := filesFor(target.Checkout), f.disk().Resolve(target.Path)
		if !config.Within(f.dir, real) && !config.Within(f.disk().Resolve(f.repository().GitDir), real) {
			into.put(Entry{Path: target.Path, NoPlaceholder: !target.Hooks, Origin: Origin{Default: GitTarget}}, into.protected)
		} else if target.Hooks { // the folder cannot be protected whole, since the project lies in it
			into.protectBare(target.Path, hookNames...)
		}
	}
}

// GitNow looks at git's folders and configuration afresh. It gives the further write denials that
// follow from them, by the real path of their git folder, and the survey that they rest on.
func (f *Files) GitNow() (map[string][]Entry, *gitconfig.Survey) {
	if f.Unlimited.Set() {
		return nil, &gitconfig.Survey{}
	}
	survey, byGitDir := gitconfig.Read(f.access.settings, f.repository()), map[string]*Files{}
	f.protectSurveyed(survey, func(gitDir string) *Files {
		if byGitDir[gitDir] == nil {
			byGitDir[gitDir] = &Files{access: f.access, dir: f.dir, writable: f.writable, protected: f.access.newSet()}
		}
		return byGitDir[gitDir]
	})
	denied := map[string][]Entry{}
	for gitDir, files := range byGitDir {
		denied[f.disk().Resolve(gitDir)] = slices.DeleteFunc(files.ProtectedInReach(), func(e Entry) bool { return f.protected.covers(e.Path) })
	}
	for index, folder := range survey.Folders {
		survey.Folders[index] = f.disk().Resolve(folder)
	}
	// Git writes a checkout's link after its own record of it, so the link may not be there yet.
	for _, checkout := range slices.Concat(survey.Submodules, survey.Worktrees) {
		if checkout.Root != "" && f.writable.covers(f.disk().Resolve(checkout.Root)) {
			survey.Files = append(survey.Files, path.Join(checkout.Root, ".git"))
		}
	}
	for _, file := range survey.Files {
		if real := f.disk().Resolve(file); real != file {
			survey.Files = append(survey.Files, real)
		}
	}
	return denied, survey
}

// protectAgainstBareRepository keeps the working directory from passing for a git folder, whose
// config and hooks the next git command outside the sandbox would obey.
func (f *Files) protectAgainstBareRepository() {
	dir, disk := f.access.settings.Dir, f.disk()
	f.protectBare(dir, "HEAD")
	for _, name := range []string{"objects", "refs", "config"} {
		if info, err := disk.Stat(path.Join(dir, name)); err == nil && (name != "config" || !info.IsDir()) {
			f.protectNames(dir, name)
		}
	}
	if disk.Exists(path.Join(dir, "HEAD")) {
		f.protectNames(dir, "hooks")
	}
}

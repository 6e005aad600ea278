package config

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/schema"
)

// Repository is the git checkout around the start folder. Its fields are empty outside git.
type Repository struct {
	// Root is the top of this checkout.
	Root string
	// MainRoot is the top of the main checkout, which differs from Root in a linked worktree.
	MainRoot string
	// GitDir is this checkout's own git folder, and CommonDir the one all worktrees share.
	GitDir, CommonDir string
}

func findRepository(disk Disk, start string) Repository {
	for dir := range Upward(start) {
		dotGit := path.Join(dir, ".git")
		info, err := disk.Stat(dotGit)
		if err != nil {
			continue
		}
		repo := Repository{Root: dir, MainRoot: dir, GitDir: dotGit, CommonDir: dotGit}
		if !info.IsDir() {
			repo.followGitFile(disk)
		}
		return repo
	}
	return Repository{}
}

func (r *Repository) followGitFile(disk Disk) {
	text, _ := disk.ReadFile(r.GitDir)
	target, found := strings.CutPrefix(strings.TrimSpace(text), "gitdir: ")
	if !found {
		return
	}
	r.GitDir = Abs(r.Root, target)
	r.CommonDir = r.GitDir
	// A .git file can name any folder, so a worktree counts only if that folder points back.
	back, _ := disk.ReadFile(path.Join(r.GitDir, "gitdir"))
	common, err := disk.ReadFile(path.Join(r.GitDir, "commondir"))
	if err != nil || disk.Resolve(Abs(r.GitDir, strings.TrimSpace(back))) != disk.Resolve(path.Join(r.Root, ".git")) {
		return
	}
	if shared := Abs(r.GitDir, strings.TrimSpace(common)); path.Dir(r.GitDir) == path.Join(shared, "worktrees") {
		r.CommonDir = shared
		if path.Base(shared) == ".git" {
			r.MainRoot = path.Dir(shared)
		}
	}
}

// readFiles reads every place that settings can be, highest precedence first.
func (s *Settings) readFiles() {
	if s.LooseFile != "" {
		s.add(s.LooseFile, s.LooseKind, s.LooseScope)
		return
	}
	if !s.RepoOnly {
		s.readManaged()
		s.followConfigDir(s.Files)
	}
	const localName = ".claude/settings.local.json"
	if root := s.Repository.MainRoot; root != "" && root != s.Home && s.OS != "windows" {
		s.add(path.Join(root, localName), SettingsFile, Local)
	}
	s.add(path.Join(s.Dir, localName), SettingsFile, Local)
	userFile := path.Join(s.ConfigDir, "settings.json")
	if projectFile := path.Join(s.Dir, ".claude/settings.json"); projectFile != userFile {
		s.add(projectFile, SettingsFile, Project)
	}
	if !s.RepoOnly {
		s.readUser(userFile)
	}
	for dir := range Upward(s.Dir) {
		s.add(path.Join(dir, ".mcp.json"), MCPFile, Project)
		if s.RepoOnly && (dir == s.Repository.Root || s.Repository.Root == "") {
			break
		}
	}
	s.add(s.ownFilePath(), OwnFile, Project)
}

// DropInDir is the folder whose files extend the managed settings.
func (s *Settings) DropInDir() string { return path.Join(s.ManagedDir, "managed-settings.d") }

func (s *Settings) readManaged() {
	entries, _ := s.Disk.ReadDir(s.DropInDir())
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") && !entry.IsDir() {
			s.add(path.Join(s.DropInDir(), name), SettingsFile, Managed)
		}
	}
	s.add(path.Join(s.ManagedDir, "managed-settings.json"), SettingsFile, Managed)
	s.add(path.Join(s.ManagedDir, "managed-mcp.json"), MCPFile, Managed)

	// A policy that consists of nothing but an unreadable guard is not passed over.
	files := s.InForce(SettingsFile)
	if slices.ContainsFunc(files, func(f *File) bool { return f.Schema.HoldsAnything() }) {
		return
	}
	for _, f := range files {
		if fault := f.Schema.LostGuard(); fault != nil {
			fault.Loss, f.Status = schema.StopsStartup, Fatal
		}
	}
}

func (s *Settings) readUser(file string) {
	if s.File(file) != nil {
		return
	}
	first := s.read(file, SettingsFile, User)
	if s.ConfigDir == s.startConfigDir && s.followConfigDir([]*File{first}) {
		first.superseded = true
		s.add(path.Join(s.ConfigDir, "settings.json"), SettingsFile, User)
	}
	s.Files = append(s.Files, first)
}

// followConfigDir moves the user's folder to where the "env" of one of the files says it is.
func (s *Settings) followConfigDir(files []*File) (moved bool) {
	for _, f := range files {
		if dir := f.Kept("env.CLAUDE_CONFIG_DIR").Text(); dir != "" && f.Kind == SettingsFile && f.Status == Loaded {
			s.ConfigDir = Abs(s.Dir, dir)
			break
		}
	}
	return s.ConfigDir != s.startConfigDir
}

func (s *Settings) ownFilePath() string { return path.Join(s.Dir, ".sandline.json") }

func (s *Settings) add(path string, kind Kind, scope Scope) {
	if s.File(path) == nil {
		s.Files = append(s.Files, s.read(path, kind, scope))
	}
}

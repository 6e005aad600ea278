package config

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/gitindex"
)

// Claude Code reads a project's files from the start folder alone. sandline's own sandbox also takes
// denials from the files around it, so that no choice of folder loses a protection.

const ownName = ".sandline.json"

// SandboxSources lists every file that sandline's own sandbox is made from, absent ones too.
func (s *Settings) SandboxSources() []*File {
	return distinct(slices.Concat(s.Files, s.NeverFiles(), s.InheritedSettings(), s.OuterSettings()))
}

func distinct(files []*File) []*File {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(f *File) bool {
		repeated := seen[f.Path] && !f.Embedded
		seen[f.Path] = true
		return repeated
	})
}

// InheritedSettings lists the settings files of the folders above the start folder, up to the top of
// the checkout.
func (s *Settings) InheritedSettings() []*File {
	var files []*File
	for dir := range Upward(path.Dir(s.Dir)) {
		if s.LooseFile != "" || !Within(dir, s.Top()) || dir == s.Home || dir == s.Dir {
			break
		}
		files = append(files, s.settingsIn(dir)...)
	}
	return files
}

// OuterSettings lists the settings files of a linked worktree's main checkout, and of the projects
// around this one, such as a submodule's superproject or a folder that holds several repositories.
func (s *Settings) OuterSettings() []*File {
	if s.LooseFile != "" {
		return nil
	}
	var files []*File
	if repo := s.Repository; repo.MainRoot != repo.Root && repo.MainRoot != s.Home {
		files = s.settingsIn(repo.MainRoot)
	}
	for dir := range Upward(path.Dir(s.Top())) {
		if dir != s.Top() && !Within(s.Disk.Resolve(s.Home), s.Disk.Resolve(dir)) && s.Disk.IsDir(path.Join(dir, ".claude")) {
			files = append(files, s.settingsIn(dir)...)
		}
	}
	return distinct(files)
}

func (s *Settings) settingsIn(dir string) (files []*File) {
	if s.loads(Local) {
		files = append(files, s.read(path.Join(dir, ".claude/settings.local.json"), SettingsFile, Local))
	}
	if s.loads(Project) {
		files = append(files, s.read(path.Join(dir, ".claude/settings.json"), SettingsFile, Project))
	}
	return files
}

// NeverFiles lists the files whose "never" entries hold here: the user's, and each .sandline.json
// above the start folder, elsewhere in its checkout, or at the same place in the main checkout.
func (s *Settings) NeverFiles() []*File {
	type neverFiles []*File
	return Derive(s.Session(), func(s *Settings) neverFiles {
		files := slices.DeleteFunc(slices.Clone(s.Files), func(f *File) bool { return f.Kind != OwnFile })
		if s.NoOwnFile || s.LooseFile != "" {
			return files
		}
		files = slices.Concat(files, s.OwnFilesAbove(s.Dir), s.ownFilesBelow())
		if repo := s.Repository; repo.MainRoot != repo.Root {
			files = append(files, s.OwnFilesAbove(path.Join(repo.MainRoot, s.Dir[len(repo.Root):]))...)
		}
		return distinct(files)
	})
}

// OwnFilesAbove lists the .sandline.json of a folder and of each folder above it. Absent ones are
// listed only inside the checkout, since whatever is listed gets watched.
func (s *Settings) OwnFilesAbove(start string) []*File {
	var files []*File
	for dir := range Upward(start) {
		if f := s.read(path.Join(dir, ownName), OwnFile, Project); f.Status != Absent || Within(s.Dir, dir) && Within(dir, s.Top()) {
			files = append(files, f)
		}
	}
	return files
}

// ownFilesBelow finds those that git tracks, and any in the folders directly under the top.
func (s *Settings) ownFilesBelow() []*File {
	var names []string
	entries, _ := s.Disk.ReadDir(s.Top())
	for _, entry := range entries {
		if entry.IsDir() && entry.Name()[0] != '.' {
			names = append(names, entry.Name()+"/"+ownName)
		}
	}
	if s.mayTrack("/" + ownName) {
		for name := range s.Tracked() {
			if strings.HasSuffix(name, "/"+ownName) {
				names = append(names, name)
			}
		}
	}
	var files []*File
	for _, name := range names {
		if file := path.Join(s.Top(), name); s.Disk.Exists(file) {
			files = append(files, s.read(file, OwnFile, Project))
		}
	}
	return files
}

func (s *Settings) mayTrack(suffix string) bool {
	if s.Repository.Root == "" {
		return false
	}
	index, err := s.Disk.Open(path.Join(s.Repository.GitDir, "index"))
	if err != nil {
		return false
	}
	defer index.Close()
	return gitindex.MayHoldSuffix(index, suffix)
}

// Checkouts lists the top folders of the repository's main checkout and of its worktrees.
func (s *Settings) Checkouts() []string {
	type checkouts []string
	return Derive(s.Session(), func(s *Settings) checkouts {
		repo := s.Repository
		if repo.Root == "" {
			return nil
		}
		tops, records := []string{repo.Root, repo.MainRoot}, path.Join(repo.CommonDir, "worktrees")
		entries, _ := s.Disk.ReadDir(records)
		for _, entry := range entries {
			record := path.Join(records, entry.Name())
			if dotGit, err := s.Disk.ReadFile(path.Join(record, "gitdir")); err == nil {
				tops = append(tops, path.Dir(Abs(record, strings.TrimSpace(dotGit))))
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(tops)))
	})
}

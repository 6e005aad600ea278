package config

import (
	"cmp"
	"path"
	"strings"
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
		} else if dir != path.Dir(dir) && !disk.Exists(path.Join(dotGit, "HEAD")) {
			// Git looks further up too. A sandbox without the guard keeps an empty .git in its start folder.
			return cmp.Or(findRepository(disk, path.Dir(dir)), repo)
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

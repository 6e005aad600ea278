package boundary

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/policy/folders"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
)

// A Project says what the checkpoints of the start folder cover. Its methods take paths whose
// folders are real, and follow no link, since a restore does not either.
type Project struct {
	// Dir is a real path, as are those of Repository.
	Dir        string
	Repository config.Repository
	// SharesGit is set if commands can write to Repository.CommonDir.
	SharesGit bool

	added    []string
	settings *config.Settings
	files    *grant.Files
	// committed holds the folders with a tool's name in which git tracks files.
	committed func() map[string]bool
}

// AddedDirs lists the real paths of the further working directories that the program can write.
func (b *Sandbox) AddedDirs() (dirs []string) {
	s := b.settings.config
	named := b.access.AdditionalDirectories()
	for _, root := range b.access.Files().Writable() {
		real := s.Disk.Resolve(root.Path)
		isNamed := slices.ContainsFunc(named, func(e grant.Entry) bool { return s.Disk.Resolve(e.Path) == real })
		if (isNamed || root.Default == grant.AddedDirectory) && !config.Within(real, s.Disk.Resolve(s.Dir)) && s.Disk.IsDir(real) {
			dirs = append(dirs, real)
		}
	}
	return dirs
}

// IsEveryones reports whether a real folder is or holds one that all of the user's programs change.
// A restore there would undo their work.
func (b *Sandbox) IsEveryones(dir string) bool {
	s := b.settings.config
	return config.Within(s.Disk.Resolve(s.Home), dir) || grant.IsSharedTemp(dir) && dir != s.Disk.Resolve(s.Dir)
}

// Project describes the start folder, as ordinary commands see it if they have these further working directories.
func (b *Sandbox) Project(added []string) *Project {
	s := b.settings.config
	p := &Project{Dir: s.Disk.Resolve(s.Dir), added: added, settings: s, files: b.access.Files()}
	if len(added) > 0 {
		p.files = grant.For(s, grant.Profile{Subject: grant.Command, AddDirs: added, Trusted: b.Trusted()}).Files()
	}
	if r := s.Repository; r.Root != "" {
		p.Repository = config.Repository{Root: s.Disk.Resolve(r.Root), GitDir: s.Disk.Resolve(r.GitDir), CommonDir: s.Disk.Resolve(r.CommonDir)}
		p.SharesGit = !p.Protects(p.Repository.CommonDir + "/refs/heads")
	}
	p.committed = sync.OnceValue(func() map[string]bool {
		committed := map[string]bool{}
		for name := range s.Tracked() {
			for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
				if folders.KindOf(path.Base(dir)) != folders.Own {
					committed[path.Join(p.Repository.Root, dir)] = true
				}
			}
		}
		return committed
	})
	return p
}

// Hides reports whether commands can read neither the path nor anything below it.
func (p *Project) Hides(name string) bool {
	opensBelow := func(e grant.Entry) bool { return e.Path != name && config.Within(e.Path, name) }
	return !p.files.ReadAt(name, name).Allowed() &&
		!slices.ContainsFunc(p.files.Reopened(), opensBelow) && !slices.ContainsFunc(p.files.Writable(), opensBelow)
}

// Protects reports whether commands cannot write to the path.
func (p *Project) Protects(name string) bool {
	// A worktree's index and HEAD are open to the commands that work in it. The files that lead
	// git to its configuration are not.
	if rest, found := strings.CutPrefix(name, p.Repository.CommonDir+"/worktrees/"); found {
		if _, file, _ := strings.Cut(rest, "/"); !slices.Contains([]string{"", "commondir", "gitdir", "config.worktree"}, file) && !strings.HasPrefix(file, "modules") {
			name = p.Repository.CommonDir + "/index"
		}
	}
	return !p.files.WriteAt(name, name).Allowed()
}

// Rebuilds reports whether a tool can make a folder again. A common word such as "build" needs a
// sign of the tool, and a folder that is committed is the project's own.
func (p *Project) Rebuilds(dir string) bool {
	name := path.Base(dir)
	holds := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return p.settings.Disk.Exists(path.Join(dir, name)) })
	}
	switch folders.KindOf(name) {
	case folders.Installed:
		return !p.committed()[dir]
	case folders.Built:
		return (name[0] == '.' || holds("CACHEDIR.TAG", "CMakeCache.txt") || name == "target" && holds("../Cargo.toml", "../pom.xml") ||
			name == "build" && holds("../build.gradle", "../build.gradle.kts")) && !p.committed()[dir]
	}
	return false
}

// Rules is a text that changes when the answers of Hides may.
func (p *Project) Rules() string {
	var rules []string
	for i, list := range [][]grant.Entry{p.files.Hidden(), p.files.Reopened()} {
		for _, e := range list {
			real := p.settings.Disk.Resolve(e.Path)
			if overlaps := func(dir string) bool { return config.Within(real, dir) || config.Within(dir, real) }; overlaps(p.Dir) || slices.ContainsFunc(p.added, overlaps) {
				rules = append(rules, fmt.Sprint(i, real, "/", e.Glob))
			}
		}
	}
	slices.Sort(rules)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(rules, "\x00"))))
}

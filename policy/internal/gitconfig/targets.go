package gitconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// Target is a folder of hooks, or a further configuration file, that git's configuration names.
// Whoever can write it runs code in the user's next git command.
type Target struct {
	// Path is absolute, and need not exist.
	Path string
	// Hooks is set for core.hooksPath. Otherwise the key is include.path or includeIf.*.path.
	Hooks bool
	// File holds the setting.
	File string
	Setting
	// Checkout is the git folder of the first checkout that it applies to.
	Checkout string
}

// Survey is what git relies on around the start folder.
type Survey struct {
	// Worktrees are the repository's linked worktrees, and Submodules its submodules at any depth.
	Worktrees, Submodules []Checkout
	Targets               []Target
	// Files are the configuration files that git looks for, whether or not they exist.
	Files []string
	// Folders are those in which a new worktree or submodule would show.
	Folders []string
	// Unread are the files that exist, but could not be read or are past a limit.
	Unread []string
}

// Checkout is a git folder and the top of its files, which is empty if not known.
type Checkout struct{ GitDir, Root string }

const (
	maxIncludeDepth = 10 // as in git
	maxFiles        = 4096
)

// Of is the survey of the disk as these settings first saw it.
func Of(s *config.Settings) *Survey {
	return config.Derive(s, func(s *config.Settings) *Survey { return Read(s, s.Repository) })
}

// Read surveys the disk as it is now. Every includeIf counts, since a command can switch branches.
// So does a value that a later one overrides.
func Read(s *config.Settings, repo config.Repository) *Survey {
	r := &reader{Survey: &Survey{}, settings: s, parsed: map[string][]Setting{}, named: map[string]bool{}}
	if repo.Root == "" {
		return r.Survey
	}
	r.checkout(Checkout{repo.GitDir, repo.Root}, repo.CommonDir)
	if repo.GitDir != repo.CommonDir && repo.MainRoot != repo.Root {
		r.checkout(Checkout{repo.CommonDir, repo.MainRoot}, repo.CommonDir)
	}
	for _, gitDir := range r.subfolders(path.Join(repo.CommonDir, "worktrees")) {
		if gitDir == repo.GitDir {
			continue
		}
		worktree, pointer := Checkout{GitDir: gitDir}, path.Join(gitDir, "gitdir")
		if text, _ := s.Disk.ReadFile(pointer); strings.TrimSpace(text) != "" {
			worktree.Root = path.Dir(config.Abs(gitDir, strings.TrimSpace(text)))
		} else {
			r.Files = append(r.Files, pointer)
		}
		r.Worktrees = append(r.Worktrees, worktree)
		r.checkout(worktree, repo.CommonDir)
	}
	return r.Survey
}

type reader struct {
	*Survey
	settings *config.Settings
	parsed   map[string][]Setting
	named    map[string]bool // the paths in Targets
}

// checkout reads the files that apply to one checkout, and goes on to its submodules.
func (r *reader) checkout(c Checkout, commonDir string) {
	visited := map[string]bool{}
	for _, file := range append(r.userFiles(), path.Join(commonDir, "config"), path.Join(c.GitDir, "config.worktree")) {
		r.file(file, c, visited, 0)
	}
	r.submodulesIn(path.Join(c.GitDir, "modules"))
}

// submodulesIn searches a folder at any depth, since a submodule's name may hold slashes.
func (r *reader) submodulesIn(dir string) {
	for _, gitDir := range r.subfolders(dir) {
		if !r.isFile(path.Join(gitDir, "config")) && !r.isFile(path.Join(gitDir, "HEAD")) { // a command can remove HEAD
			r.submodulesIn(gitDir)
			continue
		}
		module := Checkout{GitDir: gitDir}
		for _, setting := range r.parse(path.Join(gitDir, "config")) {
			if setting.Key == "core.worktree" {
				module.Root = config.Abs(gitDir, setting.Value)
			}
		}
		r.Submodules = append(r.Submodules, module)
		r.checkout(module, gitDir)
	}
}

func (r *reader) isFile(p string) bool {
	info, err := r.settings.Disk.Stat(p)
	return err == nil && !info.IsDir()
}

func (r *reader) subfolders(dir string) (folders []string) {
	r.Folders = append(r.Folders, dir)
	entries, _ := r.settings.Disk.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, path.Join(dir, entry.Name()))
		}
	}
	return folders
}

func (r *reader) userFiles() []string {
	s := r.settings
	if s.RepoOnly {
		return nil
	}
	variable := func(name string) string {
		value, _ := s.Getenv(name)
		return value
	}
	files := []string{
		"/etc/gitconfig", variable("GIT_CONFIG_SYSTEM"), variable("GIT_CONFIG_GLOBAL"), path.Join(s.Home, ".gitconfig"),
		path.Join(cmp.Or(variable("XDG_CONFIG_HOME"), path.Join(s.Home, ".config")), "git/config"),
	}
	return slices.DeleteFunc(files, func(file string) bool { return !config.IsAbs(file) || isDevice(file) })
}

// isDevice finds /dev/null, which is how people turn hooks or a file off.
func isDevice(p string) bool { return p == "/dev/null" }

func (r *reader) file(file string, c Checkout, visited map[string]bool, depth int) {
	if visited[file] || depth > maxIncludeDepth {
		return
	}
	visited[file] = true
	for _, setting := range r.parse(file) {
		hooks := setting.Key == "core.hookspath"
		base := path.Dir(file)
		if hooks {
			base = c.Root // where git runs them
		} else if !isInclude(setting.Key) {
			continue
		}
		target := r.locate(base, setting.Value)
		if target == "" {
			continue
		}
		if !r.named[target] {
			r.named[target] = true
			r.Targets = append(r.Targets, Target{target, hooks, file, setting, c.GitDir})
		}
		if !hooks {
			r.file(target, c, visited, depth+1)
		}
	}
}

func isInclude(key string) bool {
	return key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path")
}

// locate gives the path that a value means, or "" if it is none that a command here could write.
func (r *reader) locate(base, value string) string {
	value = strings.TrimPrefix(value, ":(optional)")
	switch {
	case value == "~" || strings.HasPrefix(value, "~/"):
		return path.Join(r.settings.Home, value[1:])
	case value == "" || isDevice(value) || strings.HasPrefix(value, "%(prefix)/"):
		return ""
	case value[0] == '~': // another user's home is taken to lie beside this one
		return path.Join(path.Dir(r.settings.Home), value[1:])
	case config.IsAbs(value):
		return path.Clean(value)
	case base == "":
		return ""
	case strings.HasPrefix(value, ".."):
		base = r.settings.Disk.Resolve(base) // ".." leaves the folder that a link leads to
	}
	return path.Join(base, value)
}

func (r *reader) parse(file string) []Setting {
	if settings, known := r.parsed[file]; known {
		return settings
	}
	r.parsed[file] = nil
	if len(r.Files) >= maxFiles {
		r.Unread = append(r.Unread, file)
		return nil
	}
	r.Files = append(r.Files, file)
	text, err := r.settings.Disk.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && r.settings.Disk.Exists(file) {
		r.Unread = append(r.Unread, file)
	}
	r.parsed[file] = Parse(text)
	return r.parsed[file]
}

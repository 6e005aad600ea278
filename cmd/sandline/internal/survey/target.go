// Package survey turns the paths given to "sandline check" into projects and files, and works
// through them in parallel.
package survey

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// A Target is a project, one file in the context of its project, or a loose file.
type Target struct {
	Input policy.Input
	// Only, if set, is the one file whose findings count.
	Only string
}

// Options says how to read the paths.
type Options struct {
	// Machine describes this machine. Paths are taken from its Dir.
	Machine policy.Input
	// Scope, if set, makes each file a loose one of that scope.
	Scope     string
	Recursive bool
	// Skipped is told of a folder that could not be searched.
	Skipped func(error)
}

// Targets resolves paths. None means the start folder.
func Targets(paths []string, options Options) ([]Target, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var targets []Target
	for _, given := range paths {
		native := given
		if !filepath.IsAbs(native) {
			native = filepath.Join(filepath.FromSlash(options.Machine.Dir), given)
		}
		native = filepath.Clean(native)
		if _, err := os.Lstat(native); err != nil {
			return nil, message.New("findinglist.cannot-check", message.Text("path", given), message.Part("cause", message.Of(errors.Unwrap(err)))).Wrap(err)
		}
		switch info, err := os.Stat(native); {
		case err != nil || !info.IsDir():
			targets = append(targets, options.file(native))
		case options.Scope != "":
			return nil, message.New("findinglist.scope-needs-file", message.Text("path", given)).Err()
		default:
			targets = append(targets, options.folder(native)...)
		}
	}
	return targets, nil
}

func (o Options) project(dir string) Target {
	in := o.Machine
	in.Dir = dir
	return Target{Input: in}
}

func (o Options) folder(native string) []Target {
	if filepath.Base(native) == ".claude" {
		native = filepath.Dir(native)
	}
	dir := realPath(native)
	if !o.Recursive {
		return []Target{o.project(dir)}
	}
	var targets []Target
	projects, skipped := policy.FindProjects(policy.ProjectSearch{Disk: o.Machine.Disk, Root: dir})
	for _, err := range skipped {
		o.Skipped(err)
	}
	for _, found := range projects {
		targets = append(targets, o.project(found))
	}
	return targets
}

// file checks a project's own file together with the files it merges with, and any other alone.
func (o Options) file(native string) Target {
	name, parent := filepath.Base(native), filepath.Dir(native)
	target, inProject := o.project(o.Machine.Dir), true
	switch {
	case filepath.Base(parent) == ".claude" && isSettingsName(name):
		target = o.project(realPath(filepath.Dir(parent)))
		target.Only = path.Join(target.Input.Dir, ".claude", name)
	case name == ".mcp.json" || name == ".sandline.json":
		target = o.project(realPath(parent))
		target.Only = path.Join(target.Input.Dir, name)
	default:
		target.Only, inProject = path.Join(realPath(parent), name), false
	}
	scope := o.scopeOf(target.Only)
	if !inProject || o.Scope != "" || scope == "user" {
		target.Input.LooseFile, target.Input.LooseScope = target.Only, cmp.Or(o.Scope, scope)
	}
	return target
}

// scopeOf tells whose a file is from its name and place.
func (o Options) scopeOf(file string) string {
	dir, name := path.Split(file)
	userDir := cmp.Or(o.Machine.ConfigDir, path.Join(o.Machine.Home, ".claude"))
	switch {
	case strings.Contains(name, "managed-") || path.Base(dir) == "managed-settings.d":
		return "managed"
	case strings.HasSuffix(name, ".local.json"):
		return "local"
	case name == "settings.json" && realPath(dir) == realPath(userDir):
		return "user"
	}
	return "project"
}

// Wants reports whether a finding is about the target.
func (t Target) Wants(f policy.Finding) bool { return t.Only == "" || f.Location.File == t.Only }

// MayWrite reports whether --fix may change a file: the loose file itself, or one of the
// project's own that no symbolic link carries out of it.
func (t Target) MayWrite(f policy.File) bool {
	if t.Input.LooseFile != "" {
		return f.Path == t.Input.LooseFile
	}
	inside := strings.HasPrefix(realPath(f.Path), strings.TrimSuffix(t.Input.Dir, "/")+"/")
	return inside && (f.Scope == "project" || f.Scope == "local")
}

func isSettingsName(name string) bool {
	return name == "settings.json" || name == "settings.local.json"
}

// RepositoryRoot gives the root of the git work tree that holds a folder, or "".
func RepositoryRoot(dir string) string {
	for ; ; dir = path.Dir(dir) {
		if _, err := os.Lstat(path.Join(dir, ".git")); err == nil {
			return dir
		}
		if path.Dir(dir) == dir || path.Dir(dir) == "." {
			return ""
		}
	}
}

// realPath follows symbolic links as far as the path exists.
func realPath(name string) string {
	name = filepath.Clean(name)
	resolved, err := filepath.EvalSymlinks(name)
	switch parent := filepath.Dir(name); {
	case err == nil:
		return platform.ToSlash(resolved)
	case errors.Is(err, fs.ErrNotExist) && parent != name:
		return path.Join(realPath(parent), filepath.Base(name))
	}
	return platform.ToSlash(name)
}

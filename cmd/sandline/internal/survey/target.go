// Package survey turns the paths given to "sandline check" into projects and files, and works
// through them in parallel.
package survey

import (
	"bytes"
	"cmp"
	"errors"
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
	dir := platform.RealPath(native)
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

// file checks a file that Claude Code reads together with the files it merges with, and any other alone.
func (o Options) file(native string) Target {
	file := platform.ToSlash(native)
	place := policy.Classify(o.Machine, file)
	if real := policy.Classify(o.Machine, path.Join(platform.RealPath(filepath.Dir(native)), path.Base(file))); real.Scope == "user" || !place.Known {
		place, file = real, path.Join(platform.RealPath(filepath.Dir(native)), path.Base(file))
	}
	target := o.project(o.Machine.Dir)
	target.Only = file
	isPage := place.Known && path.Ext(file) == ".md"
	switch {
	case o.Scope == "" && place.Project != "":
		target = o.project(platform.RealPath(place.Project))
		target.Only = path.Join(target.Input.Dir, strings.TrimPrefix(file, place.Project))
	case o.Scope == "" && place.Scope == "user" && isPage && !o.Machine.RepoOnly: // it loads in the start folder too
	case o.Scope == "mcp" || o.Scope == "" && !place.Known && place.Kind == "settings" && holdsOnlyServers(native):
		target.Input.LooseFile, target.Input.LooseKind, target.Input.LooseScope = file, "mcp", place.Scope
	default:
		if place.Project != "" {
			target.Input.Dir = platform.RealPath(place.Project)
		}
		target.Input.LooseFile, target.Input.LooseScope = file, cmp.Or(o.Scope, place.Scope)
	}
	return target
}

// holdsOnlyServers tells a file of MCP servers from settings, where its name does not.
func holdsOnlyServers(native string) bool {
	if info, err := os.Stat(native); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<20 {
		return false // the check says why it cannot be read
	}
	text, _ := os.ReadFile(native)
	has := func(key string) bool { return bytes.Contains(text, []byte(`"`+key+`"`)) }
	return has("mcpServers") && !has("permissions") && !has("sandbox") && !has("hooks")
}

// Wants reports whether a finding is about the target.
func (t Target) Wants(f policy.Finding) bool { return t.Only == "" || f.Location.File == t.Only }

// MayWrite reports whether --fix may change a file: a loose or user's file that was named, or one of the
// project's own that no symbolic link carries out of it.
func (t Target) MayWrite(f policy.File) bool {
	if t.Input.LooseFile != "" {
		return f.Path == t.Input.LooseFile
	}
	if f.Path == t.Only && f.Scope == "user" {
		return true
	}
	inside := strings.HasPrefix(platform.RealPath(f.Path), strings.TrimSuffix(t.Input.Dir, "/")+"/")
	return inside && (f.Scope == "project" || f.Scope == "local")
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

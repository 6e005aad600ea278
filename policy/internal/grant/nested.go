package grant

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/platform/plan"
	"sandline/policy/folders"
	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// A package, a clone or a worktree can have settings of its own, which the next start there obeys.
// Those that exist are protected at any depth. Those that a sandboxed command makes are listed in
// NewSettingsFile, and keep their folder from being trusted until the user accepts them.

// nested gives what is protected at any depth, less the tag.
func (f *Files) nested() plan.Nested {
	a := f.access
	if !a.enforced() || f.Unlimited.Set() {
		return plan.Nested{}
	}
	n := plan.Nested{Roots: []string{f.dir}, Names: settingsNames(), Unprotected: unprotected(a.settings), Worktrees: f.dir + "/.claude/worktrees"}
	for _, root := range f.writable.entries {
		isWorkingDirectory := root.Default == AddedDirectory || slices.Contains(a.AdditionalDirectories(), root)
		if isWorkingDirectory {
			n.Roots = append(n.Roots, f.disk().Resolve(root.Path))
		}
	}
	return n
}

func settingsNames() []string { return append(slices.Clone(claudeNames), ".sandline.json") }

func (f *Files) protectsNested(real string) bool {
	if !strings.Contains(real, "/.") {
		return false
	}
	n := f.nested()
	m, found := n.Match(real)
	return found && !m.Partial && (f.disk().Exists(m.Path) && !f.isNew(m.Path) || path.Dir(m.Dir) == n.Worktrees)
}

// isNew reports whether a sandboxed command made a name. It may then also change or remove it.
func (f *Files) isNew(name string) bool {
	if !f.access.enforced() {
		return false
	}
	made := unprotected(f.access.settings)
	return slices.Contains(made, name) || slices.Contains(made, path.Dir(name))
}

// unprotected leaves out the new settings that the project tracks. A pull may have brought them, with
// a colleague's denials.
func unprotected(s *config.Settings) []string {
	type names []string
	return config.Derive(s.Session(), func(s *config.Settings) names {
		made, root := slices.Clone(NewSettings(s)), s.Disk.Resolve(s.Repository.Root)+"/"
		if !slices.ContainsFunc(made, func(name string) bool { return strings.HasPrefix(name, root) }) {
			return made
		}
		for tracked := range s.Tracked() {
			if strings.Contains(tracked, "/.") {
				made = slices.DeleteFunc(made, func(name string) bool { return config.Within(root+tracked, name) })
			}
		}
		return made
	})
}

// behindLink protects what a package's symlink leads to, which no name would give away.
func (f *Files) behindLink(link string) (found []Entry) {
	n := f.nested()
	if m, matches := n.Match(link); !matches || m.Path != link || f.isNew(link) {
		return nil
	}
	for _, name := range n.Names {
		if p := path.Join(path.Dir(link), name); config.Within(p, link) && f.disk().Exists(p) {
			found = append(found, Entry{Path: p, Origin: Origin{Default: ProtectedPath}})
		}
	}
	return found
}

// NewSettingsFile lists the settings that sandboxed commands have made, in every project.
func NewSettingsFile(stateDir string) string { return path.Join(stateDir, "new-settings.json") }

type newSettings struct {
	Version int      `json:"version"`
	Paths   []string `json:"paths"`
}

const newSettingsVersion = 1

func parseNewSettings(s *config.Settings, stored []byte) (list newSettings, err error) {
	if len(stored) > 0 && (json.Unmarshal(stored, &list) != nil || list.Version != newSettingsVersion) {
		err = message.New("git.list-unread", message.Text("file", NewSettingsFile(s.StateDir()))).Err()
	}
	return list, err
}

// EditNewSettings gives the content of NewSettingsFile with a path added, unless that is empty, and
// without those that drop picks.
func EditNewSettings(s *config.Settings, stored []byte, add string, drop func(string) bool) ([]byte, error) {
	list, err := parseNewSettings(s, stored)
	if err != nil {
		return nil, err
	}
	if add != "" {
		list.Paths = append(list.Paths, asStored(add))
	}
	slices.Sort(list.Paths)
	return json.MarshalIndent(newSettings{newSettingsVersion, slices.DeleteFunc(slices.Compact(list.Paths), drop)}, "", "  ")
}

// asStored is a path as it comes back from JSON, which holds only UTF-8.
func asStored(p string) string { return string([]rune(p)) }

type listedSettings struct {
	paths  []string
	unread bool
}

func listed(s *config.Settings) listedSettings {
	return config.Derive(s.Session(), func(s *config.Settings) listedSettings {
		text, err := s.Disk.ReadFile(NewSettingsFile(s.StateDir()))
		list, parseErr := parseNewSettings(s, []byte(text))
		paths := slices.DeleteFunc(slices.Clone(list.Paths), func(p string) bool { return !StillNew(s, p, list.Paths) })
		return listedSettings{paths, parseErr != nil || err != nil && !errors.Is(err, fs.ErrNotExist) && s.Disk.Exists(NewSettingsFile(s.StateDir()))}
	})
}

// NewSettings lists the real paths of the settings that commands have made, and nobody has accepted.
func NewSettings(s *config.Settings) []string { return listed(s).paths }

// StillNew is false for a listed name that is gone, and for a worktree's exact copy of one that is not listed.
func StillNew(s *config.Settings, name string, list []string) bool {
	if _, err := s.Disk.Stat(name); errors.Is(err, fs.ErrNotExist) && s.Disk.Resolve(name) == name {
		return strings.ContainsRune(name, '\uFFFD') // it stands for a name that is not UTF-8
	}
	if s.Repository.MainRoot == "" {
		return true
	}
	main := s.Disk.Resolve(s.Repository.MainRoot)
	return !slices.ContainsFunc(s.Checkouts(), func(top string) bool {
		rest, inside := strings.CutPrefix(name, s.Disk.Resolve(top)+"/")
		original := path.Join(main, rest)
		return inside && original != name && !slices.Contains(list, original) && !slices.Contains(list, path.Dir(original)) && isCopy(s.Disk, name, original)
	})
}

// isCopy reports whether each file at or below name has an equal one at original. A symlink never has.
func isCopy(disk config.Disk, name, original string) bool {
	if disk.Resolve(name) != name {
		return false
	}
	if entries, err := disk.ReadDir(name); err == nil {
		return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !isCopy(disk, name+"/"+e.Name(), original+"/"+e.Name()) })
	}
	text, err := disk.ReadFile(name)
	want, wantErr := disk.ReadFile(original)
	return err == nil && wantErr == nil && text == want
}

// Unaccepted lists the new settings that apply in the start folder. If the list cannot be read, any
// below the top of a repository could be new, and it gives the list's own file.
func Unaccepted(s *config.Settings) (paths []string) {
	if listed(s).unread && s.Dir != s.Repository.Root {
		return []string{NewSettingsFile(s.StateDir())}
	}
	dir, anywhere := asStored(s.Disk.Resolve(s.Dir)), plan.Nested{Names: settingsNames()}
	for _, name := range NewSettings(s) {
		for _, above := range []string{path.Dir(name), path.Dir(path.Dir(name))} {
			if m, found := anywhere.MatchAt(above, strings.TrimPrefix(name, above+"/")); found && m.Path == name && config.Within(dir, above) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// inDependency reports whether the start folder lies where settings are neither protected nor listed.
func inDependency(s *config.Settings) bool {
	top := s.Repository.Root
	if top == "" {
		top = s.Home
	}
	rest, inside := strings.CutPrefix(s.Disk.Resolve(s.Dir), s.Disk.Resolve(top)+"/")
	return inside && slices.ContainsFunc(strings.Split(rest, "/"), folders.IsForeign)
}

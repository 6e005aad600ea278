package setup

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

const writeKey = "sandbox.filesystem.allowWrite"

// caches gives the toolchains caches of their own. The usual ones stay closed, since what is in
// them runs later in the user's own terminal, outside any sandbox. byRule opens the folder by an
// Edit rule, for settings that have no sandbox to configure.
func caches(s *config.Settings, tools []toolchain.Toolchain, f *config.File, byRule bool) amend.Change {
	grantOf := func(folder string) (key, entry string) {
		if byRule {
			return amend.ListOf(rule.Allow), amend.PlaceOf(s, f, folder).Rule("Edit", true)
		}
		return writeKey, amend.PlaceOf(s, f, folder).Entry()
	}
	open := func(d *config.Draft, folder string) {
		key, entry := grantOf(folder)
		d.Append(f, key, entry)
	}
	root := cacheRoot(s, f)
	mayOpen := s.TempDir == "" || grant.Of(amend.After(s, func(d *config.Draft) { open(d, root) })).Files().Write(path.Join(root, "x")).Allowed()
	if !mayOpen {
		// Managed settings can bar new grants, but the temporary folder needs none.
		root = path.Join(s.TempDir, "sandline-builds", path.Base(root))
	}
	values, order := map[string]string{}, []string{}
	change := amend.Change{Folders: []string{root}}
	var moved []message.Message
	for _, t := range tools {
		uses := false
		for _, c := range t.CachesIn(s) {
			value, ours := valueFor(s, c, root)
			if !ours {
				change.Notes = append(change.Notes, message.New("setup.variable-kept", message.Text("variable", c.Variable)))
				continue
			}
			if uses = true; values[c.Variable] == "" {
				values[c.Variable], order = value, append(order, c.Variable)
				change.Grants = append(change.Grants, ownfile.Claim("env."+c.Variable, freshValue(s, c, root)))
			}
			change.Notes = append(change.Notes, leftBehind(s, t, c)...)
		}
		if locks := t.LockFolder(s); locks != "" && mayOpen {
			change.Folders = append(change.Folders, withoutLinks(s, locks))
		}
		if uses {
			moved, change.Notes = append(moved, message.Verbatim(t.Name)), append(change.Notes, usersOutside(s, t)...)
		}
	}
	if len(moved) == 0 {
		return noteOnly(change.Notes...)
	}
	change.Notes = slices.Insert(change.Notes, 0, message.New("setup.caches", message.List("names", moved), message.Text("folder", s.Short(root))))
	for _, folder := range change.Folders {
		change.Grants = append(change.Grants, ownfile.Claim(grantOf(folder)))
	}
	change.Edit = func(d *config.Draft) {
		for _, name := range order {
			d.Set(f, "env."+name, values[name])
		}
		for _, folder := range change.Folders {
			if mayOpen {
				open(d, folder)
			}
		}
	}
	return change
}

// leftBehind names the file that a tool no longer reads once its cache has moved, if there is one.
func leftBehind(s *config.Settings, t toolchain.Toolchain, c toolchain.Cache) []message.Message {
	file := path.Join(s.Home, c.Hides)
	if c.Hides == "" || !s.Disk.Exists(file) {
		return nil
	}
	return []message.Message{message.New("setup.hides", message.Text("name", t.Name), message.Text("file", s.Short(file)))}
}

// cacheRoot picks the folder for a file's caches. Each project has its own, so that one cannot
// plant code for another.
func cacheRoot(s *config.Settings, f *config.File) string {
	name := "shared"
	if project := path.Dir(path.Dir(f.Path)); f.Scope.InRepository() {
		plain := strings.Map(func(c rune) rune {
			if c == '-' || c == '_' || 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
				return c
			}
			return -1
		}, strings.ToLower(path.Base(project)))
		name = fmt.Sprintf("%s-%08x", cmp.Or(plain, "project"), crc32.ChecksumIEEE([]byte(project)))
	}
	return withoutLinks(s, path.Join(toolchain.CacheHome(s), name))
}

// withoutLinks spells a path so that a grant counts: Claude Code drops one that leads through a
// symbolic link, other than the way to the home folder or the project.
func withoutLinks(s *config.Settings, file string) string {
	real := s.Disk.Resolve(file)
	for _, base := range []string{s.Dir, s.Home} {
		if realBase := s.Disk.Resolve(base); config.Within(real, realBase) {
			return path.Join(base, real[len(realBase):])
		}
	}
	return real
}

// freshValue is the value that moves a cache into root where no settings give the variable.
func freshValue(s *config.Settings, c toolchain.Cache, root string) string {
	if c.Option == "" {
		return cmp.Or(c.Value, path.Join(root, c.Folder))
	}
	current, _ := s.Getenv(c.Variable)
	if option := c.Option + path.Join(root, c.Folder); !strings.Contains(current, option) {
		current += " " + option
	}
	return strings.TrimSpace(current)
}

// valueFor gives the value that moves a cache into root, unless the settings already place it elsewhere.
func valueFor(s *config.Settings, c toolchain.Cache, root string) (value string, ours bool) {
	set := slices.IndexFunc(s.Effective().Variables, func(v config.Value) bool { return v.Name() == c.Variable })
	if set < 0 {
		return freshValue(s, c, root), true
	}
	current, value := s.Effective().Variables[set].Text(), cmp.Or(c.Value, c.Option+path.Join(root, c.Folder))
	switch {
	case strings.Contains(current, value):
		return current, true
	case c.Option == "" || strings.Contains(current, c.Option):
		return "", false
	}
	return strings.TrimSpace(current + " " + value), true
}

// usersOutside warns of hooks and servers that run from a toolchain's cache. They get the
// settings' variables too, but no sandbox.
func usersOutside(s *config.Settings, t toolchain.Toolchain) []message.Message {
	var names []string
	for _, item := range outside.List(s) {
		if t.Launches(item.Runs) {
			names = append(names, item.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []message.Message{message.New("setup.cache-used-outside", message.Text("name", t.Name), message.ShortList("users", message.Each(slices.Compact(names), message.Quoted)))}
}

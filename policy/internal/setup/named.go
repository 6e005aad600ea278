package setup

import (
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// ownSection picks the place in sandline's own files for a scope. The default, as for "local", is
// this project's part of the user's file.
func ownSection(s *config.Settings, scope string) (ownfile.Section, error) {
	section := ownfile.Section{File: s.Main(config.OwnFile, config.User)}
	switch scope {
	case "project":
		section.File = s.Main(config.OwnFile, config.Project)
	case "", "local":
		section.Project = ownfile.ProjectKey(s)
	}
	switch f := section.File; {
	case f == nil:
		return section, message.New("setup.no-scope", message.Text("scope", "sandline")).Err()
	case !ownfile.CanEdit(f):
		return section, message.New("setup.own-broken", message.Text("file", s.Short(f.Path))).Err()
	}
	return section, nil
}

// personalSection is ownSection for what no repository may grant.
func personalSection(s *config.Settings, scope string) (ownfile.Section, error) {
	if scope == "project" {
		return ownfile.Section{}, message.New("setup.only-personal").Err()
	}
	return ownSection(s, scope)
}

func allowed(r Request, target string, f *config.File, s *config.Settings, edit func(*config.Draft), notes ...message.Message) amend.Change {
	title := message.Keyed("setup.allow", r.Action, message.Text("target", target), message.Text("file", s.Short(f.Path)))
	return amend.Change{ID: "allow-" + r.Action, Title: title, Edit: edit, Notes: notes}
}

// allowNamed opens a path, host or socket to one hook, server, helper or command.
func allowNamed(s *config.Settings, r Request) (amend.Change, error) {
	section, err := ownSection(s, r.Scope)
	if err != nil {
		return amend.Change{}, err
	}
	o, err := openingOf(s, r)
	if err != nil {
		return amend.Change{}, err
	}
	if err := o.checkNamed(s, r, section.File); err != nil {
		return amend.Change{}, err
	}
	entry := o.entry(section.File)
	if isSocket(r.Target) && r.Action == "connect" {
		entry = ownfile.SocketPrefix + entry
	}
	change := allowed(r, o.name, section.File, s, func(d *config.Draft) { section.AddGrant(d, r.For, r.Action, entry) }, granteeNotes(r.For)...)
	if o.create {
		change.Folders = []string{o.file}
	}
	if section.File.Scope.InRepository() {
		change = vouched(s, change, section.File, r.Trusted)
	}
	// Reading a credential is what such a grant is for, so only the other risks count.
	if r.Action != "read" {
		risks := risksOf(s, r.Action, o.file, func(d *config.Draft) {
			d.Append(amend.FirstFile(s, config.User), o.key, o.entry(amend.FirstFile(s, config.User)))
		})
		if len(risks) > 0 && !r.Force && !o.isPluginData(s, r) && !o.isHooksFolder(s, r) {
			return amend.Change{}, riskError(o.name, risks)
		}
		change.Notes = append(change.Notes, risks...)
	}
	return change, nil
}

// checkNamed refuses what stays closed to a grantee too: a "never" target, a denied host, and a
// path that is protected from changes.
func (o opening) checkNamed(s *config.Settings, r Request, f *config.File) error {
	for _, never := range ownfile.Of(s).Nevers {
		if target, _, _ := pathOf(s, never.Target); o.file != "" && never.Verb == r.Action && config.Within(o.file, target) {
			return deniedError(s, o.name, never.Source)
		}
	}
	if o.isPluginData(s, r) {
		return nil
	}
	v := o.sandbox(s, true)
	if r.Action == "read" || v.Allowed() || slices.Contains([]grant.Default{grant.WritesClosed, grant.UnlistedHost}, v.Default) || r.Action == "connect" && !deniedByList(v) {
		return nil
	}
	return o.refusal(s, f, v)
}

// isPluginData reports whether a request opens a plugin's data folder to a hook, server or helper, which may not work without it.
func (o opening) isPluginData(s *config.Settings, r Request) bool {
	return r.Action == "write" && r.For != "claude" && !strings.HasPrefix(r.For, "command:") && grant.IsPluginData(s, o.file)
}

// isHooksFolder reports whether a request gives a hook a new folder of its own in Claude Code's.
func (o opening) isHooksFolder(s *config.Settings, r Request) bool {
	return r.Action == "write" && strings.HasPrefix(r.For, "hook:") && o.create && grant.IsNewEntry(s, o.file)
}

// deniedByList tells a denial of the host from a lock on the list of allowed ones, which binds commands only.
func deniedByList(v grant.Verdict) bool { return v.Value.Set() && v.Value.Key == nil }

func granteeNotes(who string) []message.Message {
	switch {
	case strings.HasPrefix(who, "command:"):
		return []message.Message{message.New("setup.for-command", message.Code("prefix", strings.TrimPrefix(who, "command:")))}
	case who != "":
		return []message.Message{message.New("setup.for-claude")}
	}
	return nil
}

// allowPush approves pushes to some branches of the project's own remotes.
func allowPush(s *config.Settings, r Request) (amend.Change, error) {
	pattern := strings.TrimPrefix(r.Target, "refs/heads/")
	if !ownfile.IsBranchPattern(pattern) {
		return amend.Change{}, message.New("setup.bad-branch", message.Code("pattern", r.Target)).Err()
	}
	section, err := personalSection(s, r.Scope)
	if err != nil {
		return amend.Change{}, err
	}
	edit := func(d *config.Draft) { section.Append(d, "push", pattern) }
	return allowed(r, pattern, section.File, s, edit, message.New("own.pushes", message.Code("pattern", pattern))), nil
}

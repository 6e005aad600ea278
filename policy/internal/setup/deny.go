package setup

import (
	"cmp"
	"slices"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// Deny closes a path or host to the agent's tools and to sandboxed commands. Denying a read also
// denies changes. Its notes say what is still open afterwards.
func Deny(s *config.Settings, r Request) (amend.Change, error) {
	var f *config.File
	err := cmp.Or(CheckLoaded(s), r.checkOptions())
	if err == nil && r.Scope != "" {
		var files []*config.File
		if files, err = filesFor(s, r); err == nil {
			f = files[0]
		}
	}
	if err != nil {
		return amend.Change{}, err
	}
	change, target, err := denial(s, r, f)
	if err != nil {
		return amend.Change{}, err
	}
	if change, err = withOwnEntries(s, r, target, change); err != nil {
		return amend.Change{}, err
	}
	after := amend.After(s, change.Edit)
	accepted := slices.ContainsFunc(neversOn(after, target), func(n ownfile.Never) bool { return n.AcceptHistory.Set() })
	if r.Action == "read" && !accepted {
		change.Hides = target
	}
	answer, err := reach.Ask(after, reach.Question{Action: reach.Action(r.Action), Target: target})
	switch command := "sandline reach " + r.Action + " " + message.ShellWord(s.Short(target)); {
	case !decide.For(after).SandboxOn():
		change.Notes = append(change.Notes, message.New("setup.sandbox-off"))
	case err == nil && len(answer.Unprompted()) > 0:
		change.Notes = append(change.Notes, message.New("setup.still-open", message.Number("count", len(answer.Unprompted())), message.Text("command", command)))
	}
	return change, nil
}

// denial gives the change, and its target as reach takes it.
func denial(s *config.Settings, r Request, f *config.File) (change amend.Change, target string, err error) {
	switch r.Action {
	case "connect":
		if isSocket(r.Target) {
			return change, "", message.New("setup.deny-socket").Err()
		}
		host, err := hostOf(r.Target)
		if err != nil {
			return change, "", err
		}
		change = amend.DenyHost(s, f, host.String())
		host.Name = example.Probe.Host(host.Name)
		target = host.String()
	case "read", "write":
		file, folder, err := pathOf(s, r.Target)
		if err != nil {
			return change, "", err
		}
		if config.Within(s.Dir, file) {
			return change, "", message.New("setup.holds-project", message.Text("path", s.Short(file))).Err()
		}
		change, target = amend.DenyPath(s, amend.PathDenial{Target: file, WritesOnly: r.Action == "write", Folder: folder, File: f}), file
	default:
		return change, "", message.New("setup.bad-action", message.Code("action", r.Action)).Err()
	}
	if change.Edit == nil {
		err = message.New("setup.no-scope", message.Text("scope", "local")).Err()
	}
	return change, target, err
}

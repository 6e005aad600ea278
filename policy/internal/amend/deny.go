package amend

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// DenyHost refuses a host to sandboxed commands and to WebFetch. A nil file means the shared one.
func DenyHost(s *config.Settings, f *config.File, host string) Change {
	if f == nil {
		f = SharedFile(s)
	}
	pattern, valid := example.HostEntry(host)
	if f == nil || !valid {
		return Change{}
	}
	return Change{ID: "deny-host", Title: message.New("amend.deny-host", message.Text("host", pattern.String())), Edit: func(d *config.Draft) {
		d.Append(f, "sandbox.network.deniedDomains", pattern.String())
		// A WebFetch rule cannot name a port.
		if pattern.Port == 0 && TakesRules(s, f) {
			d.Append(f, ListOf(rule.Deny), example.HostRule(pattern.Name))
		}
	}}
}

// A PathDenial keeps the agent's tools and its sandboxed commands away from a file or folder.
type PathDenial struct {
	Target string
	// WritesOnly leaves reading alone.
	WritesOnly bool
	// Folder says that Target is one, even if it does not exist yet.
	Folder bool
	// File takes the denial. If it is nil, one is chosen.
	File *config.File
}

// DenyPath makes the denial. The start folder and those above it cannot be denied, since Claude
// Code does not hide the folder that it works in.
func DenyPath(s *config.Settings, denial PathDenial) Change {
	f, target := denial.File, denial.Target
	if f == nil && config.Within(target, s.Dir) {
		f = SharedFile(s)
	} else if f == nil {
		f = FirstFile(s, config.Local, config.User) // a path of this machine is nothing to commit
	}
	if f == nil || !config.IsAbs(target) || config.Within(s.Dir, target) {
		return Change{}
	}
	place, folder, useRules := PlaceOf(s, f, target), denial.Folder || s.Disk.IsDir(target), TakesRules(s, f)
	what := message.New("amend.file", message.Text("path", s.Short(target)))
	if folder {
		what = message.New("amend.folder", message.Text("path", s.Short(target)))
	}
	change := Change{Edit: func(d *config.Draft) {
		deny := func(tool, list, entry string) {
			if useRules {
				d.Append(f, ListOf(rule.Deny), place.Rule(tool, folder))
			}
			if !useRules || place.Escaped() {
				d.Append(f, "sandbox.filesystem."+list, entry)
			}
		}
		if !denial.WritesOnly {
			deny("Read", "denyRead", strings.ReplaceAll(place.Entry(), "*", "?"))
		}
		deny("Edit", "denyWrite", place.Entry())
	}}
	switch {
	case denial.WritesOnly && useRules:
		change.ID, change.Title = "deny-write", message.New("amend.deny-write", message.Part("what", what))
	case denial.WritesOnly:
		change.ID, change.Title = "deny-write", message.New("amend.deny-write-to-commands", message.Part("what", what))
	case useRules:
		change.ID, change.Title = "deny-path", message.New("amend.deny-path", message.Part("what", what))
	default:
		change.ID, change.Title = "deny-path", message.New("amend.deny-path-to-commands", message.Part("what", what))
	}
	return change
}

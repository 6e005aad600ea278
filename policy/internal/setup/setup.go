// Package setup makes the changes that a user asks for by name: a baseline that suits the project,
// and grants and denials of paths and hosts. Each is tried on a copy of the settings first, and is
// refused, with the reason, unless it takes effect.
package setup

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// A Request names something to allow or deny.
type Request struct {
	// Action is "read", "write", "connect" or, for Allow, "cache", "push" or "secret".
	Action string
	// Target is a file or folder, which may start with "~/" or be relative to the start folder; a
	// host, with or without a port; "unix:" and a socket's path; a toolchain; a pattern of
	// branches; or the name of a variable.
	Target string
	// Scope is "project", "local" or "user". If it is empty, one is chosen.
	Scope string
	// Trusted is set when a flag or the editor vouches for the folder.
	Trusted bool
	// CommandsOnly leaves the agent's file and web tools as they are.
	CommandsOnly bool
	// Force allows what is risky.
	Force bool
	// For makes Allow grant to one hook, server, helper or command alone, as in "command:npm run dev".
	For string
	// Host is where a secret's real value may go. Visible passes the secret in as it is instead.
	Host    string
	Visible bool
	// Show is what Deny puts, read-only, in the place of a hidden path.
	Show string
	// AcceptHistory is the reason for which Deny accepts a copy of the path in git's history.
	AcceptHistory string
}

// typed writes a target as a word for the shell.
func typed(s *config.Settings, target string) string {
	if rest, inHome := strings.CutPrefix(target, s.Home+"/"); inHome && rest != "" {
		return "~/" + message.ShellWord(rest)
	}
	return message.ShellWord(target)
}

// Command is the line that a user would type to allow it.
func (r Request) Command(s *config.Settings) string {
	command := "sandline allow " + r.Action + " " + typed(s, r.Target)
	if r.Scope != "" {
		command += " --scope " + r.Scope
	}
	if r.For != "" {
		command += " --for " + message.ShellWord(r.For)
	}
	if r.CommandsOnly {
		command += " --commands-only"
	}
	return command
}

// checkOptions refuses an option that the action does not take.
func (r Request) checkOptions() error {
	for _, o := range []struct {
		flag    string
		given   bool
		actions []string
	}{
		{"--for", r.For != "", []string{"read", "write", "connect", "secret"}},
		{"--host", r.Host != "", []string{"secret"}},
		{"--visible", r.Visible, []string{"secret"}},
		{"--show", r.Show != "", []string{"read"}},
		{"--accept-history", r.AcceptHistory != "", []string{"read"}},
	} {
		if o.given && !slices.Contains(o.actions, r.Action) {
			return message.New("setup.wrong-option", message.Text("flag", o.flag), message.Choices("actions", message.Each(o.actions, message.Quoted))).Err()
		}
	}
	if r.For != "" && !ownfile.IsGrantee(r.For) {
		return message.New("setup.bad-grantee", message.Code("who", r.For)).Err()
	}
	return nil
}

// CheckLoaded fails if Claude Code would drop a settings file, since an edit could then be judged wrongly or lost.
func CheckLoaded(s *config.Settings) error {
	for _, f := range s.Files {
		dropped := (f.Status == config.Dropped || f.Status == config.Fatal) && strings.TrimSpace(f.Text) != ""
		if f.Kind == config.SettingsFile && (dropped || f.ReadError != nil) {
			return message.New("setup.broken", message.Text("file", s.Short(f.Path))).Err()
		}
	}
	return nil
}

// fileNamed gives the settings file of a scope.
func fileNamed(s *config.Settings, name string) (*config.File, error) {
	for _, scope := range []config.Scope{config.Managed, config.Local, config.Project, config.User} {
		if f := amend.FirstFile(s, scope); f != nil && scope.String() == name {
			return f, nil
		}
	}
	return nil, message.New("setup.no-scope", message.Text("scope", name)).Err()
}

// pathOf reads a target as a person types it. It is a folder if it is one, or ends in "/" or "/**".
func pathOf(s *config.Settings, target string) (file string, folder bool, err error) {
	text := strings.TrimSuffix(target, "**")
	if !strings.HasSuffix(text, "/") {
		text = target
	}
	file = s.Locate(s.Dir, text)
	switch {
	case strings.TrimSpace(text) == "" || strings.ContainsFunc(text, message.Unsafe):
		err = message.New("setup.bad-path", message.Code("path", target)).Err()
	case strings.ContainsAny(text, "*?") && !s.Disk.Exists(file):
		err = message.New("setup.wildcard", message.Code("path", target)).Err()
	}
	return file, s.Disk.IsDir(file) || strings.HasSuffix(text, "/") && !s.Disk.Exists(file), err
}

// sandboxOf is the boundary of "sandline run".
func sandboxOf(s *config.Settings, trusted bool) *grant.Access {
	return grant.For(s, grant.Profile{Subject: grant.Command, Trusted: trusted})
}

func isTrusted(s *config.Settings) bool {
	trusted, _ := s.TrustRecorded()
	return trusted
}

type sandboxedView struct{ *config.Settings }

func withSandboxOn(s *config.Settings) *config.Settings {
	return config.Derive(s, func(s *config.Settings) sandboxedView {
		return sandboxedView{amend.After(s, func(d *config.Draft) {
			if f := amend.FirstFile(s, config.Local, config.Project, config.User); f != nil {
				d.Set(f, "sandbox.enabled", true)
			}
		})}
	}).Settings
}

// cite names a setting and its place, or describes a default.
func cite(s *config.Settings, o grant.Origin) message.Message {
	if !o.Value.Set() {
		return o.Message()
	}
	line, _ := o.Value.File.Position(o.Value.Start)
	return message.New("setup.setting-at", message.Text("setting", o.Rule()), message.Text("place", fmt.Sprintf("%s:%d", s.Short(o.Value.File.Path), line)))
}

// keepOutOfGit is the note for a local file that is about to be made where git may pick it up.
func keepOutOfGit(s *config.Settings, f *config.File) []message.Message {
	if f.Scope != config.Local || f.Status != config.Absent || s.Repository.Root == "" {
		return nil
	}
	for _, list := range []string{path.Join(s.Repository.Root, ".gitignore"), path.Join(s.Repository.CommonDir, "info/exclude"), path.Join(s.Home, ".config/git/ignore")} {
		text, _ := s.Disk.ReadFile(list)
		for line := range strings.FieldsSeq(text) {
			if strings.HasSuffix(line, ".local.json") || strings.Trim(line, "/*") == ".claude" {
				return nil
			}
		}
	}
	return []message.Message{message.New("setup.keep-out-of-git", message.Text("file", s.Short(f.Path)))}
}

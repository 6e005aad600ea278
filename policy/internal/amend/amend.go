// Package amend makes the edits that tighten settings: the baseline, and denials of paths and hosts.
// The checks' fixes, the editor and the command line all use these.
package amend

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// A Change is an edit that a user can accept. The zero Change is one that cannot be made.
type Change struct {
	// ID is the same in every language.
	ID    string
	Title message.Message
	Edit  func(*config.Draft)
	// Folders must exist for the change to take effect.
	Folders []string
	// Grants are the values by which it widens the sandbox, as ownfile.Claim writes them.
	Grants []string
	// Hides is a path that it hides, unless the user has accepted that git's history has a copy.
	Hides string
	// Notes are what the user should know before accepting it.
	Notes []message.Message
}

// After gives the settings as they would be once the edit was saved.
func After(s *config.Settings, edit func(*config.Draft)) *config.Settings {
	var draft config.Draft
	edit(&draft)
	return s.With(draft.Edits())
}

// FirstFile gives the settings file of the first scope that is being read, or nil.
func FirstFile(s *config.Settings, scopes ...config.Scope) *config.File {
	for _, scope := range scopes {
		if f := s.Main(config.SettingsFile, scope); f != nil {
			return f
		}
	}
	return nil
}

// SharedFile takes denials that hold for everyone who works on the project.
func SharedFile(s *config.Settings) *config.File {
	return FirstFile(s, config.Project, config.Local, config.User)
}

// ListOf is the key of the allow, ask or deny rules.
func ListOf(effect rule.Effect) string { return "permissions." + effect.String() }

// TakesRules is false where managed settings void a file's permission rules.
func TakesRules(s *config.Settings, f *config.File) bool {
	return !s.Excludes(ListOf(rule.Deny), f).Applies()
}

// PlaceOf spells one path of this machine for a file. In the user's settings a relative path would
// mean a different place in each project, so none is used there.
func PlaceOf(s *config.Settings, f *config.File, target string) example.Place {
	if f.Scope.InRepository() {
		return example.PlaceOf(s, f, target)
	}
	if rest, inHome := strings.CutPrefix(target, s.Home+"/"); inHome {
		return example.Place{Anchor: "~/", Rest: rest}
	}
	return example.Rooted(target)
}

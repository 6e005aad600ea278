package config

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// Exclusion says why a value has no effect in its file. The zero Exclusion means that it has.
type Exclusion struct {
	// Reason is a clause without a full stop: "only managed or user settings can set it".
	Reason message.Message
	// By is the value that locks it out. It is unset when the file's scope alone is the reason.
	By Value
	// Counts holds the scopes in which the value would count.
	Counts schema.Scopes
}

// Applies reports whether the value is ignored.
func (e Exclusion) Applies() bool { return !e.Reason.IsZero() }

func exclude(reason message.Message, by Value, counts schema.Scopes) Exclusion {
	return Exclusion{reason, by, counts}
}

func onlyIn(scopes schema.Scopes) message.Message {
	var names []message.Message
	for _, scope := range []Scope{Managed, Local, Project, User} {
		if scopes&scope.Bit() != 0 {
			names = append(names, scope.Message())
		}
	}
	if len(names) == 0 {
		return message.New("scope.only-flag")
	}
	return message.New("scope.only", message.Choices("scopes", names))
}

// waitsForTrust lists what a repository cannot set before the user trusts its folder.
var waitsForTrust = [...]string{
	"permissions.allow", "permissions.additionalDirectories", "extraKnownMarketplaces", "additionalMarketplaces",
	"enableAllProjectMcpServers", "enabledMcpjsonServers",
}

// Excludes tells whether the file is barred from giving a dotted key any value, or, for a switch,
// from turning it on. A rule that feeds a sandbox list is barred from it as the list itself is.
func (s *Settings) Excludes(key string, f *File) Exclusion {
	return s.exclusion(key, Value{f, &jsontree.Node{Kind: jsontree.Bool, Bool: true}})
}

// WhyIgnored tells whether a value, or the list or object that it is an entry of, is ignored.
// Faults are not its business, nor is losing to a higher file.
func (s *Settings) WhyIgnored(v Value) Exclusion {
	if v.Parent == nil || v.File.Kind != SettingsFile {
		return Exclusion{}
	}
	parent := Value{v.File, v.Parent}
	if e := s.WhyIgnored(parent); e.Applies() {
		return e
	}
	if e := entryExclusion(strings.Join(parent.Path(), "."), v); e.Applies() || v.Key == nil {
		return e
	}
	return s.exclusion(strings.Join(v.Path(), "."), v)
}

// Ignored is a value that has no effect where it stands.
type Ignored struct {
	Value
	Exclusion
}

// IgnoredIn lists the outermost values of a settings file that WhyIgnored objects to.
func (s *Settings) IgnoredIn(f *File) []Ignored {
	var found []Ignored
	var visit func(parent *jsontree.Node, key string)
	visit = func(parent *jsontree.Node, key string) {
		for _, n := range parent.Children {
			v, inner := Value{f, n}, ""
			e := entryExclusion(key, v)
			if n.Key != nil && !e.Applies() {
				inner = strings.TrimPrefix(key+"."+n.Name(), ".")
				e = s.exclusion(inner, v)
			}
			if e.Applies() {
				found = append(found, Ignored{v, e})
			} else if inner != "" {
				visit(n, inner)
			}
		}
	}
	if f.Kind == SettingsFile && f.Schema.Kept != nil {
		visit(f.Schema.Kept, "")
	}
	return found
}

func (s *Settings) exclusion(key string, v Value) Exclusion {
	path := strings.Split(key, ".")
	row := schema.Lookup(path...)
	if v.File.superseded && path[0] != "env" {
		return exclude(message.New("scope.moved"), v.File.Value("env.CLAUDE_CONFIG_DIR"), 0)
	}
	if e := s.outranked(key, v.File); e.Applies() {
		return e
	}
	if s.Untrusted && slices.Contains(waitsForTrust[:], key) && s.Shared(v.File) {
		return exclude(message.New("scope.untrusted"), Value{}, schema.Personal)
	}
	if row == nil || v.File.Scope == Managed && row.Scopes()&schema.Managed != 0 {
		return Exclusion{}
	}
	for depth := range path {
		if outer := schema.Lookup(path[:depth+1]...); !s.maySet(outer, v) {
			return exclude(onlyIn(outer.Scopes()), Value{}, outer.Scopes())
		}
	}
	if e := s.managedLock(key, v); e.Applies() || !v.File.Scope.InRepository() {
		return e
	}
	e := s.repositoryLimit(key, row, v)
	if e.Applies() {
		e.Counts = schema.Personal
	}
	return e
}

func (s *Settings) maySet(row *schema.Key, v Value) bool {
	switch {
	case row.Scopes()&v.File.Scope.Bit() != 0:
		return true
	case row.Name == "allowNestedUserNamespaces":
		return !v.Bool
	}
	return row.MacProject && s.OS == "macos" && s.repositoryOwnsSandbox()
}

// repositoryOwnsSandbox reports whether the repository asks for a sandbox that covers everything,
// and nobody above it has set one up.
func (s *Settings) repositoryOwnsSandbox() bool {
	enabled, covers := s.Written("sandbox.enabled"), s.Written("sandbox.network.covers")
	return len(enabled) > 0 && enabled[0].Bool && len(covers) > 0 && covers[0].Text() == "everything" &&
		!slices.ContainsFunc(s.Written("sandbox"), func(v Value) bool { return !v.File.Scope.InRepository() })
}

// entryExclusion judges one item or member of the value at a key.
func entryExclusion(key string, entry Value) Exclusion {
	switch {
	case !entry.File.Scope.InRepository():
	case key == "env" && isPersonalVariable(entry.Name()):
		return exclude(message.New("scope.personal-variable"), Value{}, schema.Personal)
	case (key == "sandbox.credentials.files" || key == "sandbox.credentials.envVars") && entry.Get("mode").Text() == "mask":
		return exclude(message.New("scope.personal-mask"), Value{}, schema.Personal)
	}
	return Exclusion{}
}

func isPersonalVariable(name string) bool {
	switch name {
	case "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_TMPDIR", "CLAUDE_CODE_PROCESS_WRAPPER", "HOME", "TMPDIR", "TMP", "TEMP":
		return true
	}
	return strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "CLAUDE_CODE_OAUTH_")
}

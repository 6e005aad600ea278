package config

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/internal/schema"
)

func lookup(key string) *schema.Key { return schema.Lookup(strings.Split(key, ".")...) }

// valuesOf lists the values of a dotted key that count, highest precedence first: those that are
// well-formed, in a file that may set them, and not locked out. Callers must not change the slice.
//
// The OS is not considered: a key for macOS alone has its value on Linux too.
func (s *Settings) valuesOf(key string) []Value {
	s = s.Session()
	if !slices.ContainsFunc(s.Files, func(f *File) bool { return f.Kept(key).Set() }) {
		return nil // as for most keys, which are not worth remembering
	}
	if values, found := s.effective.Load(key); found {
		return values.([]Value)
	}
	var values []Value
	for _, f := range s.InForce(SettingsFile) {
		if v := f.Kept(key); v.Set() && !s.exclusion(key, v).Applies() {
			values = append(values, v)
		}
	}
	s.effective.Store(key, slices.Clip(values))
	return slices.Clip(values)
}

// winnerOf gives the value that wins for a scalar key.
func (s *Settings) winnerOf(key string) Value {
	values := s.valuesOf(key)
	if len(values) == 0 {
		return Value{}
	}
	if row := lookup(key); row != nil && row.Wins != "" {
		for _, v := range values {
			if jsontree.Format(v.Node) == row.Wins {
				return v
			}
		}
	}
	return values[0]
}

// switchOf gives the effective value of a boolean key, and the value that decides it, if any does.
// For "sandbox.enabled" that can be the value of another key, which turns the sandbox on or off.
func (s *Settings) switchOf(key string) (bool, Value) {
	v := s.winnerOf(key)
	if key == "sandbox.enabled" {
		return s.sandboxEnabled(v)
	}
	if key == "sandbox.autoAllowBashIfSandboxed" && !v.Set() {
		return !s.Has(release.AutoAllowIsOptIn), v
	}
	if !v.Set() {
		row := lookup(key)
		return row != nil && row.Default == "true", v
	}
	return v.Bool, v
}

func (s *Settings) sandboxEnabled(enabled Value) (bool, Value) {
	const key = "sandbox.enabledPlatforms"
	if platforms := s.winnerOf(key); platforms.Set() &&
		!slices.ContainsFunc(s.itemsOf(key), func(v Value) bool { return v.Text() == s.platformName() }) {
		return false, platforms
	}
	if covers := s.winnerOf("sandbox.network.covers"); !enabled.Set() && s.OS == "macos" && covers.Text() == "everything" {
		return true, covers
	}
	return enabled.Set() && enabled.Bool, enabled
}

func (s *Settings) platformName() string {
	if _, wsl := s.Getenv("WSL_DISTRO_NAME"); wsl && s.OS == "linux" {
		return "wsl"
	}
	return s.OS
}

// itemsOf unites the items that take effect for a list key, highest precedence first.
func (s *Settings) itemsOf(key string) []Value {
	var items []Value
	for _, list := range s.valuesOf(key) {
		items = slices.Grow(items, len(list.Items()))
		for _, n := range list.Items() {
			if item := (Value{list.File, n}); !entryExclusion(key, item).Applies() {
				items = append(items, item)
			}
		}
	}
	return items
}

// membersOf merges an object such as "env" by name: of each name, the member that wins.
func (s *Settings) membersOf(key string) []Value {
	return firstOfEachName(s.valuesOf(key), func(member Value) bool { return !entryExclusion(key, member).Applies() })
}

func firstOfEachName(objects []Value, counts func(Value) bool) []Value {
	var members []Value
	seen := map[string]bool{}
	for _, object := range objects {
		for _, n := range object.Members() {
			if member := (Value{object.File, n}); !seen[n.Name()] && counts(member) {
				seen[n.Name()] = true
				members = append(members, member)
			}
		}
	}
	return members
}

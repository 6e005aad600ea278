package grant

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// trustRecorded looks for the folder, or its main checkout, in Claude Code's record. Trust in a
// folder above the repository does not reach into it.
func trustRecorded(s *config.Settings) bool {
	hasSettings := slices.ContainsFunc(s.InForce(config.SettingsFile), func(f *config.File) bool { return f.Scope.InRepository() })
	if !hasSettings {
		return false
	}
	trusted, _ := s.TrustRecorded()
	return trusted
}

// mayWiden reports whether a value that widens the sandbox counts, and remembers it if it does not.
func (a *Access) mayWiden(v config.Value) bool {
	if a.profile.Trusted || !v.File.Scope.InRepository() {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held = append(a.held, v)
	return false
}

// widening gives the value that counts for a scalar key whose every value but false widens.
func (a *Access) widening(key string) config.Value {
	v := a.settings.Get(key)
	if !v.Set() || v.Value() == false || a.mayWiden(v) {
		return v
	}
	for _, v := range a.settings.Values(key) {
		if !v.File.Scope.InRepository() || v.Value() == false {
			return v
		}
	}
	return config.Value{}
}

// switchedOn gives the value that turns a widening switch on, or the zero Value.
func (a *Access) switchedOn(key string) config.Value { return ifTrue(a.widening(key)) }

func ifTrue(v config.Value) config.Value {
	if v.Set() && v.Bool {
		return v
	}
	return config.Value{}
}

// lock gives the value that turns a restriction on, or the zero Value.
func (a *Access) lock(key string) config.Value { return ifTrue(a.settings.Get(key)) }

// adminRequired reports whether managed settings keep repositories from loosening the sandbox.
func (a *Access) adminRequired() bool { return a.settings.AdminRequired().Set() }

// note records a reading of a setting that is stricter than Claude Code's.
func (a *Access) note(v config.Value, reading message.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.notes = append(a.notes, message.New("grant.note",
		message.Text("place", place(v)), message.Text("setting", Origin{Value: v}.Rule()), message.Part("reading", reading)))
}

// Notes says what was left out or read more strictly, in the parts asked for so far.
func (a *Access) Notes() []message.Message {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.held) == 0 {
		return slices.Clone(a.notes)
	}
	var keys, files []string
	for _, v := range a.held {
		key := v.Path()
		if key[0] == "env" {
			key = key[:1]
		}
		keys, files = append(keys, strings.Join(key, ".")), append(files, v.File.Path)
	}
	list := func(items []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ", ")
	}
	untrusted := message.New("grant.untrusted", message.Text("keys", list(keys)), message.Text("files", list(files)))
	return append([]message.Message{untrusted}, a.notes...)
}

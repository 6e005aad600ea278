package grant

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// trustRecorded looks for the folder, or its main checkout, in Claude Code's record. Trust in a
// folder above the repository does not reach into it, and none reaches settings that a command made.
func trustRecorded(s *config.Settings) bool {
	hasSettings := slices.ContainsFunc(s.Files, func(f *config.File) bool { return f.Scope.InRepository() && f.Status != config.Absent })
	if !hasSettings {
		return false // the record can be large, and nothing depends on it
	}
	trusted, _ := s.TrustRecorded()
	return trusted && len(Unaccepted(s)) == 0 && !inDependency(s)
}

// mayWiden reports whether a value that widens the sandbox counts, and remembers it if it does not.
func (a *Access) mayWiden(v config.Value) bool {
	if a.profile.Trusted || !v.File.Scope.InRepository() || ownfile.Trusts(a.settings, v) {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held = append(a.held, v)
	return false
}

// widening gives the value that counts for a setting whose every value but false widens. If the winner
// is an untrusted repository's, that is the first of all its values that may count.
func (a *Access) widening(winner config.Value, all []config.Value) config.Value {
	if !winner.Set() || winner.Value() == false || a.mayWiden(winner) {
		return winner
	}
	for _, v := range all {
		if !v.File.Scope.InRepository() || v.Value() == false {
			return v
		}
	}
	return config.Value{}
}

// loosening gives the value that turns a widening switch on, or the zero Value.
func (a *Access) loosening(s config.Switch) config.Value {
	if v := a.widening(s.By, s.All); v.Set() && v.Bool {
		return v
	}
	return config.Value{}
}

// adminRequired reports whether managed settings keep repositories from loosening the sandbox.
func (a *Access) adminRequired() bool { return a.settings.AdminRequired().Set() }

// note records a reading of a setting that is stricter than Claude Code's.
func (a *Access) note(v config.Value, reading message.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.notes = append(a.notes, message.New("grant.note",
		message.Text("place", place(v)), message.Text("setting", Origin{Value: v}.Rule()), message.Part("reading", reading)))
}

// HoldsBack reports whether lack of trust has left something out, in the parts asked for so far.
func (a *Access) HoldsBack() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.held) > 0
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
	if made := Unaccepted(a.settings); len(made) > 0 {
		untrusted = message.New("git.unaccepted", message.Text("keys", list(keys)), message.Text("files", list(made)))
	}
	return append([]message.Message{untrusted}, a.notes...)
}

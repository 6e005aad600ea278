package check

import (
	"slices"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// settingsNear gives the settings file that a fix for a finding in any file adds to, or nil.
func (p *pass) settingsNear(f *config.File) *config.File {
	switch {
	case f.Kind == config.SettingsFile && f.Editable():
		return f
	case f.Scope == config.Managed:
		return p.Main(config.SettingsFile, config.Managed)
	case f.Scope == config.User || f.Kind == config.StateFile:
		return p.Main(config.SettingsFile, config.User)
	}
	return p.Main(config.SettingsFile, config.Project)
}

func (p *pass) turn(near *config.File, s config.Switch, on bool) Fix {
	var winner config.Value
	if len(s.All) > 0 {
		winner = s.All[0]
	}
	return p.setting(near, s.Key, winner, on)
}

// setting gives a key a value in the file near or, if it would not count there, in one where it
// does. Winner is the key's value today.
func (p *pass) setting(near *config.File, key string, winner config.Value, value any) Fix {
	file := p.settingsNear(near)
	if file != nil && value != false && p.Excludes(key, file).Applies() {
		if file = p.Main(config.SettingsFile, config.User); file != nil && p.Excludes(key, file).Applies() {
			return Fix{}
		}
	}
	if winner.Set() && slices.Index(p.Files, winner.File) < slices.Index(p.Files, file) {
		if file = winner.File; file.Scope == config.Managed && near.Scope != config.Managed {
			return Fix{}
		}
	}
	if !takesKeys(file) {
		return Fix{}
	}
	title := message.New("findingfix.set", message.Text("key", key), message.Text("value", jsontree.Format(value)))
	return p.elsewhere(near, file, Fix{ID: "set", Title: title, Change: func(d *config.Draft) { d.Set(file, key, value) }})
}

// elsewhere names the file that a fix changes, if that is not the finding's own.
func (p *pass) elsewhere(near, file *config.File, fix Fix) Fix {
	if file == near {
		return fix
	}
	return fix.titled(message.New("findingfix.in-file", message.Part("change", fix.Title), message.Text("file", p.Short(file.Path))))
}

// newRules adds ask or deny rules to the settings near a file, unless managed settings void its rules.
func (p *pass) newRules(near *config.File, effect rule.Effect, rules ...string) Fix {
	file, key := p.settingsNear(near), amend.ListOf(effect)
	if !takesKeys(file) || len(rules) == 0 || p.Excludes(key, file).Applies() {
		return Fix{}
	}
	title := message.New("findingfix.add-deny-rules", message.ShortList("rules", plain(rules)))
	if effect == rule.Ask {
		title = message.New("findingfix.add-ask-rules", message.ShortList("rules", plain(rules)))
	}
	return p.elsewhere(near, file, Fix{ID: "add-" + effect.String() + "-rule", Title: title, Change: func(d *config.Draft) {
		for _, text := range rules {
			d.Append(file, key, text)
		}
	}})
}

func (p *pass) denyInstead(r *config.Rule) Fix {
	if r.Source.File.Kind != config.SettingsFile {
		return Fix{}
	}
	return together("deny-instead", message.New("findingfix.deny-instead"), p.newRules(r.Source.File, rule.Deny, r.Text), removal(r.Source))
}

func withdrawal(grant config.Value) Fix {
	return removal(grant).titled(message.New("findingfix.remove-grant"))
}

// turnOnSandbox enables the sandbox, makes it fail closed, and makes a retry outside it ask. It is
// never safe: tools stop working until they have been given what they need.
func (p *pass) turnOnSandbox(near *config.File) Fix {
	if p.actual.OS == "windows" || p.switchedBy.Name() == "enabledPlatforms" {
		return Fix{}
	}
	steps := []Fix{p.turn(near, p.sandbox.Enabled, true)}
	if failClosed := p.turn(near, p.sandbox.FailIfUnavailable, true); failClosed.Change != nil && !p.sandbox.FailIfUnavailable.On {
		steps = append(steps, failClosed)
	}
	if p.retryIsOpen() {
		closing := p.newRules(near, rule.Ask, example.RetryRule)
		if closing.Change == nil {
			closing = p.turn(near, p.sandbox.AllowUnsandboxed, false)
		}
		steps = append(steps, closing)
	}
	return together("turn-on-sandbox", message.New("findingfix.turn-on-sandbox"), steps...)
}

// autoAllows reports whether moving a command into the sandbox would also take its prompt away.
func (p *pass) autoAllows() bool { return p.sandbox.AutoAllow.On }

// mainFile is where a finding about the settings as a whole goes, or nil if no settings are being read.
func (p *pass) mainFile() *config.File {
	for _, scope := range []config.Scope{config.Project, config.Local, config.User, config.Managed} {
		for _, f := range p.InForce(config.SettingsFile) {
			if f.Scope == scope {
				return f
			}
		}
	}
	return p.Main(config.SettingsFile, config.Project)
}

// startOf is the place for a finding that no value causes: a key, if the file has it, or else its first character.
func startOf(f *config.File, key string) Span {
	if v := f.Value(key); v.Set() {
		return keySpan(v)
	}
	return spanOf(rootOf(f))
}

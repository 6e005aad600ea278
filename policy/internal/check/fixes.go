package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func (f Fix) safeIf(safe bool) Fix {
	f.Safe = safe
	return f
}

func (f Fix) titled(title message.Message) Fix {
	f.Title = title
	return f
}

// removal takes a value out and, if it is a string in a list, its copies too.
func removal(v config.Value) Fix {
	return Fix{ID: "remove", Title: message.New("findingfix.remove"), Change: func(d *config.Draft) {
		d.Remove(v)
		for _, item := range v.Parent.Items() {
			if item != v.Node && item.Is(jsontree.String) && item.Str == v.Text() {
				d.Remove(within(v, item))
			}
		}
	}}
}

// takesKeys reports whether keys can be added to a file without losing what it holds.
func takesKeys(f *config.File) bool {
	return f != nil && f.ReadError == nil && (f.Tree.Root.Is(jsontree.Object) || strings.TrimSpace(f.Text) == "")
}

func replacement(v config.Value, value any) Fix {
	return Fix{ID: "replace", Title: message.New("findingfix.replace", message.Text("values", shorten(jsontree.Format(value)))), Change: func(d *config.Draft) { d.Replace(v, value) }}
}

// together gives one fix that makes several changes, or the zero Fix if one of them cannot work.
func together(id string, title message.Message, fixes ...Fix) Fix {
	if slices.ContainsFunc(fixes, func(f Fix) bool { return f.Change == nil }) {
		return Fix{}
	}
	return Fix{ID: id, Title: title, Change: func(d *config.Draft) {
		for _, fix := range fixes {
			fix.Change(d)
		}
	}}
}

// setting gives a key a value in the file near or, if it would not count there, in one where it does.
func (p *pass) setting(near *config.File, key string, value any) Fix {
	file := near
	if value != false && p.Excludes(key, file).Applies() {
		file = p.Main(config.SettingsFile, config.User)
		if file == nil || p.Excludes(key, file).Applies() {
			return Fix{}
		}
	}
	if winner := p.Get(key); winner.Set() && slices.Index(p.Files, winner.File) < slices.Index(p.Files, file) {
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

// newRules adds ask or deny rules to a file, unless managed settings void its rules.
func (p *pass) newRules(file *config.File, effect rule.Effect, rules ...string) Fix {
	key := "permissions." + effect.String()
	if !takesKeys(file) || len(rules) == 0 || p.Excludes(key, file).Applies() {
		return Fix{}
	}
	title := message.New("findingfix.add-deny-rules", message.ShortList("rules", plain(rules)))
	if effect == rule.Ask {
		title = message.New("findingfix.add-ask-rules", message.ShortList("rules", plain(rules)))
	}
	return Fix{ID: "add-" + effect.String() + "-rule", Title: title, Change: func(d *config.Draft) {
		for _, text := range rules {
			d.Append(file, key, text)
		}
	}}
}

func (p *pass) denyInstead(r *config.Rule) Fix {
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
	steps := []Fix{p.setting(near, "sandbox.enabled", true)}
	if failClosed := p.setting(near, "sandbox.failIfUnavailable", true); failClosed.Change != nil && !p.isOn("sandbox.failIfUnavailable") {
		steps = append(steps, failClosed)
	}
	if p.retryIsOpen() {
		closing := p.newRules(near, rule.Ask, example.RetryRule)
		if closing.Change == nil {
			closing = p.setting(near, "sandbox.allowUnsandboxedCommands", false)
		}
		steps = append(steps, closing)
	}
	return together("turn-on-sandbox", message.New("findingfix.turn-on-sandbox"), steps...)
}

// autoAllows reports whether moving a command into the sandbox would also take its prompt away.
func (p *pass) autoAllows() bool { return p.isOn("sandbox.autoAllowBashIfSandboxed") }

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

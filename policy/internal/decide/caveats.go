package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Caveats lists what a reader of a verdict on the tool may expect to count, but which does not.
func (e *Engine) Caveats(tool string) []Reason {
	var caveats []Reason
	for _, f := range e.settings.Files {
		if f.Kind == config.SettingsFile && f.Status == config.Dropped {
			caveats = append(caveats, failure(f))
		}
	}
	if locked, lock := e.settings.Bool("allowManagedPermissionRulesOnly"); locked {
		caveats = append(caveats, Reason{Message: message.New("decide.managed-only"), Source: lock})
	}
	for _, event := range []string{"PreToolUse", "PermissionRequest"} {
		if hook := e.hookFor(event, rule.CurrentName(tool)); hook.Set() {
			caveats = append(caveats, Reason{Message: message.New("decide.hook", message.Text("event", event)), Source: hook})
		}
	}
	return caveats
}

// failure says why a file does not load, and what follows.
func failure(f *config.File) Reason {
	cause, start, end := f.Failure()
	text := message.New("decide.dropped", message.Text("cause", cause))
	if f.Status == config.Fatal {
		text = message.New("decide.broken-managed", message.Text("cause", cause))
	}
	return Reason{Message: text, Source: config.Value{File: f, Node: &jsontree.Node{Start: start, End: end}}}
}

// hookFor counts any matcher that is a regular expression, rather than run one from a settings file.
func (e *Engine) hookFor(event, tool string) config.Value {
	if off, _ := e.settings.Bool("disableAllHooks"); off {
		return config.Value{}
	}
	for _, hooks := range e.settings.Values("hooks") {
		for _, group := range hooks.Get(event).Items() {
			matcher := group.Get("matcher").Text()
			if matcher == "" || strings.ContainsAny(matcher, `.*+?^$([\`) || slices.Contains(strings.Split(matcher, "|"), tool) {
				return config.Value{File: hooks.File, Node: group}
			}
		}
	}
	return config.Value{}
}

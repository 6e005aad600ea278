package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
)

// Caveats lists what a reader of a verdict on the tool may expect to count, but which does not.
func (e *Engine) Caveats(tool string) []Reason {
	var caveats []Reason
	for _, f := range e.settings.Files {
		if f.Kind == config.SettingsFile && f.Status == config.Dropped {
			caveats = append(caveats, failure(f, "Claude Code drops this whole file, rules included"))
		}
	}
	if locked, lock := e.settings.Bool("allowManagedPermissionRulesOnly"); locked {
		caveats = append(caveats, Reason{Text: "only the managed settings' permission rules count", Source: lock})
	}
	for _, event := range []string{"PreToolUse", "PermissionRequest"} {
		if hook := e.hookFor(event, rule.CurrentName(tool)); hook.Set() {
			caveats = append(caveats, Reason{Text: "a " + event + " hook may decide otherwise; sandline does not run it", Source: hook})
		}
	}
	return caveats
}

func failure(f *config.File, consequence string) Reason {
	cause, start, end := f.Failure()
	return Reason{Text: consequence + ": " + cause, Source: config.Value{File: f, Node: &jsontree.Node{Start: start, End: end}}}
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

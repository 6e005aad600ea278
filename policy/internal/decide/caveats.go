package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// Caveats lists what a reader of the verdicts on a call may expect to count, but which does not, and
// what could change them unseen. The retry's verdict may be nil.
func (e *Engine) Caveats(call Call, v Verdict, retry *Verdict) []Reason {
	var caveats []Reason
	for _, f := range e.settings.Files {
		if f.Kind == config.SettingsFile && f.Status == config.Dropped {
			caveats = append(caveats, failure(f))
		}
	}
	if lock := e.settings.Effective().Permissions.ManagedOnly; lock.On {
		caveats = append(caveats, Reason{Message: message.New("decide.managed-only"), Source: lock.By})
	}
	hooks := e.HooksOn(call, v)
	for _, hook := range hooks {
		caveats = append(caveats, Reason{Message: message.New("decide.hook", message.Text("event", hook.Event)), Source: hook.Value})
	}
	if retry != nil {
		for _, hook := range e.HooksOn(call, *retry) {
			if !slices.Contains(hooks, hook) {
				caveats = append(caveats, Reason{Message: message.New("decide.retry-hook", message.Text("event", hook.Event)), Source: hook.Value})
			}
		}
	}
	for _, key := range e.Unmodelled() {
		if bearsOn(key.Source.Path()[0], call.Tool) {
			caveats = append(caveats, key)
		}
	}
	for _, unread := range e.settings.Unread() {
		caveats = append(caveats, Reason{Message: unread.Why, Source: unread.At})
	}
	return caveats
}

// bearsOn reports whether the keys under a top-level one can matter to a call of the tool.
func bearsOn(top, tool string) bool {
	switch top {
	case "permissions":
		return true
	case "sandbox":
		return rule.IsShell(tool)
	}
	return rule.IsMCP(tool) || tool == "Skill" || tool == "Agent"
}

// Unmodelled names each key that is in force, bears on the boundary, and is left out of every answer.
func (e *Engine) Unmodelled() []Reason {
	var reasons []Reason
	for _, v := range e.settings.Unmodelled() {
		key := strings.Join(v.Path(), ".")
		if !strings.HasPrefix(key, "sandbox.") || e.sandboxOn && schema.Lookup(v.Path()...).Platforms().Has(e.settings.OS) {
			reasons = append(reasons, Reason{Message: message.New("decide.unmodelled", message.Code("key", key)), Source: v})
		}
	}
	return reasons
}

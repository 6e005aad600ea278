package decide

import (
	"cmp"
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

// LeftOutByFlags names the setting that would have decided a call otherwise, had a flag not kept
// Claude Code from loading its file.
func (e *Engine) LeftOutByFlags(call Call, v Verdict) []Reason {
	flag := cmp.Or(e.settings.Flags.Restricted, e.settings.Flags.SettingSources)
	if !flag.Set() {
		return nil
	}
	then := For(e.settings.WithEveryScope()).Decide(call)
	if then.Same(v) {
		return nil
	}
	name := "--setting-sources"
	if flag == e.settings.Flags.Restricted {
		name = "--restricted"
	}
	reasons := append(slices.Clip(then.Because), then.Placement)
	if i := slices.IndexFunc(reasons, func(r Reason) bool { return r.Source.Set() && e.settings.File(r.Source.File.Path) == nil }); i >= 0 {
		at := reasons[i].Source
		return []Reason{{Source: at, Rule: reasons[i].Rule, Message: message.New("explain.flag-drops-file",
			message.Code("flag", name), message.Text("file", e.settings.Short(at.File.Path)), message.Part("verdict", then.Summary(call.Tool)))}}
	}
	return nil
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

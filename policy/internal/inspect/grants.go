package inspect

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/program"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// ruleGrants gives each file's allow rules in two entries: those that let the agent run anything
// outside the sandbox, and the rest.
func ruleGrants(s *config.Settings) (all []Entry) {
	for _, f := range s.InForce(config.SettingsFile) {
		rules := slices.DeleteFunc(slices.Clone(s.Rules(rule.Allow)), func(r *config.Rule) bool { return r.Source.File != f })
		all = append(all, grants(s, rules, Entry{Kind: Grant})...)
	}
	return all
}

func grants(view *config.Settings, rules []*config.Rule, like Entry) []Entry {
	broad, rest := like, like
	broad.Escapes, broad.Remark = true, message.New("inspect.broad")
	for _, r := range rules {
		e := &rest
		if r.Kind == rule.Dead {
			continue
		} else if opensEverything(view, r) {
			e = &broad
		}
		e.Subjects, e.Source = append(e.Subjects, r.Source.Text()), cmp.Or(e.Source, r.Source)
	}
	return slices.DeleteFunc([]Entry{broad, rest}, func(e Entry) bool { return len(e.Subjects) == 0 })
}

// opensEverything reports whether a rule lets the command line choose any code or host, outside the sandbox.
func opensEverything(view *config.Settings, r *config.Rule) bool {
	if r.Tool != "Bash" {
		return false
	}
	pattern := "*"
	if r.Kind == rule.OnCommand {
		pattern = example.Glob(r.Command)
	}
	risk := program.Assess(pattern)
	return risk.Broad && decide.For(view).ExitUnder(r, decide.DefaultMode, risk.Example).Decision == decision.Allow
}

// settings lists the other keys that widen a boundary, also one that only the user's own settings draw.
func settings(s *config.Settings) (all []Entry) {
	e := s.Effective()
	box := e.Sandbox
	for _, list := range []config.List{e.Permissions.AdditionalDirs, box.Excluded, box.Filesystem.AllowWrite, box.Filesystem.AllowRead, box.Network.AllowedDomains} {
		if len(list.Items) > 0 {
			all = append(all, Entry{Kind: Setting, Name: list.Key, Subjects: texts(list.Items), Source: list.Items[0]})
		}
	}
	values := append([]config.Value{
		box.Enabled.When(false), box.AutoAllow.When(true), box.AllowUnsandboxed.When(true), e.DisableAllHooks.When(true), e.MCP.EnableAll.When(true),
	}, grant.Of(s).Loosenings()...)
	mode, chosenBy := decide.For(s).ChosenMode()
	if mode != decide.DefaultMode && mode != decide.PlanMode && mode != decide.DontAskMode {
		values = append(values, chosenBy)
	}
	for _, v := range append(values, e.Marketplaces...) {
		if v.Set() {
			all = append(all, Entry{Kind: Setting, Name: strings.Join(v.Path(), "."), Subjects: []string{jsontree.Format(v.Node)}, Source: v,
				Escapes: v == chosenBy && mode == decide.BypassMode})
		}
	}
	return all
}

func extensions(s *config.Settings) (all []Entry) {
	for _, e := range s.Extensions() {
		view, gate := reach.ViewOf(s, e), reach.GateOf(s, e, "")
		all = append(all, grants(view, e.Allow, Entry{Kind: Grant, Via: e, Gate: gate})...)
		if mode := e.Mode.Text(); mode == decide.AcceptEditsMode || mode == decide.AutoMode {
			all = append(all, Entry{Kind: Setting, Name: e.Mode.Name(), Subjects: []string{mode}, Source: e.Mode, Via: e, Gate: gate})
		}
		for _, command := range e.Commands {
			// With no rule behind it, a command runs only if it does no more than read.
			if verdict := decide.For(view).Bash(command.Str, "", false); verdict.Decision == decision.Allow && verdict.Rule() != nil {
				_, scripts := outside.Inline(s, e, command)
				entry := Entry{Kind: Inline, Subjects: []string{command.Str}, Source: command, Escapes: verdict.Escapes(), Lines: tellingLines(scripts)}
				entry.Gate, entry.Via = reach.InlineGate(s, e, "")
				all = append(all, entry)
			}
		}
	}
	return all
}

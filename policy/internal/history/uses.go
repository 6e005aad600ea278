package history

import (
	"net/url"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/internal/transcript"
)

// A matcher finds every rule that matches a call. The engine names only the one that decided, and
// by that count a broad rule would look unused behind a narrow one that tidy removes.
type matcher struct {
	*config.Settings
	// others holds the rules that the engine's index of Bash patterns does not.
	others []*config.Rule
	// byTool holds those of others that are about each tool that has been called.
	byTool map[string][]*config.Rule
}

var effects = [...]rule.Effect{rule.Allow, rule.Ask, rule.Deny}

func newMatcher(s *config.Settings) *matcher {
	m := &matcher{Settings: s, byTool: map[string][]*config.Rule{}}
	for _, effect := range effects {
		for _, r := range s.Rules(effect) {
			if r.Kind != rule.Dead && (r.Kind != rule.OnCommand || r.Tool != "Bash") {
				m.others = append(m.others, r)
			}
		}
	}
	return m
}

func (m *matcher) matching(call *transcript.Call, commands []shell.Command, verdict decide.Verdict) map[RuleKey]bool {
	found := map[RuleKey]bool{}
	reasons := slices.Clone(verdict.Because)
	for _, part := range verdict.Parts {
		reasons = append(reasons, part.Because...)
	}
	for _, reason := range reasons {
		if reason.Rule != nil {
			found[KeyOf(reason.Rule)] = true
		}
	}
	for _, c := range commands {
		for _, effect := range effects {
			spellings := c.AllowSpellings()
			if effect != rule.Allow {
				spellings = c.Spellings()
			}
			for _, text := range append(slices.Clip(spellings), subjectOf(call)) {
				for _, r := range decide.For(m.Settings).CommandRules(effect, text) {
					found[KeyOf(r)] = true
				}
			}
		}
	}
	for _, r := range m.rulesAbout(rule.CurrentName(call.Tool)) {
		if m.matches(r, call) {
			found[KeyOf(r)] = true
		}
	}
	return found
}

func (m *matcher) rulesAbout(tool string) []*config.Rule {
	rules, listed := m.byTool[tool]
	if !listed {
		rules = slices.DeleteFunc(slices.Clone(m.others), func(r *config.Rule) bool { return !isAbout(r, tool) })
		m.byTool[tool] = rules
	}
	return rules
}

func isAbout(r *config.Rule, tool string) bool {
	switch r.Kind {
	case rule.WholeTool:
		return r.MatchesTool(tool)
	case rule.OnPath:
		return r.Tool == fileTool(tool)
	case rule.OnDomain:
		return tool == "WebFetch"
	case rule.OnCommand, rule.OnName:
		return r.Tool == tool
	}
	return false
}

// matches takes a rule that is about the call's tool.
func (m *matcher) matches(r *config.Rule, call *transcript.Call) bool {
	switch r.Kind {
	case rule.OnPath:
		file, anchor := fileOf(m.Settings, call), m.Anchor(r)
		return config.Within(file, anchor) && r.Path.Match(file[len(anchor):])
	case rule.OnDomain:
		return r.Domain.Match(hostOf(subjectOf(call)))
	case rule.OnCommand, rule.OnName:
		return r.Command.Match(subjectOf(call))
	}
	return true
}

func subjectOf(call *transcript.Call) string {
	return example.Subject(decide.Call{Tool: call.Tool, Input: call.Input})
}

func commandsOf(s *config.Settings, call *transcript.Call) []shell.Command {
	if call.Tool != "Bash" && call.Tool != "Monitor" {
		return nil
	}
	return shell.Parse(subjectOf(call), shell.Place{Home: s.Home}).Commands
}

// fileTool gives the kind of rule, Read or Edit, that a tool's path is held against, or "".
func fileTool(tool string) string {
	switch tool {
	case "Read", "Grep", "Glob":
		return "Read"
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		return "Edit"
	}
	return ""
}

func fileOf(s *config.Settings, call *transcript.Call) string {
	return absolute(s, call.Dir, subjectOf(call))
}

func absolute(s *config.Settings, dir, name string) string {
	if s.OS == "windows" {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	for _, home := range []string{"~", "$HOME", "${HOME}"} {
		if config.Within(name, home) {
			name = s.Home + name[len(home):]
		}
	}
	return config.Abs(config.Abs(s.Dir, dir), name)
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return rule.NormalHost(parsed.Hostname())
	}
	return ""
}

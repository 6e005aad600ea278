package report

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/redact"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

type gatherer struct {
	*config.Settings
	language
	engine *decide.Engine
}

func gather(s *config.Settings, words language) *facts {
	g := gatherer{s, words, decide.For(s)}
	result := check.Run(s)
	return &facts{
		Version: 1, Language: string(words.printer.Language), Project: g.mask(g.fromHome(s.Dir)), OS: s.OS, ClaudeCode: schema.Release,
		RepoOnly: s.RepoOnly, Mode: g.engine.Mode(""),
		Files: g.files(), Sandbox: g.sandbox(), Summary: g.answers(""), Never: g.nevers(),
		Read: g.readAccess(), Write: g.writeAccess(), Connect: g.connectAccess(), Run: g.runRules(),
		Outside: g.outsiders(), Modes: g.modes(), Layers: g.layers(),
		Findings: g.findings(result.Open), Accepted: g.findings(result.Accepted), Limits: g.limits(),
	}
}

// each maps a list to one that is never nil, so that JSON shows an empty list and not null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (g gatherer) mask(text string) string { return redact.Mask(g.Settings, text) }

func (g gatherer) fromHome(p string) string {
	if g.Home != "/" && config.Within(p, g.Home) {
		return "~" + p[len(g.Home):]
	}
	return p
}

func (g gatherer) sourceOf(v config.Value) *source {
	if !v.Set() {
		return nil
	}
	line, _ := v.File.Position(v.Start)
	return &source{g.Short(v.File.Path), line, g.mask(strings.Join(v.Path(), "."))}
}

func (g gatherer) files() []file {
	present := slices.DeleteFunc(slices.Clone(g.Files), func(f *config.File) bool { return f.Status == config.Absent })
	return each(present, func(f *config.File) file { return file{g.Short(f.Path), f.Scope.String(), f.Status == config.Loaded} })
}

// questions are what a reviewer asks first. Each is put to reach about a file or host that stands for its kind.
func (g gatherer) questions() []question {
	return []question{
		{"read-project", g.say(message.New("report.read-project")), reach.Read, path.Join(g.Dir, example.AnyFile)},
		{"read-home", g.say(message.New("report.read-home")), reach.Read, path.Join(g.Home, "any-folder", example.AnyFile)},
		{"read-keys", g.say(message.New("report.read-keys")), reach.Read, path.Join(g.Home, ".ssh/id_ed25519")},
		{"write-project", g.say(message.New("report.write-project")), reach.Write, path.Join(g.Dir, example.AnyFile)},
		{"write-home", g.say(message.New("report.write-home")), reach.Write, path.Join(g.Home, "any-folder", example.AnyFile)},
		{"write-settings", g.say(message.New("report.write-settings")), reach.Write, path.Join(g.Dir, ".claude/settings.json")},
		{"connect-unlisted", g.say(message.New("report.connect-unlisted")), reach.Connect, example.Probe.Host("*")},
	}
}

type question struct {
	id, text string
	action   reach.Action
	target   string
}

func (g gatherer) answers(mode string) []answer {
	return each(g.questions(), func(q question) answer {
		found, err := reach.Ask(g.Settings, reach.Question{Action: q.action, Target: q.target, Mode: mode})
		if err != nil {
			return answer{ID: q.id, Question: q.text, Status: unknown}
		}
		route := found.Widest()
		if route.Decision.Refused() {
			return answer{ID: q.id, Question: q.text, Status: reach.Status(route.Decision)}
		}
		return answer{q.id, q.text, reach.Status(route.Decision), string(route.Kind), g.sourceOf(route.Source)}
	})
}

const unknown = "unknown"

func (g gatherer) nevers() []never {
	return each(ownfile.Of(g.Settings).Nevers, func(n ownfile.Never) never {
		entry := never{Action: n.Verb, Target: g.mask(n.Target), Status: unknown, Source: g.sourceOf(n.Source)}
		if found, err := reach.Ask(g.Settings, reach.Question{Action: reach.Action(n.Verb), Target: n.Target}); err == nil {
			entry.Status, entry.GitCopy = reach.Status(found.Widest().Decision), g.mask(found.GitCopy(g.Settings))
		}
		return entry
	})
}

func (g gatherer) modes() []mode {
	names := []string{decide.DefaultMode, decide.AcceptEditsMode, decide.PlanMode, decide.DontAskMode, decide.AutoMode, decide.BypassMode}
	return each(names, func(name string) mode {
		if g.engine.Mode(name) != name {
			return mode{Name: name, Description: g.modeDescription(name), Disabled: true}
		}
		return mode{Name: name, Description: g.modeDescription(name), Answers: g.answers(name)}
	})
}

func (g gatherer) outsiders() []outsider {
	return each(outside.List(g.Settings), func(item outside.Item) outsider {
		return outsider{string(item.Kind), g.mask(item.Name), g.mask(item.Runs), item.NeedsApproval, g.sourceOf(item.Value)}
	})
}

func (g gatherer) layers() []layers {
	gated := func(id, actor string, sandboxed bool, tools ...string) layers {
		return layers{id, actor, sandboxed, true, len(g.rules(func(r *config.Rule) bool { return isAbout(r, tools) })), g.hooksFor(tools)}
	}
	on := g.engine.SandboxOn()
	rows := []layers{gated("commands", g.say(message.New("report.shell-commands")), on, "Bash")}
	if on {
		rows = append(rows, gated("unsandboxed-commands", g.say(message.New("report.leaving-commands")), false, "Bash"))
	}
	return append(rows,
		gated("file-tools", g.say(message.New("report.file-tools-named")), false, slices.Concat(readTools, writeTools)...),
		gated("web-tools", g.say(message.New("report.web-tools-named")), false, webTools...),
		gated("mcp-tools", g.say(message.New("report.mcp-tools")), false, anyMCPTool),
		layers{ID: "outside", Actor: g.say(message.New("report.outsiders-themselves"))})
}

const anyMCPTool = "mcp__server__tool"

var (
	readTools  = []string{"Read", "Grep", "Glob"}
	writeTools = []string{"Edit", "Write", "NotebookEdit"}
	webTools   = []string{"WebFetch", "WebSearch"}
)

func isAbout(r *config.Rule, tools []string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool {
		return r.Tool == tool || r.Kind == rule.WholeTool && r.MatchesTool(tool) || tool == anyMCPTool && rule.IsMCP(r.Tool)
	})
}

// hooksFor counts the hooks that can refuse a call of one of the tools.
func (g gatherer) hooksFor(tools []string) int {
	count := 0
	for _, item := range outside.List(g.Settings) {
		if item.Kind != outside.Hook || item.Name != "PreToolUse" {
			continue
		}
		matcher, err := regexp.Compile("^(?:" + item.Matcher + ")$")
		if item.Matcher == "" || item.Matcher == "*" || tools[0] == anyMCPTool && strings.Contains(item.Matcher, "mcp__") ||
			err == nil && slices.ContainsFunc(tools, matcher.MatchString) {
			count++
		}
	}
	return count
}

func (g gatherer) findings(found []*check.Finding) []finding {
	bySeverity := []check.Severity{check.Error, check.Warning, check.Info}
	found = slices.SortedStableFunc(slices.Values(found), func(a, b *check.Finding) int {
		return slices.Index(bySeverity, a.Severity) - slices.Index(bySeverity, b.Severity)
	})
	return each(found, func(f *check.Finding) finding {
		out := finding{Check: f.Check, Severity: string(f.Severity), Value: g.mask(f.Value), Message: g.say(f.Message), detail: g.line(f.Message), Reason: g.mask(f.Reason)}
		if line, _ := f.File.Position(f.Start); f.File.Status != config.Absent {
			out.Source = &source{File: g.Short(f.File.Path), Line: line}
		}
		return out
	})
}

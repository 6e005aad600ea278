package diff

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/program"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
)

// A sidedRule is a rule with the view that anchors its paths.
type sidedRule struct {
	*config.Rule
	side side
}

// calls makes up calls from the rules that changed, then from the rest, then from no rule at all.
func (c *comparison) calls() []decide.Call {
	var changed, kept []sidedRule
	for _, pair := range [][2]side{{c.after, c.before}, {c.before, c.after}} {
		for _, r := range slices.Concat(pair[0].Rules(rule.Deny), pair[0].Rules(rule.Ask), pair[0].Rules(rule.Allow)) {
			if !pair[1].written[identity(r.Source)] {
				changed = append(changed, sidedRule{r, pair[0]})
			} else if pair[0].Settings == c.after.Settings {
				kept = append(kept, sidedRule{r, pair[0]})
			}
		}
	}
	all := slices.Concat(changed, kept)
	var calls []decide.Call
	for _, r := range all {
		calls = append(calls, r.examples()...)
	}
	for _, r := range changed {
		for _, other := range all {
			calls = append(calls, overlaps(r, other)...)
		}
	}
	for _, s := range []side{c.after, c.before} {
		for _, v := range s.List("sandbox.excludedCommands") {
			for _, command := range commandExamples(rule.ParseCommand(v.Text())) {
				calls = append(calls, commandCalls("Bash", command)...)
			}
		}
		for _, dir := range grant.Of(s.Settings).AdditionalDirectories() {
			calls = append(calls, fileCalls(path.Join(dir.Path, reach.AnyFile))...)
		}
	}
	for _, tool := range rule.Tools() {
		calls = append(calls, c.after.typicalCalls(tool)...)
	}
	return calls
}

func commandCalls(tool, command string) []decide.Call {
	return []decide.Call{
		{Tool: tool, Input: map[string]any{"command": command}},
		{Tool: tool, Input: map[string]any{"command": command, decide.RetryParameter: true}},
	}
}

func fileCalls(file string) []decide.Call {
	return []decide.Call{
		{Tool: "Read", Input: map[string]any{"file_path": file}},
		{Tool: "Write", Input: map[string]any{"file_path": file, "content": ""}},
	}
}

func fetchCall(host string) decide.Call {
	return decide.Call{Tool: "WebFetch", Input: map[string]any{"url": reach.URL(host, 443), "prompt": "Summarise the page."}}
}

// typicalCalls are calls of a tool that no particular rule is about.
func (s side) typicalCalls(tool string) []decide.Call {
	switch field := rule.PrimaryParameter(tool); {
	case rule.IsShell(tool):
		return slices.Concat(commandCalls(tool, "curl https://example.com/"), commandCalls(tool, "any-command"),
			commandCalls(tool, "ls"), commandCalls(tool, "rm -i "+reach.AnyFile))
	case tool == "WebFetch":
		return []decide.Call{fetchCall(reach.ExampleHost("*"))}
	case strings.HasSuffix(field, "path"):
		return []decide.Call{
			{Tool: tool, Input: map[string]any{field: path.Join(s.Dir, reach.AnyFile)}},
			{Tool: tool, Input: map[string]any{field: path.Join(s.Home, "any-folder/any-file")}},
		}
	}
	return []decide.Call{{Tool: tool, Input: map[string]any{}}}
}

func commandExamples(pattern rule.Command) []string {
	text := pattern.Text
	if pattern.Form == rule.Prefix {
		text += " *"
	}
	return []string{program.Assess(text).Example, pattern.Example("x"), pattern.Example("--any y"), strings.TrimSpace(pattern.Example(""))}
}

func (r sidedRule) examples() []decide.Call {
	var calls []decide.Call
	switch r.Kind {
	case rule.WholeTool:
		tool := strings.ReplaceAll(r.Tool, "*", "any")
		if rule.IsMCP(tool) && strings.Count(tool, "__") == 1 {
			tool += "__any"
		}
		calls = r.side.typicalCalls(tool)
	case rule.OnCommand:
		for _, command := range commandExamples(r.Command) {
			calls = append(calls, commandCalls(r.Tool, command)...)
		}
	case rule.OnPath:
		for _, file := range r.pathExamples() {
			calls = append(calls, fileCalls(file)...)
		}
	case rule.OnDomain:
		calls = append(calls, fetchCall(reach.ExampleHost(string(r.Domain))))
	case rule.OnName:
		name := r.Command.Example("x")
		calls = append(calls, decide.Call{Tool: r.Tool, Input: map[string]any{nameField(r.Tool): name}})
	case rule.OnParameter:
		for _, call := range r.side.typicalCalls(r.Tool) {
			call.Input[r.Parameter.Name] = parameterExample(r.Parameter.Value)
			calls = append(calls, call)
		}
	}
	return calls
}

func nameField(tool string) string {
	if tool == "Skill" {
		return "skill"
	}
	return "subagent_type"
}

func parameterExample(pattern string) any {
	if pattern == "true" || pattern == "*" {
		return true
	}
	return strings.ReplaceAll(pattern, "*", "x")
}

// pathExamples gives files that the rule matches, at its own level, below it, and at depth.
func (r sidedRule) pathExamples() []string {
	anchor, pattern := r.side.Anchor(r.Rule), r.Path.Pattern
	var files []string
	for _, glob := range []string{pattern, strings.ReplaceAll(pattern, "**/", "sub/"), strings.ReplaceAll(pattern, "*.", "any-name.")} {
		example := reach.Example(glob)
		files = append(files, path.Join(anchor, example), path.Join(anchor, example, "sub/any-file"))
		if r.Path.AnyDepth {
			files = append(files, path.Join(anchor, "sub", example))
		}
	}
	return files
}

// overlaps makes up calls that two rules with different effects both match. Taking away
// ask "Bash(* --force)" matters only for what something else allows, such as "git push --force".
func overlaps(a, b sidedRule) []decide.Call {
	if a.Kind != b.Kind || a.Effect == b.Effect {
		return nil
	}
	var calls []decide.Call
	for _, pair := range [][2]sidedRule{{a, b}, {b, a}} {
		outer, inner := pair[0], pair[1]
		switch {
		case a.Kind == rule.OnCommand && mayOverlap(outer.Command, inner.Command):
			filler := strings.TrimSpace(strings.TrimPrefix(inner.Command.Example(""), inner.Command.Lead()))
			if command := outer.Command.Example(filler); inner.Command.Match(command) {
				calls = append(calls, commandCalls(a.Tool, command)...)
			}
		case a.Kind == rule.OnPath && strings.HasSuffix(outer.Path.Pattern, "*") && (inner.Path.AnyDepth || strings.Contains(inner.Path.Pattern, "**/")):
			folder := path.Dir(path.Join(outer.side.Anchor(outer.Rule), reach.Example(outer.Path.Pattern)))
			tail := inner.Path.Pattern[max(0, strings.Index(inner.Path.Pattern, "**/")):]
			calls = append(calls, fileCalls(path.Join(folder, reach.Example(tail)))...)
		}
	}
	return calls
}

func mayOverlap(outer, inner rule.Command) bool {
	return outer.Form != rule.Exact && inner.Form == rule.Wildcard && strings.HasPrefix(outer.Lead(), inner.Lead())
}

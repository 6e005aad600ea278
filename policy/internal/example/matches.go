package example

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
)

// Glob writes a command pattern with * for any text, whichever form it was written in.
func Glob(pattern rule.Command) string {
	if pattern.Form == rule.Prefix {
		return pattern.Text + " *"
	}
	return pattern.Text
}

// Commands lists commands that the pattern matches, the most telling harmless one first.
func (style Style) Commands(pattern rule.Command) []string {
	risk := program.Assess(Glob(pattern))
	commands := []string{risk.Example, style.Command(pattern), pattern.Example("--help")}
	if style == Probe {
		commands = []string{risk.Example, style.Command(pattern), pattern.Example("--any y"), pattern.Example("")}
	} else if !risk.Broad { // as it stands it may do real work, as "git push" does
		slices.Reverse(commands)
	}
	return slices.DeleteFunc(slices.Compact(commands), func(command string) bool { return command == "" || !pattern.Match(command) })
}

// Call gives the plainest call that a rule matches. A dead or negated rule has none.
func (style Style) Call(s *config.Settings, r *config.Rule) (call decide.Call, found bool) {
	switch r.Kind {
	case rule.WholeTool:
		if rule.IsShell(r.Tool) {
			return Shell(r.Tool, "make"), true
		}
		return Typical(s, style.Tool(r.Tool))[0], true
	case rule.OnCommand:
		return Shell(r.Tool, style.Command(r.Command)), true
	case rule.OnPath:
		glob := r.Path.Pattern
		if strings.HasSuffix(glob, "/") {
			glob += "**"
		}
		relative := style.Path(glob)
		return File(r.Tool, path.Join(s.Anchor(r), relative)), !r.Path.Negated && r.Path.Match(relative)
	case rule.OnDomain:
		return Fetch(style.Host(string(r.Domain)), 0), true
	case rule.OnName:
		return Named(r.Tool, style.Command(r.Command)), true
	case rule.OnParameter:
		return withParameter(Typical(s, r.Tool)[0], r.Parameter), true
	}
	return decide.Call{}, false
}

// Calls gives calls of every shape that a rule could bear on, for comparing two sets of rules:
// commands with their retries, and both a read and a write of each file.
func Calls(s *config.Settings, r *config.Rule) []decide.Call {
	var calls []decide.Call
	switch r.Kind {
	case rule.WholeTool:
		calls = Typical(s, Probe.Tool(r.Tool))
	case rule.OnCommand:
		calls = WithRetries(r.Tool, Probe.Commands(r.Command)...)
	case rule.OnPath:
		for _, file := range Files(s, r) {
			calls = append(calls, Read(file), Write(file))
		}
	case rule.OnParameter:
		for _, call := range Typical(s, r.Tool) {
			calls = append(calls, withParameter(call, r.Parameter))
		}
	default:
		if call, found := Probe.Call(s, r); found {
			calls = append(calls, call)
		}
	}
	return calls
}

func withParameter(call decide.Call, p rule.Parameter) decide.Call {
	if call.Input[p.Name] = strings.ReplaceAll(p.Value, "*", "x"); p.Value == "true" || p.Value == "*" {
		call.Input[p.Name] = true
	}
	return call
}

// Files gives files that a path rule matches: at its own level, below it, and at depth.
func Files(s *config.Settings, r *config.Rule) []string {
	anchor, glob := s.Anchor(r), r.Path.Pattern
	var files []string
	for _, file := range slices.Compact([]string{Probe.Path(glob), Probe.DeepPath(glob), Probe.Path(strings.ReplaceAll(glob, "*.", "any-name."))}) {
		files = append(files, path.Join(anchor, file), path.Join(anchor, file, "sub", AnyFile))
		if r.Path.AnyDepth {
			files = append(files, path.Join(anchor, "sub", file))
		}
	}
	return files
}

// Overlap gives calls that both rules match, found by putting inner's pattern in the place of
// outer's wildcard: "git push *" and "git * --force" give "git push --force". S anchors outer.
func Overlap(s *config.Settings, outer, inner *config.Rule) []decide.Call {
	switch {
	case outer.Kind != inner.Kind:
	case outer.Kind == rule.OnCommand && mayOverlap(outer.Command, inner.Command):
		filler := strings.TrimSpace(strings.TrimPrefix(inner.Command.Example(""), inner.Command.Lead()))
		if command := outer.Command.Example(filler); inner.Command.Match(command) {
			return WithRetries(outer.Tool, command)
		}
	case outer.Kind == rule.OnPath && strings.HasSuffix(outer.Path.Pattern, "*") && (inner.Path.AnyDepth || strings.Contains(inner.Path.Pattern, "**/")):
		folder := path.Dir(path.Join(s.Anchor(outer), Probe.Path(outer.Path.Pattern)))
		file := path.Join(folder, Probe.Path(inner.Path.Pattern[max(0, strings.Index(inner.Path.Pattern, "**/")):]))
		return []decide.Call{Read(file), Write(file)}
	}
	return nil
}

func mayOverlap(outer, inner rule.Command) bool {
	return outer.Form != rule.Exact && inner.Form == rule.Wildcard && strings.HasPrefix(outer.Lead(), inner.Lead())
}

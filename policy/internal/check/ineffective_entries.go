package check

import (
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// ineffectiveEntries covers the lists under "sandbox", and the matchers of hooks.
func (p *pass) ineffectiveEntries() {
	p.ineffectiveExclusions()
	for _, list := range []string{"allowedDomains", "deniedDomains"} {
		for _, v := range p.List("sandbox.network." + list) {
			p.judgeHost(v, list == "deniedDomains")
		}
	}
	for _, list := range pathLists() {
		for _, v := range p.List("sandbox.filesystem." + list) {
			if why, meant := p.sandboxPathFlaw(v.Text()); why != "" {
				f := p.report(v, "%s does not cover what it seems to, because %s.", quote(v.Str), why)
				if len(meant) > 0 {
					f.offer(rewrite(v, meant).safeIf(isDenial(list)))
				}
			}
		}
	}
	for _, event := range []string{"PreToolUse", "PostToolUse", "PermissionRequest"} {
		for _, group := range p.List("hooks." + event) {
			p.judgeMatcher(group.At("matcher"))
		}
	}
}

func isDenial(list string) bool { return strings.HasPrefix(list, "deny") }

func (p *pass) ineffectiveExclusions() {
	exclusions := exclusionsOf(p.Settings).all
	open := map[string]bool{}
	for _, e := range exclusions {
		if e.Form != rule.Exact {
			open[e.Lead()] = true
		}
	}
	for _, e := range exclusions {
		// Neither repair is safe: each takes more commands out of the sandbox.
		if inner, ok := strings.CutPrefix(e.source.Str, "Bash("); ok {
			p.report(e.source, "%s excludes nothing, because an exclusion is a bare command pattern.", quote(e.source.Str)).
				offer(replacement(e.source, strings.TrimSuffix(inner, ")")), removal(e.source, "Remove it"))
		} else if e.isNameOnly() && !open[e.Text] {
			p.report(e.source, "This excludes %s only when it has no arguments; with any, it stays in the sandbox.", quote(e.Text)).
				offer(replacement(e.source, e.Text+" *"), removal(e.source, "Remove it"))
		}
	}
}

func (p *pass) judgeHost(v config.Value, denies bool) {
	text := v.Text()
	if denies {
		text = strings.TrimSuffix(text, ".")
	}
	if _, valid := grant.ParseHostPattern(text); valid {
		return
	}
	f := p.report(v, "%s matches no host. An entry is a name, *.name or an address, with an optional port and nothing else.", quote(v.Text()))
	host := strings.TrimSpace(text)
	_, rest, isURL := strings.Cut(host, "://")
	if isURL {
		host = rest
	}
	host, below, _ := strings.Cut(strings.TrimPrefix(host, "domain:"), "/")
	isRange := !isURL && below != "" && strings.Trim(below, "0123456789") == ""
	if host = strings.TrimSuffix(strings.TrimSuffix(host, ":*"), "."); strings.HasPrefix(host, ".") {
		host = "*" + host
	}
	if ascii, err := idna.ToASCII(strings.ToLower(host)); err == nil && !isRange {
		if _, valid := grant.ParseHostPattern(ascii); valid {
			f.offer(replacement(v, ascii).safeIf(denies))
		}
	}
	f.offer(removal(v, "Remove it"))
}

func (p *pass) sandboxPathFlaw(text string) (why string, meant []string) {
	for _, home := range []string{"$HOME", "${HOME}", "%USERPROFILE%"} {
		if rest, found := strings.CutPrefix(text, home); found && (rest == "" || rest[0] == '/') {
			return rule.VariableInPath.String(), []string{"~" + rest}
		}
	}
	switch alternatives := expandBraces(text); {
	case strings.HasPrefix(text, "$"):
		return rule.VariableInPath.String(), nil
	case len(alternatives) > 1 && !p.Disk.Exists(config.Abs(p.Dir, strings.Replace(text, "~", p.Home, 1))):
		return rule.BracesInPath.String(), alternatives
	case strings.HasPrefix(text, "Read(") || strings.HasPrefix(text, "Edit(") || strings.HasPrefix(text, "Write("):
		return "this list takes paths, not permission rules", nil
	}
	return "", nil
}

func (p *pass) judgeMatcher(matcher config.Value) {
	names := strings.Split(matcher.Text(), "|")
	if tool, _, scoped := strings.Cut(matcher.Text(), "("); scoped && len(names) == 1 && (rule.IsShell(tool) || tool == "Read" || tool == "Edit" || tool == "Write") && !strings.Contains(matcher.Str, "(.*)") {
		p.report(matcher, "This hook never runs, because a matcher sees only the tool's name, not its input.").offer(replacement(matcher, tool))
		return
	}
	spelled := slices.Clone(names)
	for i, name := range names {
		if tool := rule.ToolSpelled(name); tool != "" && !strings.Contains(name, " ") {
			spelled[i] = tool
		}
	}
	if !slices.Equal(names, spelled) {
		p.report(matcher, "This hook misses the calls it is meant for, because %s.", rule.MiscasedTool).offer(replacement(matcher, strings.Join(spelled, "|")))
	}
}

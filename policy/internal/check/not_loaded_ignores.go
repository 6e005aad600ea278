package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// ignoreLists reports .claudeignore and ignorePatterns, unless deny rules already do their job.
func (p *pass) ignoreLists() {
	for _, file := range p.Present(config.IgnoreFile) {
		if p.hookReadsIgnoreFile() {
			break
		}
		var patterns []config.Value
		at := 0
		for line := range strings.Lines(file.Text) {
			if text := strings.TrimRight(line, " \t\r\n"); text != "" && text[0] != '#' {
				patterns = append(patterns, within(rootOf(file), &jsontree.Node{Kind: jsontree.String, Str: text, Start: at, End: at + len(text)}))
			}
			at += len(line)
		}
		p.ignoredPatterns(".claudeignore", patterns)
	}
	lists := slices.Concat(p.Written("ignorePatterns"), p.Written("permissions.ignorePatterns"))
	for _, entry := range p.StateEntries() {
		lists = append(lists, entry.At("ignorePatterns"))
	}
	for _, list := range lists {
		p.ignoredPatterns("ignorePatterns", list.List())
	}
}

func (p *pass) hookReadsIgnoreFile() bool {
	return slices.ContainsFunc(outside.Commands(p.Settings), func(c outside.Command) bool {
		return c.Name == "PreToolUse" && slices.ContainsFunc(c.Texts(), func(text outside.Text) bool {
			return strings.Contains(text.Source, "claudeignore") || strings.Contains(text.Source, "claude-ignore")
		})
	})
}

func (p *pass) ignoredPatterns(name string, patterns []config.Value) {
	var open []config.Value
	var rules []string
	hasExceptions := false
	for _, v := range patterns {
		if strings.HasPrefix(v.Text(), "!") || strings.Trim(v.Text(), "/") == "" {
			hasExceptions = true
		} else if glob := globOfIgnored(v.Str); !p.engine.Denies("Read", path.Join(p.Dir, example.Witness.Path(glob))) {
			open, rules = append(open, v), append(rules, "Read("+glob+")")
		}
	}
	if len(open) == 0 {
		return
	}
	shown := message.Each(open, func(v config.Value) message.Message { return message.Quoted(v.Str) })
	f := p.report(open[0], message.New("finding.ignore-list", message.Code("name", name), message.ShortList("patterns", shown)))
	near := open[0].File
	if near.Kind == config.StateFile {
		near = cmp.Or(p.Main(config.SettingsFile, config.Local), near)
	}
	// The sandbox would hide the same files from builds, and such lists are full of node_modules and dist.
	f.offer(p.newRules(near, rule.Deny, rules...).safeIf(!p.sandboxed && !hasExceptions)).Value = name
}

// globOfIgnored writes a line of a gitignore file as the pattern of a rule that means the same.
func globOfIgnored(line string) string {
	name, isFolder := strings.CutSuffix(strings.TrimPrefix(line, "./"), "/")
	if isFolder {
		name += "/**"
	}
	if strings.HasPrefix(name, "**/") {
		return name
	}
	if strings.Contains(strings.TrimSuffix(line, "/"), "/") {
		return "./" + strings.TrimPrefix(name, "/")
	}
	return "**/" + name
}

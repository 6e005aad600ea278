package check

import (
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// A leak is a Read or Edit deny rule that the sandbox enforces only in part.
type leak struct {
	*config.Rule
	isOpen func(file string) bool
	// existing lists files that slip now.
	existing []string
}

// openToCommands reports the deny rules that cover more for the tools than for commands.
func (p *pass) openToCommands() {
	leaks := p.leaks()
	p.findExisting(leaks)
	type group struct {
		file *config.File
		tool string
	}
	future := map[group][]*leak{}
	var order []group
	for _, l := range leaks {
		if len(l.existing) == 0 {
			g := group{l.Source.File, l.Tool}
			if future[g] = append(future[g], l); len(future[g]) == 1 {
				order = append(order, g)
			}
			continue
		}
		shown := message.Each(l.existing, func(file string) message.Message { return message.Quoted(p.Short(file)) })
		says := message.New("finding.read-leaks", message.Code("rule", l.Text), message.ShortList("files", shown), message.Part("why", whyItLeaks(l)))
		if l.Tool == "Edit" {
			says = message.New("finding.write-leaks", message.Code("rule", l.Text), message.ShortList("files", shown), message.Part("why", whyItLeaks(l)))
		}
		p.report(l.Source, says).offer(p.otherHalf(l))
	}
	for _, g := range order {
		p.futureLeaks(future[g])
	}
}

// futureLeaks gives one file's leaks of one tool, through which nothing slips yet, a finding between them.
func (p *pass) futureLeaks(leaks []*leak) {
	first := leaks[0]
	says := message.New("finding.read-may-leak", message.Code("rule", first.Text), message.Part("why", whyItLeaks(first)))
	if first.Tool == "Edit" {
		says = message.New("finding.write-may-leak", message.Code("rule", first.Text), message.Part("why", whyItLeaks(first)))
	}
	f := p.report(first.Source, says).as(Info)
	var halves []Fix
	for i, l := range leaks {
		if half := p.otherHalf(l); half.Change != nil || i == 0 {
			halves = append(halves, half)
		}
		if i <= mostRelated {
			f.see(l.Source, message.New("finding.see-same", message.Code("rule", l.Text)))
		}
	}
	f.offer(together("hide-at-any-depth", message.New("findingfix.hide-at-any-depth"), halves...).safeIf(true))
}

func whyItLeaks(l *leak) message.Message {
	switch {
	case escapesWildcard(l.Rule):
		return message.New("finding.leak-escape")
	case l.Tool == "Edit" && strings.ContainsAny(strings.TrimSuffix(l.Path.Pattern, "/**"), wildcards):
		return message.New("finding.leak-wildcard")
	case l.Path.AnyDepth:
		return message.New("finding.leak-depth")
	}
	return message.New("finding.leak-root")
}

func (p *pass) leaks() []*leak {
	// A repository's rules must hold for every teammate, and Linux enforces the least.
	linux := sync.OnceValue(func() *grant.Files { return grant.Of(onLinux(p.actual)).Files() })
	var leaks []*leak
	for _, r := range p.Rules(rule.Deny) {
		if r.Kind != rule.OnPath || r.Problem != rule.NoProblem || r.Path.Negated || isEnforcedWhole(r) {
			continue
		}
		files := grant.Of(p.Settings).Files()
		if p.OS != "linux" && r.Source.File.Scope.InRepository() {
			files = linux()
		}
		l := &leak{Rule: r, isOpen: func(file string) bool { return files.Read(file).Allowed() }}
		if r.Tool == "Edit" {
			l.isOpen = func(file string) bool { return files.Write(file).Allowed() }
		}
		base := p.Anchor(r)
		if r.Path.AnyDepth {
			base = path.Join(base, exampleName)
		} else if r.Path.Anchor == rule.AtRoot && strings.HasPrefix(r.Path.Pattern, "**/") {
			base = p.Dir
		}
		if l.isOpen(path.Join(base, example.Witness.DeepPath(r.Path.Pattern))) {
			leaks = append(leaks, l)
		}
	}
	return leaks
}

// isEnforcedWhole spares the search for rules that mean the same to the tools and to the sandbox.
func isEnforcedWhole(r *config.Rule) bool {
	pattern := strings.TrimSuffix(r.Path.Pattern, "/**")
	if r.Path.AnyDepth || escapesWildcard(r) {
		return false
	}
	return r.Tool == "Read" && r.Path.Anchor != rule.AtRoot || !strings.ContainsAny(pattern, wildcards)
}

// escapesWildcard reports whether a rule has one of the escapes that the sandbox misreads.
func escapesWildcard(r *config.Rule) bool {
	return slices.ContainsFunc([]string{`\[`, `\]`, `\*`, `\?`}, func(escape string) bool { return strings.Contains(r.Path.Pattern, escape) })
}

// otherHalf closes a leak as far as the sandbox can: by a glob for reads, by name for writes.
func (p *pass) otherHalf(l *leak) Fix {
	file, key := l.Source.File, "sandbox.filesystem.denyWrite"
	var paths []string
	byGlob := l.Tool == "Read" && l.Path.AnyDepth && !escapesWildcard(l.Rule)
	switch {
	case byGlob && file.Scope == config.User: // its relative sandbox paths start elsewhere
		return p.newRules(file, rule.Deny, "Read(**/"+l.Path.Pattern+")").safeIf(true)
	case byGlob:
		name := strings.TrimSuffix(l.Path.Pattern, "/**")
		if strings.TrimSpace(name) != name {
			name += "/**" // the sandbox drops spaces from the end of an entry
		}
		key, paths = "sandbox.filesystem.denyRead", []string{"./**/" + strings.ReplaceAll(name, `\`, "")}
	case len(l.existing) == 0 || !file.Scope.InRepository():
		return Fix{}
	default:
		if l.Tool == "Read" {
			key = "sandbox.filesystem.denyRead"
		}
		for _, existing := range l.existing {
			paths = append(paths, "."+existing[len(p.Dir):])
		}
	}
	return Fix{ID: "add-entries", Title: message.New("findingfix.add-entries", message.ShortList("entries", plain(paths)), message.Text("key", key)), Safe: true, Change: func(d *config.Draft) {
		for _, entry := range paths {
			d.Append(file, key, entry)
		}
	}}
}

const mostExisting = 20

// findExisting searches the project, breadth first, for what the leaks let through.
func (p *pass) findExisting(leaks []*leak) {
	byKey := map[string][]*leak{}
	for _, l := range leaks {
		if keys := l.Path.Keys(); p.Anchor(l.Rule) == p.Dir || l.Path.Anchor == rule.AtRoot {
			// The last key is of the matched name itself only if that name has one.
			last, key := strings.ToLower(path.Base(strings.TrimSuffix(l.Path.Pattern, "/**"))), ""
			if len(keys) > 0 && strings.HasSuffix(last, keys[len(keys)-1]) {
				key = keys[len(keys)-1]
			}
			byKey[key] = append(byKey[key], l)
		}
	}
	if len(byKey) == 0 {
		return
	}
	const mostFolders = 200
	for file, isDir := range p.projectTree(mostFolders, func(string) bool { return true }) {
		name := strings.ToLower(path.Base(file))
		for _, key := range slices.Compact([]string{name, path.Ext(name), ""}) {
			for _, l := range byKey[key] {
				p.noteIfSlips(l, file, isDir)
			}
		}
	}
}

func (p *pass) noteIfSlips(l *leak, file string, isDir bool) {
	if len(l.existing) < mostExisting && l.Path.MatchExactly(rule.Segments(file[len(p.Anchor(l.Rule)):]), isDir) &&
		p.engine.PathRule(rule.Deny, l.Tool, file) != nil && l.isOpen(file) {
		l.existing = append(l.existing, file)
	}
}

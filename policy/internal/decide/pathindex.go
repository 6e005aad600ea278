package decide

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
)

// pathIndex files the Read or Edit rules of one list under a name that their paths must hold.
type pathIndex struct {
	byKey map[string][]pathEntry
	// byStem holds the rules that have no such name, such as "secret*", by how a name must start.
	byStem map[string][]pathEntry
}

type pathEntry struct {
	rule    *config.Rule
	anchor  []string
	pattern rule.Path
}

func (e *Engine) indexPaths(effect rule.Effect, tool string) *pathIndex {
	x := &pathIndex{byKey: map[string][]pathEntry{}, byStem: map[string][]pathEntry{}}
	anchors := map[string][]string{}
	addAt := func(anchor string, r *config.Rule) {
		if _, done := anchors[anchor]; !done {
			anchors[anchor] = segments(anchor)
		}
		x.add(pathEntry{r, anchors[anchor], r.Path})
	}
	links := linkFinder{e.settings.Disk, map[string]string{}}
	for _, r := range e.settings.Rules(effect) {
		if r.Kind != rule.OnPath || r.Tool != tool {
			continue
		}
		anchor := e.settings.Anchor(r)
		addAt(anchor, r)
		// A restriction reaches further than a grant: into added folders, and through links.
		switch {
		case effect == rule.Allow:
		case r.Path.Anchor == rule.AtStart && !e.has(release.RulesCoverAddedDirs):
		case r.Path.Anchor == rule.AtStart:
			for _, dir := range e.workingDirs()[1:] {
				addAt(dir.named, r)
			}
		default:
			if target := links.realPattern(anchor, r.Path.Pattern); target != "" {
				x.add(pathEntry{r, nil, rule.ParsePath("/"+posix(target), effect)})
			}
		}
	}
	return x
}

// add picks the least used key, so that rules which share a folder or a name still spread out.
func (x *pathIndex) add(entry pathEntry) {
	best := ""
	for _, key := range entry.pattern.Keys() {
		if best == "" || len(x.byKey[key]) <= len(x.byKey[best]) {
			best = key
		}
	}
	if stem := entry.pattern.Stem(); best == "" && stem != "" {
		x.byStem[stem] = append(x.byStem[stem], entry)
	} else {
		x.byKey[best] = append(x.byKey[best], entry)
	}
}

// posix writes C:/x as /C/x, which is how rules name it.
func posix(p string) string {
	if len(p) > 2 && p[1] == ':' {
		return "/" + p[:1] + p[2:]
	}
	return p
}

func segments(absolute string) []string { return rule.Segments(posix(absolute)) }

func (x *pathIndex) match(absolute string) *config.Rule {
	if len(x.byKey)+len(x.byStem) == 0 {
		return nil
	}
	names := segments(absolute)
	candidates := slices.Clone(x.byKey[""])
	for _, name := range names {
		candidates = append(candidates, x.byKey[name]...)
		if extension := path.Ext(name); extension != "" && extension != name {
			candidates = append(candidates, x.byKey[extension]...)
		}
		for end := 1; end <= len(name) && len(x.byStem) > 0; end++ {
			candidates = append(candidates, x.byStem[name[:end]]...)
		}
	}
	for _, entry := range candidates {
		if !entry.pattern.Negated && entry.covers(names, candidates) {
			return entry.rule
		}
	}
	return nil
}

// covers reports whether the entry names the path or a folder above it, and no later negation in
// the same file names that same path or folder.
func (p pathEntry) covers(names []string, others []pathEntry) bool {
	if len(names) <= len(p.anchor) || !slices.Equal(names[:len(p.anchor)], p.anchor) {
		return false
	}
	names = names[len(p.anchor):]
	for depth := 1; depth <= len(names); depth++ {
		here, isFolder := names[:depth], depth < len(names)
		if p.pattern.MatchExactly(here, isFolder) && !slices.ContainsFunc(others, func(other pathEntry) bool {
			return other.negates(p) && other.pattern.MatchExactly(here, isFolder)
		}) {
			return true
		}
	}
	return false
}

func (p pathEntry) negates(earlier pathEntry) bool {
	return p.pattern.Negated && earlier.pattern.Anchor == rule.AtStart &&
		p.rule.Source.File == earlier.rule.Source.File && p.rule.Source.Start > earlier.rule.Source.Start
}

// linkFinder resolves the folders that patterns start with, looking at each only once.
type linkFinder struct {
	disk config.Disk
	// resolved holds "" for what does not exist.
	resolved map[string]string
}

// realPattern rewrites a pattern that leads through a symbolic link, and gives "" for any other.
func (l linkFinder) realPattern(anchor, pattern string) string {
	written, target := anchor, l.resolve(anchor)
	for pattern != "" && target != "" {
		name, rest, _ := strings.Cut(pattern, "/")
		if strings.ContainsAny(name, `*?[\`) || name == ".." || l.resolve(path.Join(written, name)) == "" {
			break
		}
		written, pattern = path.Join(written, name), rest
		target = l.resolve(written)
	}
	if target == "" || target == written {
		return ""
	}
	return path.Join(target, pattern)
}

func (l linkFinder) resolve(p string) string {
	target, done := l.resolved[p]
	if !done {
		if l.disk.Exists(p) {
			target = l.disk.Resolve(p)
		}
		l.resolved[p] = target
	}
	return target
}

// PathRule finds a rule of the list and of the tool "Read" or "Edit" that covers an absolute path.
// It follows no links in that path, and leaves out rules for the whole tool.
func (e *Engine) PathRule(effect rule.Effect, tool, absolute string) *config.Rule {
	if tool == "Read" {
		return e.rules[effect].reads().match(absolute)
	}
	return e.rules[effect].edits().match(absolute)
}

package reach

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// A subject is one concrete file, or one host and port, that stands for part of the target.
type subject struct {
	path string
	host string
	port int
}

func (at subject) String() string {
	if at.path != "" {
		return at.path
	}
	if strings.Contains(at.host, ":") {
		return fmt.Sprintf("[%s]:%d", at.host, at.port)
	}
	return fmt.Sprintf("%s:%d", at.host, at.port)
}

func (at subject) url() string { return example.URL(at.host, at.port) }

func (f *finder) understand(target string) (*Answer, []subject, error) {
	if strings.TrimSpace(target) == "" || strings.Contains(target, "\x00") {
		return nil, nil, message.New("reach.empty-target").Err()
	}
	switch f.action {
	case Read, Write:
		return f.understandPath(target)
	case Connect:
		return f.understandHost(target)
	}
	return nil, nil, message.New("reach.unknown-action", message.Text("action", strconv.Quote(string(f.action)))).Err()
}

// maxFilesSeen bounds the look into a folder. Rules, not files, decide what is open, and every rule
// that could open a part of the folder gets a subject of its own.
const maxFilesSeen = 32

func (f *finder) understandPath(target string) (*Answer, []subject, error) {
	s := f.settings
	text := strings.TrimSuffix(target, "/**")
	p := s.Locate(s.Dir, text)
	exists := s.Disk.Exists(p)
	if !exists && strings.ContainsAny(text, "*?") {
		return nil, nil, message.New("reach.wildcard-target", message.Text("target", strconv.Quote(target))).Err()
	}
	ruled, unnamed := f.openedBelow(p), subject{path: path.Join(p, example.AnyFile)}
	// A folder may be missing here, as a data folder is in CI. Rules about its contents give it away.
	// Other modes than the default one also tell a protected file from a name below it.
	byRules := newFinder(s, Question{Action: f.action, Mode: decide.DefaultMode, Inside: f.inside})
	folder := s.Disk.IsDir(p) || !exists && (text != target || strings.HasSuffix(text, "/") || len(ruled) > 0 ||
		byRules.treatmentOf(unnamed) != byRules.treatmentOf(subject{path: p}))
	if !folder {
		return &Answer{Target: p}, []subject{{path: p}}, nil
	}
	subjects := slices.Concat(f.filesIn(p), []subject{unnamed, {path: path.Join(p, "sub/x.y")}}, ruled)
	return &Answer{Target: p, Folder: true}, f.oneOfEachTreatment(subjects), nil
}

// filesIn lists files of a folder, nearest first.
func (f *finder) filesIn(dir string) []subject {
	var files []subject
	seen := 0
	for queue := []string{dir}; len(queue) > 0 && seen < maxFilesSeen; queue = queue[1:] {
		entries, _ := f.settings.Disk.ReadDir(queue[0])
		for _, entry := range entries[:min(len(entries), maxFilesSeen-seen)] {
			seen++
			if p := path.Join(queue[0], entry.Name()); entry.IsDir() {
				queue = append(queue, p)
			} else if entry.Type().IsRegular() {
				files = append(files, subject{path: p})
			}
		}
	}
	return files
}

// openedBelow makes up a file in the folder for each rule and grant that could open a part of it.
func (f *finder) openedBelow(dir string) []subject {
	s := f.settings
	var subjects []subject
	add := func(base, pattern string) { subjects = append(subjects, f.filesLike(dir, base, pattern)...) }
	exists := s.Disk.Exists(dir)
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		for _, r := range s.Rules(effect) {
			// A pattern for any depth fits below every name, so it cannot show that a missing one is a folder.
			anywhere := r.Path.AnyDepth || strings.Contains(r.Path.Pattern, "**/")
			if r.Kind != rule.OnPath || effect != rule.Allow && !r.Path.Negated || anywhere && !exists && !named(dir, r.Path.Pattern) {
				continue
			}
			add(s.Anchor(r), r.Path.Pattern)
			if r.Path.AnyDepth {
				add(dir, r.Path.Pattern)
			}
		}
	}
	files := CommandAccess(s, f.inside).Files()
	for _, e := range slices.Concat(files.Writable(), files.Reopened(), grant.Of(s).AdditionalDirectories()) {
		add(e.Path, e.Glob)
	}
	return subjects
}

// openedByRules does the same for the allow rules of a skill.
func (f *finder) openedByRules(allow []*config.Rule) (subjects []subject) {
	for _, r := range allow {
		if r.Kind == rule.OnPath && f.answer.Folder {
			subjects = append(subjects, f.filesLike(f.answer.Target, f.settings.Anchor(r), r.Path.Pattern)...)
		} else if r.Kind == rule.OnDomain && f.action == Connect {
			host := example.Probe.Host(string(r.Domain))
			if suffix, wild := strings.CutPrefix(f.answer.Target, "*"); wild && strings.HasSuffix(host, suffix) {
				subjects = append(subjects, subject{host: host, port: 443})
			}
		}
	}
	return subjects
}

func (f *finder) filesLike(dir, base, pattern string) (subjects []subject) {
	for _, p := range examplesIn(dir, base, pattern) {
		if f.settings.Disk.IsDir(p) {
			p = path.Join(p, example.AnyFile)
		}
		subjects = append(subjects, subject{path: p})
	}
	return subjects
}

func named(dir, pattern string) bool { return strings.Contains(pattern, path.Base(dir)+"/") }

// examplesIn gives paths strictly inside dir that a pattern below base would match. Wildcards take
// the names that lead into dir where they can.
func examplesIn(dir, base, pattern string) []string {
	var examples []string
	var extend func(at string, elements []string)
	extend = func(at string, elements []string) {
		if config.Within(at, dir) {
			if p := path.Join(at, example.Probe.Path(strings.Join(elements, "/"))); p != dir && config.Within(p, dir) {
				examples = append(examples, p)
			}
			return
		}
		if len(elements) == 0 || !config.Within(dir, at) {
			return
		}
		next, _, _ := strings.Cut(strings.TrimPrefix(dir[len(at):], "/"), "/")
		if matched, _ := path.Match(strings.ToLower(elements[0]), strings.ToLower(next)); matched && elements[0] != "**" {
			extend(path.Join(at, next), elements[1:])
		} else if elements[0] == "**" && len(elements) > 1 {
			extend(at, elements[1:])
			extend(path.Join(at, next), elements)
		}
	}
	extend(base, slices.Compact(strings.FieldsFunc(pattern, func(c rune) bool { return c == '/' })))
	return examples
}

// A treatment is how the tools and the sandbox treat a subject, and by which settings they let it through.
type treatment struct {
	decisions [3]decision.Decision
	openedBy  [3]config.Value
}

func (f *finder) treatmentOf(at subject) (result treatment) {
	note := func(i int, d decision.Decision, by config.Value) {
		if result.decisions[i] = d; d == decision.Allow {
			result.openedBy[i] = by
		}
	}
	verdict := f.sandboxVerdict(at)
	note(0, verdict.Decision, verdict.Value)
	for i, call := range f.toolCalls(at) {
		route := f.routeOf(FileTool, at, call, f.engine.Decide(call))
		note(i+1, route.Decision, route.Source)
	}
	return result
}

// oneOfEachTreatment keeps the first of the subjects that are treated alike.
func (f *finder) oneOfEachTreatment(subjects []subject) []subject {
	seen := map[treatment]bool{}
	return slices.DeleteFunc(subjects, func(at subject) bool {
		key := f.treatmentOf(at)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

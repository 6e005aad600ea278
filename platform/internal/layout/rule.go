//go:build linux

// Package layout turns rules about paths into a tree of real names, from which
// come both the sandbox's mounts and the guard's verdicts.
package layout

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"sandline/platform/internal/glob"
	"sandline/platform/internal/problem"
	"sandline/policy/folders"
)

// Kind is what a rule says of its path.
type Kind byte

// The first four kinds are the caller's; the rest are derived from them.
const (
	Writable Kind = iota
	Reopened
	Protected
	Hidden
	// Movable is Hidden for a match that its glob would find again wherever the
	// command moved it, so that the folders above it may be renamed.
	Movable
	// Link is a symlink on the way to a grant, which a mask must not swallow.
	Link
	// Excused is an absent name that the sandbox does not undertake to keep so.
	Excused
	// Added is Protected for a name that came up during the run. No placeholder
	// stands in for it, so without the guard it is protected only while it exists.
	Added
	// Latent is a folder that is mounted writable but grants nothing, so that the guard can grant
	// names in it that do not exist yet, or that come up later. It overrides the rules above it,
	// except those that hide. Without the guard it would be an open door.
	Latent
	// Matching grants the matches of a glob inside a latent folder, whether or not they exist.
	Matching
)

// Rule applies to Path and everything below it, or to the matches of Glob there.
type Rule struct {
	Kind            Kind
	Path, Glob, Tag string
	NoPlaceholder   bool
	// Except is as in plan.Path.
	Except string
	// Shows is the real path of what appears, read-only, in place of a hidden Path.
	Shows string
}

func (r Rule) grants() bool { return r.Kind == Writable || r.Kind == Reopened || r.NeedsGuard() }

// NeedsGuard reports whether the rule must be left out where there are mounts alone.
func (r Rule) NeedsGuard() bool { return r.Kind == Latent || r.Kind == Matching }

// Hides reports whether the rule masks its path.
func (r Rule) Hides() bool { return r.Kind == Hidden || r.Kind == Movable }

func (r Rule) String() string { return cmp.Or(r.Tag, path.Join(r.Path, r.Glob)) }

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "/")
}

// WithinAny reports whether name is Within one of dirs.
func WithinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(name, dir) })
}

// Expand does the work that is done once, on the host: it adds a rule for each
// present match of a glob, and fixes grants to real paths. The notes tell of
// grants that were left out.
func Expand(given []Rule) (rules []Rule, notes []*problem.Problem, err error) {
	finder := newFinder(nil)
	for _, rule := range given {
		if !path.IsAbs(rule.Path) || strings.ContainsRune(rule.Path, 0) {
			return nil, nil, fmt.Errorf("%s: %q is not an absolute path", rule, rule.Path)
		}
		if strings.Trim(rule.Glob, "/") == "**" && rule.Kind != Matching {
			rule.Glob = ""
		}
		if rule.Kind == Hidden && rule.Path == "/" && rule.Glob == "" {
			rules = append(rules, topLinks()...)
		}
		rules = append(rules, rule)
	}
	globs, err := compile(searched(rules), finder)
	if err != nil {
		return nil, nil, err
	}
	roots, err := finder.realPaths(rules, Writable)
	if err != nil {
		return nil, nil, err
	}
	matches := glob.Walk{Root: globs.Root, Workers: min(runtime.GOMAXPROCS(0), 8)}.Below("/", globs.Root)
	slices.SortFunc(matches, func(a, b glob.Match) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Index-b.Index)
	})
	for _, match := range matches {
		// A folder that cannot be listed is denied whole: its owner could open it up later.
		if rule := globs.Rule(match, roots); !match.Unlisted || !rule.grants() {
			rules = append(rules, rule)
		}
	}
	return finder.fixGrants(rules, roots)
}

// topLinks keeps /bin, /lib and their like, without which no program would start
// however much is reopened. A symlink opens nothing by itself.
func topLinks() (links []Rule) {
	entries, _ := os.ReadDir("/") // what cannot be listed stays hidden
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			links = append(links, Rule{Kind: Link, Path: "/" + entry.Name()})
		}
	}
	return links
}

// Globs are the rules that have a glob, compiled together.
type Globs struct {
	Root     glob.Position
	rules    []Rule
	bases    []string // the real path of each rule
	reopened []Rule
}

// searched leaves out the globs that only the guard matches.
func searched(rules []Rule) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.Kind == Matching })
}

func compile(rules []Rule, finder *finder) (Globs, error) {
	var globs Globs
	var patterns []*glob.Pattern
	for _, rule := range rules {
		if rule.Kind == Reopened {
			globs.reopened = append(globs.reopened, rule)
		}
		if rule.Glob == "" {
			continue
		}
		base, err := finder.find(rule.Path)
		if err != nil {
			return Globs{}, fmt.Errorf("%s: %w", rule, err)
		}
		pattern, err := glob.Compile(base.path, rule.Glob, rule.Kind == Hidden)
		if err != nil {
			return Globs{}, fmt.Errorf("%s: %w", rule, err)
		}
		pattern.Except(rule.Except)
		globs.bases = append(globs.bases, base.path)
		patterns, globs.rules = append(patterns, pattern), append(globs.rules, rule)
	}
	globs.Root = glob.Root(patterns)
	return globs, nil
}

// Rule gives the plain rule for one match, given the writable roots.
func (g Globs) Rule(match glob.Match, roots []string) Rule {
	source, base := g.rules[match.Index], g.bases[match.Index]
	rule := Rule{Kind: source.Kind, Path: match.Path, Tag: source.String()}
	if !Within(match.Path, base) {
		return rule // it was found through a symlink
	}
	rule.Path = path.Join(source.Path, match.Path[len(base):]) // as spelt, so that the symlinks on the way count
	if rule.Kind == Hidden && (g.hidesAfterAnyMove(source, base, roots) || g.InPackage(match)) {
		rule.Kind = Movable
	}
	return rule
}

// InPackage reports whether a match is hidden only because an installed package has a file of that name.
func (g Globs) InPackage(match glob.Match) bool {
	source, base := g.rules[match.Index], g.bases[match.Index]
	return source.Kind == Hidden && atAnyDepth(source) && Within(match.Path, base) && isInstalled(match.Path[len(base):])
}

// atAnyDepth reports whether a glob goes by a file's name alone.
func atAnyDepth(rule Rule) bool {
	name, anyDepth := strings.CutPrefix(rule.Glob, "**/")
	return anyDepth && !strings.Contains(name, "/")
}

// isInstalled reports whether a path lies in a package, in a folder such as node_modules.
func isInstalled(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(path.Dir(name)), "/"), func(dir string) bool { return folders.KindOf(dir) == folders.Installed })
}

// hidesAfterAnyMove reports whether a glob hides its matches wherever in the writable
// roots their folders may be moved.
func (g Globs) hidesAfterAnyMove(source Rule, base string, roots []string) bool {
	exception := func(r Rule) bool {
		return r.Glob != "" && (Within(base, r.Path) || Within(source.Path, r.Path)) ||
			WithinAny(path.Dir(r.Path), []string{base, source.Path})
	}
	return atAnyDepth(source) && !WithinAny(path.Dir(base), roots) && !slices.ContainsFunc(g.reopened, exception)
}

// fixGrants replaces each grant by its real path. An earlier command may have
// planted any symlink that lies in a writable root, so those grant nothing.
func (f *finder) fixGrants(rules []Rule, roots []string) (fixed []Rule, notes []*problem.Problem, err error) {
	for _, rule := range rules {
		if !rule.grants() {
			fixed = append(fixed, rule)
			continue
		}
		if rule.Glob != "" && rule.Kind != Matching {
			continue // its matches stand for it
		}
		found, err := f.find(rule.Path)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", rule, err)
		}
		if found.end != reached {
			continue
		}
		planted := slices.IndexFunc(found.links, func(link string) bool { return WithinAny(link, roots) })
		if planted >= 0 {
			notes = append(notes, problem.New(problem.Facts{Cause: "grant-through-link", Path: rule.Path, Detail: found.links[planted], Command: found.path}))
			continue
		}
		fixed = append(fixed, Rule{Kind: rule.Kind, Path: found.path, Glob: rule.Glob})
		for _, link := range found.links {
			fixed = append(fixed, Rule{Kind: Link, Path: link})
		}
	}
	return fixed, notes, nil
}

// Package ownfile reads and edits sandline's own files, which hold what Claude Code's settings have
// no key for: the project's .sandline.json, and the user's sandline.json in Claude Code's folder.
package ownfile

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Version is the newest format that this release reads.
const Version = 1

// Contents is what the file says. A faulty entry is left out and listed under Problems.
type Contents struct {
	Ignores []Ignore
	Grants  []Grant
	Nevers  []Never
	Shows   []Show
	// Pushes and Secrets come from the user's file alone.
	Pushes   []Push
	Secrets  []Secret
	Problems []Problem

	settings *config.Settings
	// trusted holds the claims of this project's "trusted".
	trusted map[string]bool
}

// An Ignore accepts a check's findings: those about Value or, if that is empty, all.
type Ignore struct {
	Check, Value, Reason string
	Source               config.Value
}

// A Never forbids "read", "write" or "connect" on a target. Source is the target's string.
type Never struct {
	Verb, Target string
	Source       config.Value
	// Strict also forbids whatever lies outside the limits, as "reach --strict" does.
	Strict bool
	// AcceptHistory is set if the entry accepts that git's history has a copy. Its text is the reason.
	AcceptHistory config.Value
}

// A Problem is a value that makes no sense, other than bad JSON.
type Problem struct {
	At      config.Value
	Message message.Message
}

// Of reads the project's file and the user's, once per snapshot. Of the user's "projects", only
// this project's section counts.
func Of(s *config.Settings) *Contents { return config.Derive(s, read) }

func read(s *config.Settings) *Contents {
	c := &Contents{settings: s, trusted: map[string]bool{}}
	for _, f := range s.Files {
		if f.Kind == config.OwnFile {
			c.readFile(f)
		}
	}
	return c
}

// OfFile reads one file, such as that of a folder above the start folder.
func OfFile(s *config.Settings, f *config.File) *Contents {
	c := &Contents{settings: s, trusted: map[string]bool{}}
	c.readFile(f)
	return c
}

func (c *Contents) readFile(f *config.File) {
	if f.Tree.Root.Is(jsontree.Object) {
		c.readRoot(config.Value{File: f, Node: f.Tree.Root})
	}
}

func (c *Contents) problem(at config.Value, says message.Message) {
	c.Problems = append(c.Problems, Problem{at, says})
}

func (c *Contents) readRoot(root config.Value) {
	switch version := root.At("version"); {
	case !version.Set():
		c.problem(root, message.New("finding.own-no-version", message.Number("version", Version)))
	case version.Is(jsontree.Number) && version.Num > Version:
		c.problem(version, message.New("finding.own-newer", message.Text("found", jsontree.Format(version.Node)), message.Number("version", Version)))
		return
	case !version.Is(jsontree.Number) || version.Num != Version:
		c.problem(version, message.New("finding.own-bad-version", message.Number("version", Version)))
	}
	c.onlyKeys(root, "version", config.ReleaseKey, "ignore", "never", "grants", "show", "push", "secrets", "projects")
	if named := root.At(config.ReleaseKey); named.Set() {
		if _, valid := release.Parse(named.Text()); !valid {
			c.problem(named, message.New("judged.bad-own-value", message.Code("key", config.ReleaseKey), message.Text("newest", string(release.Newest))))
		}
	}
	for _, entry := range c.entries(root.At("ignore")) {
		c.readIgnore(entry)
	}
	for _, entry := range c.entries(root.At("never")) {
		c.readNever(entry)
	}
	c.readSection(root)
	if projects := c.personal(root.At("projects")); projects.Set() {
		c.readProjects(projects)
	}
}

// readSection reads the keys that can stand at the top of a file, or under one of "projects".
func (c *Contents) readSection(section config.Value) {
	for _, entry := range c.entries(section.At("grants")) {
		c.readGrant(entry)
	}
	for _, entry := range c.entries(section.At("show")) {
		c.readShow(entry)
	}
	for _, pattern := range c.texts(c.personal(section.At("push"))) {
		c.readPush(pattern)
	}
	for _, entry := range c.entries(c.personal(section.At("secrets"))) {
		c.readSecret(entry)
	}
}

// grantsAnything is false for a value in a file with bad JSON, which may not say what was meant.
func grantsAnything(v config.Value) bool { return v.File.Status == config.Loaded }

// onlyKeys reports other keys, and whether there were none. Keys such as "$schema" and "//" are notes.
func (c *Contents) onlyKeys(object config.Value, known ...string) bool {
	before := len(c.Problems)
	for _, member := range object.Members() {
		if name := member.Name(); !slices.Contains(known, name) && !strings.HasPrefix(name, "$") && name != "//" {
			c.problem(config.Value{File: object.File, Node: member.Key}, message.New("finding.own-unknown-key", message.Text("key", name), message.Text("known", strings.Join(known, `", "`))))
		}
	}
	return len(c.Problems) == before
}

func (c *Contents) entries(list config.Value) []config.Value {
	if list.Set() && !list.Is(jsontree.Array) {
		c.problem(list, message.New("finding.own-not-list", message.Text("key", list.Name()), message.Part("kind", list.Kind.Message())))
	}
	var objects []config.Value
	for _, item := range list.Items() {
		if entry := (config.Value{File: list.File, Node: item}); item.Is(jsontree.Object) {
			objects = append(objects, entry)
		} else {
			c.problem(entry, message.New("finding.own-not-object", message.Text("key", list.Name()), message.Part("kind", item.Kind.Message())))
		}
	}
	return objects
}

func (c *Contents) readIgnore(entry config.Value) {
	value := entry.At("value")
	ignore := Ignore{entry.Get("check").Text(), value.Text(), strings.TrimSpace(entry.Get("reason").Text()), entry}
	switch {
	case !c.onlyKeys(entry, "check", "value", "reason"): // a misspelt "value" must not widen the entry to the whole check
	case ignore.Check == "":
		c.problem(entry, message.New("finding.own-no-check"))
	case ignore.Reason == "":
		c.problem(entry, message.New("finding.own-no-reason"))
	case value.Set() && ignore.Value == "":
		c.problem(value, message.New("finding.own-bad-value"))
	default:
		c.Ignores = append(c.Ignores, ignore)
	}
}

func (c *Contents) readNever(entry config.Value) {
	known := c.onlyKeys(entry, "read", "write", "connect", "strict", "acceptHistory", "reason")
	accept := entry.At("acceptHistory")
	if accept.Set() && strings.TrimSpace(accept.Text()) == "" {
		c.problem(accept, message.New("own.history-no-reason"))
		accept = config.Value{}
	}
	strict := entry.At("strict")
	if strict.Set() && !strict.Is(jsontree.Bool) {
		c.problem(strict, message.New("finding.own-bad-strict"))
	}
	named := false
	for _, verb := range []string{"read", "write", "connect"} {
		target := entry.At(verb)
		named = named || target.Set()
		if target.Text() != "" {
			c.Nevers = append(c.Nevers, Never{verb, target.Str, target, strict.Set() && strict.Value() != false, accept})
		} else if target.Set() {
			c.problem(target, message.New("finding.own-bad-target", message.Text("key", verb)))
		}
	}
	if known && !named {
		c.problem(entry, message.New("finding.own-no-verb"))
	}
}

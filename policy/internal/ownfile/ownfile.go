// Package ownfile reads .sandline.json: the findings a project has accepted,
// and the things it says must never be reachable.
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
	Ignores  []Ignore
	Grants   []Grant
	Nevers   []Never
	Problems []Problem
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
}

// A Problem is a value that makes no sense, other than bad JSON.
type Problem struct {
	At      config.Value
	Message message.Message
}

// Of reads the project's file, once per snapshot. The result is empty if there is none.
func Of(s *config.Settings) *Contents { return config.Derive(s, read) }

func read(s *config.Settings) *Contents {
	c := &Contents{}
	for _, f := range s.Files {
		if f.Kind == config.OwnFile && f.Tree.Root.Is(jsontree.Object) {
			c.readRoot(config.Value{File: f, Node: f.Tree.Root})
		}
	}
	return c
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
	c.onlyKeys(root, "version", config.ReleaseKey, "ignore", "never", "grants")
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
	for _, entry := range c.entries(root.At("grants")) {
		c.readGrant(entry)
	}
}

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
	known := c.onlyKeys(entry, "read", "write", "connect", "strict", "reason")
	strict := entry.At("strict")
	if strict.Set() && !strict.Is(jsontree.Bool) {
		c.problem(strict, message.New("finding.own-bad-strict"))
	}
	named := false
	for _, verb := range []string{"read", "write", "connect"} {
		target := entry.At(verb)
		named = named || target.Set()
		if target.Text() != "" {
			c.Nevers = append(c.Nevers, Never{verb, target.Str, target, strict.Set() && strict.Value() != false})
		} else if target.Set() {
			c.problem(target, message.New("finding.own-bad-target", message.Text("key", verb)))
		}
	}
	if known && !named {
		c.problem(entry, message.New("finding.own-no-verb"))
	}
}

// AddIgnore writes an entry into f, creating the file if need be.
func AddIgnore(d *config.Draft, f *config.File, check, value, reason string) {
	if !f.Value("version").Set() {
		d.Set(f, "version", Version)
	}
	entry := jsontree.Fields{{Name: "check", Value: check}}
	if value != "" {
		entry = append(entry, jsontree.Field{Name: "value", Value: value})
	}
	d.Append(f, "ignore", append(entry, jsontree.Field{Name: "reason", Value: reason}))
}

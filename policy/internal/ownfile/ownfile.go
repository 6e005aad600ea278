// Package ownfile reads .sandline.json: the findings a project has accepted,
// and the things it says must never be reachable.
package ownfile

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// Version is the newest format that this release reads.
const Version = 1

// Contents is what the file says. A faulty entry is left out and listed under Problems.
type Contents struct {
	Ignores  []Ignore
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
}

// A Problem is a value that makes no sense, other than bad JSON.
type Problem struct {
	At      config.Value
	Message string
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

func (c *Contents) problem(at config.Value, format string, args ...any) {
	c.Problems = append(c.Problems, Problem{at, fmt.Sprintf(format, args...)})
}

func (c *Contents) readRoot(root config.Value) {
	switch version := root.At("version"); {
	case !version.Set():
		c.problem(root, `"version" is missing; write "version": %d.`, Version)
	case version.Is(jsontree.Number) && version.Num > Version:
		c.problem(version, "This file is version %v and this sandline reads only version %d, so none of it applies. Upgrade sandline.", version.Num, Version)
		return
	case !version.Is(jsontree.Number) || version.Num != Version:
		c.problem(version, `"version" must be the number %d.`, Version)
	}
	c.onlyKeys(root, "version", "ignore", "never")
	for _, entry := range c.entries(root.At("ignore")) {
		c.readIgnore(entry)
	}
	for _, entry := range c.entries(root.At("never")) {
		c.readNever(entry)
	}
}

// onlyKeys reports other keys, and whether there were none. Keys such as "$schema" and "//" are notes.
func (c *Contents) onlyKeys(object config.Value, known ...string) bool {
	before := len(c.Problems)
	for _, member := range object.Members() {
		if name := member.Name(); !slices.Contains(known, name) && !strings.HasPrefix(name, "$") && name != "//" {
			c.problem(config.Value{File: object.File, Node: member.Key}, `sandline knows no key %q here, only "%s".`, name, strings.Join(known, `", "`))
		}
	}
	return len(c.Problems) == before
}

func (c *Contents) entries(list config.Value) []config.Value {
	if list.Set() && !list.Is(jsontree.Array) {
		c.problem(list, "%q must be a list, not %s, so none of it applies.", list.Name(), list.Kind)
	}
	var objects []config.Value
	for _, item := range list.Items() {
		if entry := (config.Value{File: list.File, Node: item}); item.Is(jsontree.Object) {
			objects = append(objects, entry)
		} else {
			c.problem(entry, "An entry of %q must be an object, not %s, so this one does not apply.", list.Name(), item.Kind)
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
		c.problem(entry, `This entry names no "check", so it accepts nothing.`)
	case ignore.Reason == "":
		c.problem(entry, `This entry gives no "reason", so it accepts nothing.`)
	case value.Set() && ignore.Value == "":
		c.problem(value, `"value" must be the text that the finding is about, so this entry accepts nothing.`)
	default:
		c.Ignores = append(c.Ignores, ignore)
	}
}

func (c *Contents) readNever(entry config.Value) {
	known := c.onlyKeys(entry, "read", "write", "connect", "reason")
	named := false
	for _, verb := range []string{"read", "write", "connect"} {
		target := entry.At(verb)
		named = named || target.Set()
		if target.Text() != "" {
			c.Nevers = append(c.Nevers, Never{verb, target.Str, target})
		} else if target.Set() {
			c.problem(target, "%q takes one path or host as a string, so this entry is not checked.", verb)
		}
	}
	if known && !named {
		c.problem(entry, `This entry has no "read", "write" or "connect", so it checks nothing.`)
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

package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// ownSettings lists the values by which a skill, command or subagent changes what is allowed.
func ownSettings(e *config.Extension) []config.Value {
	values := slices.Concat(e.Tools, e.DisallowedTools, []config.Value{e.Mode, e.ToolsField})
	for _, r := range slices.Concat(e.Allow, e.Deny) {
		values = append(values, r.Source)
	}
	return slices.DeleteFunc(values, func(v config.Value) bool { return !v.Set() })
}

// usable lists the extensions that can be used, by the name that Via gives them.
func (s side) usable() map[string]*config.Extension {
	all := map[string]*config.Extension{}
	for _, e := range s.Extensions() {
		if s.useOf(e).gate != reach.Unusable {
			// A command that becomes a skill of the same name stays what it was.
			all[strings.Replace(reach.Via(e), "command:", "skill:", 1)] = e
		}
	}
	return all
}

// compareExtensions compares the two sides under each skill, command and subagent that either has.
func (c *comparison) compareExtensions() {
	was, is := c.before.usable(), c.after.usable()
	both := maps.Clone(was)
	maps.Copy(both, is)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		before, after := c.before.within(was[name]), c.after.within(is[name])
		under := &comparison{before: before, after: after, found: c.found}
		// The limits of an extension that comes or goes limit nothing else.
		if before.Via == nil {
			under.only = Widened
		} else if after.Via == nil {
			under.only = Narrowed
		} else {
			c.compareGates(before, after)
		}
		under.compareCalls(under.ownCalls(), seenCalls{})
	}
}

func (s side) within(e *config.Extension) side {
	if e != nil {
		s.Settings = reach.ViewOf(s.Settings, e)
		s.engine = decide.For(s.Settings)
	}
	return s
}

// ownCalls makes up the calls that the active extension could bear on.
func (c *comparison) ownCalls() (calls []decide.Call) {
	for _, s := range []side{c.after, c.before} {
		if s.Via == nil {
			continue
		}
		for _, r := range slices.Concat(s.Via.Allow, s.Via.Deny) {
			calls = append(calls, example.Calls(s.Settings, r)...)
		}
		if s.Via.Mode.Set() || c.only == "" && s.Via.Kind == config.AgentFile && c.before.Via.File.Text != c.after.Via.File.Text {
			for _, tool := range []string{"Bash", "Read", "Write", "Edit", "WebFetch", "WebSearch", "Agent", "Skill"} {
				calls = append(calls, example.Typical(s.Settings, tool)...)
			}
		}
	}
	return calls
}

// compareGates reports an extension with powers of its own that takes less, or more, to use.
func (c *comparison) compareGates(before, after side) {
	e, was, is := after.Via, before.useOf(before.Via), after.useOf(after.Via)
	if was.gate == is.gate || !before.Via.AsksFirst || !e.AsksFirst {
		return
	}
	m := meaning{Widened, message.New("diff.easier-to-use")}
	if is.gate > was.gate {
		m = meaning{Narrowed, message.New("diff.harder-to-use")}
	}
	c.note(item{key: reach.Via(e), subject: e.Name, at: e.At(), use: is}, m, false)
}

func (s side) inlineCommands() []item {
	var items []item
	for _, e := range s.Extensions() {
		for _, command := range e.Commands {
			gate, via := reach.InlineGate(s.Settings, e, "")
			verdict := decide.For(reach.ViewOf(s.Settings, e)).Bash(command.Str, "", false)
			if verdict.Decision != decision.Allow || gate == reach.Unusable {
				continue
			}
			it := listed(fmt.Sprint(e.Name, command.Str, via != e), command.Str, command, meaning{Changed, message.New("diff.inline")}, meaning{})
			// With no rule behind it, the command is one that only reads.
			if verdict.Escapes() && verdict.Rule() != nil {
				it.added = meaning{Widened, message.New("diff.inline-outside")}
			}
			it.use = use{via, gate}
			items = append(items, it)
		}
	}
	return items
}

// references are those that read what the Read tool could not read unasked.
func (s side) references() []item {
	var items []item
	for _, ref := range s.References() {
		if reach.ReadsUnasked(s.Settings, ref) {
			it := listed(reach.Via(ref.Extension)+ref.Path, "@"+ref.Value.Str, ref.Value,
				meaning{Widened, message.New("diff.reference-added")}, meaning{Narrowed, message.New("diff.reference-removed")})
			it.use = s.useOf(ref.Extension)
			items = append(items, it)
		}
	}
	return items
}

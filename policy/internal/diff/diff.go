// Package diff says how the boundary differs between two views of the settings.
//
// It compares answers, not text: the rules of both sides suggest calls, and a change is a call that
// the two sides answer differently. So reordering, reformatting and respelling are no change.
package diff

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Direction says what a change does to the boundary.
type Direction string

const (
	Widened  Direction = "widened"
	Narrowed Direction = "narrowed"
	// Changed is a difference that could go either way.
	Changed Direction = "changed"
)

// Compare puts widenings first, and narrowings last.
func (d Direction) Compare(other Direction) int {
	order := []Direction{Widened, Changed, Narrowed}
	return cmp.Compare(slices.Index(order, d), slices.Index(order, other))
}

// Change is one difference in meaning. Nothing in it is masked yet.
type Change struct {
	Direction Direction
	// Summary is a sentence without its full stop, and Subject the setting that it is about.
	Summary message.Message
	Subject string
	// At is where the setting stands, in the earlier file if Removed is set. It may be unset.
	At      config.Value
	Removed bool
	// Ignored is set if the setting is still written, but no longer counts.
	Ignored bool
	Witness *Witness
	// Via is the skill, command or subagent under which alone it shows, and Gate what that takes.
	Via  *config.Extension
	Gate reach.Gate

	// weight says how telling the witness is.
	weight int
}

// Witness is a call that fares differently.
type Witness struct {
	Call decide.Call
	// Verdict is the engine's answer to it now.
	Verdict       decide.Verdict
	Before, After Outcome
	// Release is the one in which it does so, if another release would differ.
	Release release.Version
}

// Outcome is what becomes of a call.
type Outcome struct {
	Decision decide.Decision
	// Command is set for a shell command, for which Sandboxed has a meaning.
	Command, Sandboxed bool
	// Sandbox is the sandbox's own decision on what the command does, if that is the point.
	Sandbox decision.Decision
}

// Message says it in a few words.
func (o Outcome) Message() message.Message {
	outcome := message.Keyed("outcomes", string(o.Decision))
	switch {
	case o.Sandbox != "":
		return message.Keyed("outcomes", "sandbox-"+string(o.Sandbox))
	case o.Decision.Refused() || !o.Command:
		return outcome
	case o.Sandboxed:
		return message.New("diff.inside", message.Part("outcome", outcome))
	}
	return message.New("diff.outside", message.Part("outcome", outcome))
}

// side is one of the two views.
type side struct {
	*config.Settings
	engine *decide.Engine
	// written holds the identity of every value in the files that load, and counts of those that take effect.
	written, counts map[string]bool
}

func newSide(s *config.Settings) side {
	written, counts := map[string]bool{}, map[string]bool{}
	for _, f := range s.InForce(config.SettingsFile) {
		f.Tree.Root.Walk(func(n *jsontree.Node) {
			if n.Parent.Is(jsontree.Array) || !n.Is(jsontree.Object) && !n.Is(jsontree.Array) {
				v := config.Value{File: f, Node: n}
				id := identity(v)
				written[id], counts[id] = true, !s.WhyIgnored(v).Applies()
			}
		})
	}
	for _, r := range slices.Concat(s.Rules(rule.Allow), s.Rules(rule.Deny)) {
		counts[identity(r.Source)] = true // those of flags too
	}
	for _, v := range slices.Concat(s.Flags.AddDirs, []config.Value{s.Flags.PermissionMode, s.Flags.SkipPermissions}) {
		if v.Set() {
			counts[identity(v)] = true
		}
	}
	for _, e := range s.WrittenExtensions() {
		for _, v := range ownSettings(e) {
			cancelled := e.GrantsCancelledBy.Set() && slices.ContainsFunc(e.Allow, func(r *config.Rule) bool { return r.Source == v })
			written[identity(v)], counts[identity(v)] = true, e.Loaded() && !cancelled
		}
	}
	return side{s, decide.For(s), written, counts}
}

// identity is equal for values that say the same in the same file, however they are laid out.
func identity(v config.Value) string {
	return v.File.Path + " " + strings.Join(v.Path(), ".") + " " + strings.Replace(v.Canonical(), ":*)", " *)", 1)
}

// comparison collects the changes.
type comparison struct {
	before, after side
	// only, if set, is the one direction that means anything here.
	only Direction
	*found
}

// found is shared by the comparisons under each skill, subagent and workflow, so that a cause is told once.
type found struct {
	changes []*Change
	byCause map[cause]*Change
}

// Compare lists the changes, widenings first.
func Compare(before, after *config.Settings) []*Change {
	// A change that names another release must not hide behind it, so each side's is tried.
	all := &found{byCause: map[cause]*Change{}}
	var c *comparison
	for _, version := range slices.Compact([]release.Version{after.Version(), before.Version()}) {
		c = &comparison{before: newSide(before.As(version)), after: newSide(after.As(version)), found: all}
		c.compareFiles()
		c.compareSessions()
		c.compareExtensions()
		c.compareWorkflows()
	}
	c.compareReleases(before, after)
	slices.SortStableFunc(c.changes, func(a, b *Change) int { return a.Direction.Compare(b.Direction) })
	for _, change := range c.changes {
		if change.Removed && c.after.written[identity(change.At)] {
			change.Removed, change.Ignored = false, true
		}
		nameRelease(change, before, after)
	}
	return c.changes
}

func (c *comparison) compareSessions() {
	c.compareRules()
	c.compareStartModes()
	c.compareSandboxes()
	c.compareListings()
}

func failed(f *config.File) bool {
	return f != nil && (f.Status == config.Dropped || f.Status == config.Fatal)
}

// compareFiles reports a file that stopped loading. What it used to protect is counted under it.
func (c *comparison) compareFiles() {
	for _, f := range c.after.Files {
		if !failed(f) || failed(c.before.File(f.Path)) || c.byCause[cause{Widened, f.Path}] != nil {
			continue
		}
		fault, at := f.Fault()
		change := &Change{
			Direction: Widened, Subject: c.after.Short(f.Path),
			Summary: message.New("diff.invalid", message.Part("fault", fault)),
			At:      at,
		}
		if f.Status == config.Fatal {
			change.Summary = message.New("diff.fatal", message.Part("fault", fault))
		}
		c.changes, c.byCause[cause{Widened, f.Path}] = append(c.changes, change), change
	}
}

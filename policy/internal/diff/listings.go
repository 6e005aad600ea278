package diff

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/environ"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// An item is something whose mere presence matters, so that no call can show it.
type item struct {
	key, subject string
	at           config.Value
	// added and removed say what its coming and its going mean.
	added, removed meaning
	use
}

// A use is the skill, command or subagent that brings an item, and what that takes.
type use struct {
	via  *config.Extension
	gate reach.Gate
}

func listed(key, subject string, at config.Value, added, removed meaning) item {
	return item{key: key, subject: subject, at: at, added: added, removed: removed}
}

type meaning struct {
	direction Direction
	summary   message.Message
}

func (c *comparison) compareListings() {
	listings := []func(side) []item{side.outsiders, side.modelHooks, side.marketplaces, side.directories, side.promises, side.ownGrants, side.variables,
		side.inlineCommands, side.references, side.unread}
	if c.bothSandboxed() {
		listings = append(listings, side.switches)
	}
	for _, list := range listings {
		c.compareItems(list(c.before), list(c.after))
	}
	c.compareCode()
}

func (c *comparison) compareItems(was, is []item) {
	for _, it := range missingFrom(was, is) {
		c.note(it, it.added, false)
	}
	for _, it := range missingFrom(is, was) {
		if !it.at.Set() || !c.after.broken(it.at.File) {
			c.note(it, it.removed, true)
		}
	}
}

// missingFrom lists the items that known lacks.
func missingFrom(known, items []item) []item {
	seen := map[string]bool{}
	for _, it := range known {
		seen[it.key] = true
	}
	var missing []item
	for _, it := range items {
		if !seen[it.key] {
			seen[it.key] = true
			missing = append(missing, it)
		}
	}
	return missing
}

func (c *comparison) note(it item, m meaning, removed bool) {
	key := cause{m.direction, m.summary.ID + it.key}
	told := c.byCause[key] != nil || it.at.Set() && c.byCause[cause{m.direction, identity(it.at)}] != nil
	if !m.summary.IsZero() && !told && (c.only == "" || c.only == m.direction) {
		change := &Change{Direction: m.direction, Summary: m.summary, Subject: it.subject, At: it.at, Removed: removed, Via: it.via, Gate: it.gate}
		c.changes, c.byCause[key] = append(c.changes, change), change
	}
}

// directories stands in for the calls that cannot show an added directory which is missing here, as in CI.
func (s side) directories() []item {
	var items []item
	for _, e := range grant.Of(s.Settings).AdditionalDirectories() {
		if !s.Disk.Exists(e.Path) && !config.Within(e.Path, s.Dir) {
			items = append(items, listed(e.Path, e.Rule(), e.Value,
				meaning{Widened, message.New("diff.directory-added")}, meaning{Narrowed, message.New("diff.directory-removed")}))
		}
	}
	return items
}

// promises are the entries of .sandline.json.
func (s side) promises() []item {
	var items []item
	own := ownfile.Of(s.Settings)
	for _, ignore := range own.Ignores {
		subject := strings.TrimSpace(ignore.Check + " " + ignore.Value)
		items = append(items, listed("ignore "+subject, subject, ignore.Source,
			meaning{Widened, message.New("diff.ignore-added")}, meaning{Narrowed, message.New("diff.ignore-removed")}))
	}
	for _, never := range own.Nevers {
		target := never.Target
		if never.Verb != "connect" {
			target = config.Abs(s.Dir, strings.TrimSuffix(target, "/**"))
		}
		items = append(items, listed(never.Verb+" "+target, "never "+never.Verb+" "+never.Target, never.Source,
			meaning{Narrowed, message.New("diff.never-added")}, meaning{Widened, message.New("diff.never-removed")}))
		if never.Strict {
			items = append(items, listed("strict "+never.Verb+" "+target, "never "+never.Verb+" "+never.Target, never.Source,
				meaning{Narrowed, message.New("diff.strict-added")}, meaning{Widened, message.New("diff.strict-removed")}))
		}
	}
	return items
}

func (s side) variables() []item {
	risky := map[string]bool{}
	for _, v := range environ.Risky(s.Repaired()) {
		risky[v.Name()] = true
	}
	var items []item
	for _, v := range s.Effective().Variables {
		it := item{key: v.Name() + "=" + v.Canonical(), subject: secret.Mask("env." + v.Name()), at: v,
			added: meaning{Changed, message.New("diff.variable")}}
		if risky[v.Name()] {
			it.added = meaning{Widened, message.New("diff.risky-variable")}
		}
		items = append(items, it)
	}
	return items
}

func (s side) switches() []item {
	var items []item
	access := grant.Of(s.Settings)
	for _, v := range access.Loosenings() {
		rule := grant.Origin{Value: v}.Rule()
		items = append(items, listed(rule, rule, v, meaning{Widened, message.New("diff.isolation-weaker")}, meaning{Narrowed, message.New("diff.isolation-stronger")}))
	}
	_, removed := access.Environment()
	for _, v := range removed {
		items = append(items, listed("variable "+v.Name, v.Name, v.Value,
			meaning{Narrowed, message.New("diff.variable-hidden")}, meaning{Widened, message.New("diff.variable-shown")}))
	}
	if by := s.Effective().Sandbox.FailIfUnavailable.When(true); by.Set() {
		items = append(items, listed("required", grant.Origin{Value: by}.Rule(), by,
			meaning{Narrowed, message.New("diff.fails-closed")}, meaning{Widened, message.New("diff.fails-open")}))
	}
	return items
}

// unread makes a widening of whatever is new in the repository and cannot be read: it could hold anything.
func (s side) unread() []item {
	var items []item
	for _, u := range reach.Unread(s.Settings) {
		if slices.ContainsFunc(s.Effective().EnabledPlugins, func(v config.Value) bool { return v == u.At }) {
			continue // the plugin itself is the change
		}
		it := item{key: u.Why.String(), at: u.At, added: meaning{Widened, message.New("diff.newly-unread")}}
		if u.At.Set() {
			it.key, it.subject = it.key+u.At.Canonical(), subjectOf(u.At)
			if u.At.Parent == nil {
				it.key, it.subject = it.key+u.At.File.Text, s.Short(u.At.File.Path)
			}
			if slices.Contains(s.Unmodelled(), u.At) {
				it.added = meaning{Changed, message.New("diff.unmodelled")}
				it.removed = it.added
			}
		}
		items = append(items, it)
	}
	return items
}

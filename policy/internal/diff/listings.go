package diff

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/environ"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// An item is something whose mere presence matters, so that no call can show it.
type item struct {
	key, subject string
	at           config.Value
	// added and removed say what its coming and its going mean.
	added, removed meaning
}

type meaning struct {
	direction Direction
	summary   message.Message
}

func (c *comparison) compareListings() {
	listings := []func(side) []item{side.outsiders, side.directories, side.promises, side.variables}
	if c.bothSandboxed() {
		listings = append(listings, side.switches)
	}
	for _, list := range listings {
		was, is := list(c.before), list(c.after)
		for _, it := range missingFrom(was, is) {
			c.note(it, it.added, false)
		}
		for _, it := range missingFrom(is, was) {
			if !failed(c.after.File(it.at.File.Path)) {
				c.note(it, it.removed, true)
			}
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
	if !m.summary.IsZero() && c.byCause[cause{m.direction, identity(it.at)}] == nil {
		c.changes = append(c.changes, &Change{Direction: m.direction, Summary: m.summary, Subject: it.subject, At: it.at, Removed: removed})
	}
}

func (s side) outsiders() []item {
	var items []item
	for _, o := range outside.Declared(s.Settings) {
		it := item{
			key: strings.Join([]string{string(o.Kind), o.Name, o.Matcher, o.Identity()}, "\x00"), subject: strings.TrimSuffix(o.Name+": "+o.Runs, ": "), at: o.Value,
			added:   meaning{Widened, message.New("diff.outsider-added", message.Part("kind", message.Keyed("outsiders", string(o.Kind))))},
			removed: meaning{Narrowed, message.New("diff.outsider-removed", message.Part("kind", message.Keyed("outsiders", string(o.Kind))))},
		}
		if o.Kind == outside.Hook && (o.Name == "PreToolUse" || o.Name == "PermissionRequest") {
			it.removed = meaning{Changed, message.New("diff.hook-unguarded")}
		}
		items = append(items, it)
		if o.Approval.Set() {
			items = append(items, item{"approved " + o.Name, o.Name, o.Approval,
				meaning{Widened, message.New("diff.server-approved")}, meaning{Narrowed, message.New("diff.server-unapproved")}})
		}
	}
	return items
}

// directories stands in for the calls that cannot show an added directory which is missing here, as in CI.
func (s side) directories() []item {
	var items []item
	for _, e := range grant.Of(s.Settings).AdditionalDirectories() {
		if !s.Disk.Exists(e.Path) && !config.Within(e.Path, s.Dir) {
			items = append(items, item{e.Path, e.Rule(), e.Value,
				meaning{Widened, message.New("diff.directory-added")}, meaning{Narrowed, message.New("diff.directory-removed")}})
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
		items = append(items, item{"ignore " + subject, subject, ignore.Source,
			meaning{Widened, message.New("diff.ignore-added")}, meaning{Narrowed, message.New("diff.ignore-removed")}})
	}
	for _, never := range own.Nevers {
		target := never.Target
		if never.Verb != "connect" {
			target = config.Abs(s.Dir, strings.TrimSuffix(target, "/**"))
		}
		items = append(items, item{never.Verb + " " + target, "never " + never.Verb + " " + never.Target, never.Source,
			meaning{Narrowed, message.New("diff.never-added")}, meaning{Widened, message.New("diff.never-removed")}})
	}
	return items
}

func (s side) variables() []item {
	risky := map[string]bool{}
	for _, v := range environ.Risky(s.Repaired()) {
		risky[v.Name()] = true
	}
	var items []item
	for _, v := range s.Members("env") {
		it := item{key: v.Name() + "=" + canonical(v.Node), subject: secret.Mask("env." + v.Name()), at: v,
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
		items = append(items, item{rule, rule, v, meaning{Widened, message.New("diff.isolation-weaker")}, meaning{Narrowed, message.New("diff.isolation-stronger")}})
	}
	_, removed := access.Environment()
	for _, v := range removed {
		items = append(items, item{"variable " + v.Name, v.Name, v.Value,
			meaning{Narrowed, message.New("diff.variable-hidden")}, meaning{Widened, message.New("diff.variable-shown")}})
	}
	if required, by := s.Bool("sandbox.failIfUnavailable"); required {
		items = append(items, item{"required", grant.Origin{Value: by}.Rule(), by,
			meaning{Narrowed, message.New("diff.fails-closed")}, meaning{Widened, message.New("diff.fails-open")}})
	}
	return items
}

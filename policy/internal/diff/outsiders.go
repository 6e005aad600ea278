package diff

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

func (s side) outsiders() []item {
	var items []item
	for _, o := range outside.Acting(s.Settings) {
		kind := message.Keyed("outsiders", string(o.Kind))
		it := listed(outsiderKey(o), strings.TrimSuffix(o.Name+": "+o.Runs, ": "), o.Value,
			meaning{Widened, message.New("diff.outsider-added", message.Part("kind", kind))},
			meaning{Narrowed, message.New("diff.outsider-removed", message.Part("kind", kind))})
		if reach.Confinement(s.Settings, o, false) != nil {
			it.added = meaning{Changed, message.New("diff.confined-added", message.Part("kind", kind))}
		}
		if o.Kind == outside.Hook && (o.Name == "PreToolUse" || o.Name == "PermissionRequest") {
			it.removed = meaning{Changed, message.New("diff.hook-unguarded")}
			it.added.direction = Widened // in a sandbox or not, it can approve calls
		}
		if it.use = s.useOf(o.Extension); it.gate != reach.Unusable {
			items = append(items, it)
		}
		if o.Approval.Set() {
			items = append(items, listed("approved "+o.Name, o.Name, o.Approval,
				meaning{Widened, message.New("diff.server-approved")}, meaning{Narrowed, message.New("diff.server-unapproved")}))
		}
	}
	return items
}

func (s side) useOf(e *config.Extension) use { return use{e, reach.GateOf(s.Settings, e, "")} }

func outsiderKey(o outside.Item) string {
	return strings.Join([]string{string(o.Kind), o.Name, o.Matcher, reach.Via(o.Extension), o.Identity()}, "\x00")
}

// modelHooks run nothing, but their answers can refuse or approve a call.
func (s side) modelHooks() []item {
	var items []item
	for _, h := range s.Hooks() {
		if h.AsksModel() {
			it := listed(h.Event+h.Matcher.Text()+reach.Via(h.Extension)+h.Value.Canonical(), h.Event, h.Value,
				meaning{Changed, message.New("diff.model-hook")}, meaning{Changed, message.New("diff.hook-unguarded")})
			it.use = s.useOf(h.Extension)
			items = append(items, it)
		}
	}
	return items
}

func (s side) marketplaces() []item {
	var items []item
	for _, v := range s.Effective().Marketplaces {
		items = append(items, listed(v.Name()+v.Canonical(), v.Name(), v, meaning{Widened, message.New("diff.marketplace")}, meaning{}))
	}
	return items
}

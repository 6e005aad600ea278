package check

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// hostListFor gives the key that a list of plain hosts directly under "network" was meant to have, or "".
func (p *pass) hostListFor(v config.Value) string {
	isOther := func(item *jsontree.Node) bool { return p.blockFor(item.Text()) != "sandbox.network" }
	if v.Parent.Name() != "network" || len(v.Items()) == 0 || slices.ContainsFunc(v.Items(), isOther) || strings.HasSuffix(v.Name(), "edDomains") {
		return ""
	}
	switch name := strings.ToLower(v.Name()); {
	case strings.HasPrefix(name, "allow") || strings.HasPrefix(name, "white"):
		return "sandbox.network.allowedDomains"
	case strings.HasPrefix(name, "den") || strings.HasPrefix(name, "bl") || strings.HasPrefix(name, "disallow"):
		return "sandbox.network.deniedDomains"
	}
	return ""
}

// offerHostList adds to a finding on such a list where it belongs, and the move there.
func (p *pass) offerHostList(f *Finding, list config.Value) {
	key := p.hostListFor(list)
	if key == "" {
		return
	}
	f.Message = message.Join(f.Message, message.New("misread.hosts-go-in", message.Code("key", key)))
	if !p.Excludes(key, list.File).Applies() {
		f.offer(editing(list.File, Fix{ID: "move-hosts", Title: message.New("findingfix.move", message.Text("place", key)), Change: func(d *config.Draft) {
			move(d, list, list.File, strings.Split(key, "."))
		}}))
	}
}

// mendHostLists is offerHostList for a "network" that is itself in the wrong place. Moving that as it
// is would leave its lists as dead as they were.
func (p *pass) mendHostLists(f *Finding, network config.Value) {
	var keys []string
	for _, member := range network.Members() {
		keys = append(keys, p.hostListFor(within(network, member)))
	}
	i := slices.IndexFunc(keys, func(key string) bool { return key != "" })
	if i < 0 || network.File.Value("sandbox.network").Set() && !network.File.Value("sandbox.network").Is(jsontree.Object) {
		return
	}
	f.Message = message.Join(f.Message, message.New("misread.hosts-go-in", message.Code("key", keys[i])))
	f.Fixes = []Fix{{ID: "move-hosts", Title: message.New("findingfix.move", message.Text("place", keys[i])), Change: func(d *config.Draft) {
		for i, member := range network.Members() {
			move(d, within(network, member), network.File, strings.Split(cmp.Or(keys[i], "sandbox.network."+member.Name()), "."))
		}
		d.Remove(network)
	}}}
}

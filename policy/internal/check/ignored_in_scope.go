package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

func ignoredInScope() Check {
	return Check{ID: "ignored-in-scope", Level: Warning, Summary: message.New("finding.ignored-in-scope"), run: (*pass).ignoredInScope}
}

func (p *pass) ignoredInScope() {
	for _, file := range p.InForce(config.SettingsFile) {
		for _, ignored := range p.IgnoredIn(file) {
			v := ignored.Value
			f := p.report(v, ignoredHere(v, ignored.Reason)).causedBy(ignored.Reason.String()).see(ignored.By, message.New("finding.see-lock"))
			if v.Name() == "defaultMode" || strings.HasPrefix(v.Name(), "allow") && !strings.HasPrefix(v.Name(), "allowManaged") && v.Value() != false {
				f.costs(convenience) // a loosening that is ignored opens nothing
			}
			if p.offerHostList(f, v); p.changesNothing(v) {
				f.as(Info)
			} else if ignored.Counts&schema.User != 0 {
				f.offer(p.moveToUser(v), p.moveWithHosts(v))
			}
			// Not safe: where the lock or the move is the point, removal would only lose the intent.
			f.offer(removal(v))
		}
	}
}

func ignoredHere(v config.Value, why message.Message) message.Message {
	if keys := v.Path(); v.Key == nil {
		return message.New("finding.entry-ignored", message.Text("key", keys[len(keys)-1]), message.Part("why", why))
	}
	return message.New("finding.key-ignored", message.Code("key", v.Name()), message.Part("why", why))
}

// changesNothing reports whether an ignored value only repeats what is in force anyway.
func (p *pass) changesNothing(v config.Value) bool {
	text, key := jsontree.Format(v.Node), schema.Lookup(v.Path()...)
	if key == nil {
		return false
	}
	for _, other := range p.Written(dotted(v)) {
		if text != "[]" && !p.WhyIgnored(other).Applies() {
			return jsontree.Format(other.Node) == text
		}
	}
	return text == "[]" || text == "{}" || key.Default == text
}

// moveToUser takes a value out of a repository's file and into the user's.
func (p *pass) moveToUser(v config.Value) Fix {
	user := p.Main(config.SettingsFile, config.User)
	if !takesKeys(user) || !v.File.Scope.InRepository() || isRelativePathList(v) {
		return Fix{}
	}
	return Fix{ID: "move-to-user", Title: message.New("findingfix.move", message.Text("place", p.Short(user.Path))), Safe: onlyRestricts(v.Name(), v.Node) && joins(user.Tree.Root.Get(v.Path()...), v.Node), Change: func(d *config.Draft) {
		if v.Key != nil {
			move(d, v, user, v.Path())
			return
		}
		d.In(user).Append(v.Path(), v.Node)
		d.Remove(v)
	}}
}

// isRelativePathList reports whether a value holds paths that would point elsewhere in another file.
func isRelativePathList(v config.Value) bool {
	return slices.Contains([]string{"denyRead", "denyWrite", "allowRead", "allowWrite"}, v.Name()) && slices.ContainsFunc(v.Items(), func(item *jsontree.Node) bool { return isRelative(item.Text()) })
}

// moveWithHosts moves strictAllowlist together with the hosts beside it, which it would otherwise void.
func (p *pass) moveWithHosts(v config.Value) Fix {
	hosts := v.File.Value("sandbox.network.allowedDomains")
	if v.Name() != "strictAllowlist" || len(hosts.Items()) == 0 {
		return Fix{}
	}
	return together("move-with-hosts", message.New("findingfix.move-with-hosts"), p.moveToUser(v), p.moveToUser(hosts))
}

package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
)

func ignoredInScope(p *pass) {
	for _, file := range p.InForce(config.SettingsFile) {
		for _, ignored := range p.IgnoredIn(file) {
			v := ignored.Value
			f := p.report(v, "Claude Code ignores this %s here: %s.", quote(valueLabel(v)), ignored.Why).see(ignored.By, "this shuts it out")
			if p.changesNothing(v) {
				f.as(Info)
			} else if ignored.Counts&schema.User != 0 {
				f.offer(p.moveToUser(v), p.moveWithHosts(v))
			}
			// Not safe: where the lock or the move is the point, removal would only lose the intent.
			f.offer(removal(v, "Remove it"))
		}
	}
}

func valueLabel(v config.Value) string {
	keys := v.Path()
	if v.Key == nil {
		return keys[len(keys)-1] + " entry"
	}
	return v.Name()
}

// changesNothing reports whether an ignored value only repeats what is in force anyway.
func (p *pass) changesNothing(v config.Value) bool {
	text, key := jsontree.Format(v.Node), schema.Lookup(v.Path()...)
	if key == nil {
		return false
	}
	if inForce := p.Get(dotted(v)); inForce.Set() && text != "[]" {
		return jsontree.Format(inForce.Node) == text
	}
	return text == "[]" || text == "{}" || key.Default == text
}

// moveToUser takes a value out of a repository's file and into the user's.
func (p *pass) moveToUser(v config.Value) Fix {
	user := p.Main(config.SettingsFile, config.User)
	if !takesKeys(user) || !v.File.Scope.InRepository() || isRelativePathList(v) {
		return Fix{}
	}
	return Fix{Title: "Move it to " + p.Short(user.Path), Safe: onlyRestricts(v.Name(), v.Node), Change: func(d *config.Draft) {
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
	return slices.Contains(pathLists(), v.Name()) && slices.ContainsFunc(v.Items(), func(item *jsontree.Node) bool { return isRelative(item.Text()) })
}

// moveWithHosts moves strictAllowlist together with the hosts beside it, which it would otherwise void.
func (p *pass) moveWithHosts(v config.Value) Fix {
	hosts := v.File.Value("sandbox.network.allowedDomains")
	if v.Name() != "strictAllowlist" || len(hosts.Items()) == 0 {
		return Fix{}
	}
	return together("Move it, and allowedDomains with it, to your user settings", p.moveToUser(v), p.moveToUser(hosts))
}

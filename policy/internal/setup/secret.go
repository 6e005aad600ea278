package setup

import (
	"slices"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

const tlsKey = "sandbox.network.tlsTerminate"

// allowSecret lets commands use a secret variable, as a placeholder that works at one host or as it is.
func allowSecret(s *config.Settings, r Request) (amend.Change, error) {
	section, err := personalSection(s, r.Scope)
	switch denial := secretEntry(s, r.Target, "deny"); {
	case !schema.IsIdentifier(r.Target):
		// The text is not repeated, since it may be the secret itself.
		return amend.Change{}, message.New("setup.bad-variable").Err()
	case r.Visible == (r.Host != ""):
		return amend.Change{}, message.New("setup.secret-usage").Err()
	case err != nil:
		return amend.Change{}, err
	case denial.Set() && r.For == "":
		return amend.Change{}, deniedError(s, r.Target, denial.At("mode"))
	case r.Visible:
		return showSecret(s, r, section)
	}
	return sendSecret(s, r, section)
}

// secretEntry finds what Claude Code's settings say of a variable, in a mode.
func secretEntry(s *config.Settings, name, mode string) config.Value {
	entries := s.Effective().Sandbox.Credentials.Variables.Items
	if i := slices.IndexFunc(entries, func(v config.Value) bool { return v.Get("name").Text() == name && v.Get("mode").Text() == mode }); i >= 0 {
		return entries[i]
	}
	return config.Value{}
}

func ownSecret(r Request, use jsontree.Field) jsontree.Fields {
	entry := jsontree.Fields{{Name: "name", Value: r.Target}, use}
	if r.For != "" {
		entry = append(entry, jsontree.Field{Name: "for", Value: r.For})
	}
	return entry
}

func showSecret(s *config.Settings, r Request, section ownfile.Section) (amend.Change, error) {
	if mask := secretEntry(s, r.Target, "mask"); mask.Set() && r.For == "" {
		return amend.Change{}, deniedError(s, r.Target, mask.At("mode"))
	}
	edit := func(d *config.Draft) {
		section.Append(d, "secrets", ownSecret(r, jsontree.Field{Name: "visible", Value: true}))
	}
	notes := append(granteeNotes(r.For), message.New("setup.secret-visible", message.Text("name", r.Target)))
	return allowed(r, r.Target, section.File, s, edit, notes...), nil
}

// sendSecret also opens the host, without which the secret could go nowhere.
func sendSecret(s *config.Settings, r Request, section ownfile.Section) (amend.Change, error) {
	host, err := hostOf(r.Host)
	if err != nil {
		return amend.Change{}, err
	}
	if host.Name == "*" {
		return amend.Change{}, message.New("setup.secret-any-host").Err()
	}
	connection, err := Allow(s, Request{Action: "connect", Target: host.String(), Scope: r.Scope, Trusted: r.Trusted, CommandsOnly: true, Force: r.Force, For: r.For})
	if err != nil {
		return amend.Change{}, err
	}
	// Claude Code's own key holds for every command of every project, so anything narrower is ours.
	f, edit := section.File, func(d *config.Draft) {
		section.Append(d, "secrets", ownSecret(r, jsontree.Field{Name: "hosts", Value: []string{host.String()}}))
	}
	if user := amend.FirstFile(s, config.User); user != nil && r.For == "" && r.Scope != "local" {
		f, edit = user, mask(s, user, r.Target, host.String())
	}
	change := allowed(r, r.Target, f, s, edit, message.New("setup.secret-sent", message.Text("name", r.Target), message.Text("host", host.String())))
	whole := together([]amend.Change{change, connection})
	whole.ID, whole.Title = change.ID, change.Title
	return whole, nil
}

// mask gives the edit that makes Claude Code's own sandbox, and ours, swap a variable's value in at a host.
func mask(s *config.Settings, user *config.File, name, host string) func(*config.Draft) {
	entry := secretEntry(s, name, "mask")
	return func(d *config.Draft) {
		switch hosts := entry.At("injectHosts"); {
		case entry.File != user:
			fields := jsontree.Fields{{Name: "name", Value: name}, {Name: "mode", Value: "mask"}, {Name: "injectHosts", Value: []string{host}}}
			d.Append(user, s.Effective().Sandbox.Credentials.Variables.Key, fields)
		case !hosts.Set():
			d.In(user).Insert(entry.Node, jsontree.Field{Name: "injectHosts", Value: []string{host}})
		case !slices.ContainsFunc(hosts.Items(), func(n *jsontree.Node) bool { return n.Text() == host }):
			d.In(user).Insert(hosts.Node, host)
		}
		if !slices.ContainsFunc(s.Written(tlsKey), func(v config.Value) bool { return !v.File.Scope.InRepository() }) {
			d.Set(user, tlsKey+".onlyWhereNeeded", true)
		}
	}
}

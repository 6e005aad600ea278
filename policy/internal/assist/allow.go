package assist

import (
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/message"
)

// AllowHost lets sandboxed commands reach one host. It goes to the local settings, or to the
// user's if those of this folder cannot widen the sandbox.
func AllowHost(s *config.Settings, host string, trusted bool) amend.Change {
	pattern, valid := example.HostEntry(host)
	if !valid || strings.Contains(pattern.Name, "*") {
		return amend.Change{}
	}
	for _, scope := range []config.Scope{config.Local, config.User} {
		f := amend.FirstFile(s, scope)
		if f == nil {
			continue
		}
		edit := func(d *config.Draft) { d.Append(f, "sandbox.network.allowedDomains", pattern.String()) }
		hosts := grant.For(amend.After(s, edit), grant.Profile{Subject: grant.Command, Trusted: trusted}).Hosts()
		if hosts.Connect(pattern.Name, pattern.Port, "default").Allowed() {
			title := message.New("action.allow-host", message.Text("host", pattern.String()), message.Text("file", s.Short(f.Path)))
			return amend.Change{ID: "allow-host", Title: title, Edit: edit}
		}
	}
	return amend.Change{}
}

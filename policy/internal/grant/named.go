package grant

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
)

// named lists one kind of value from the grants that name this profile. A repository's count only
// once it is trusted.
func (a *Access) named(list func(ownfile.Grant) []config.Value) []config.Value {
	if len(a.profile.Names) == 0 {
		return nil
	}
	var values []config.Value
	for _, g := range ownfile.Grants(a.settings) {
		if slices.Contains(a.profile.Names, g.For) {
			values = append(values, list(g)...)
		}
	}
	return slices.DeleteFunc(values, func(v config.Value) bool { return !a.mayWiden(v) })
}

func (a *Access) takesPluginData(file string) bool {
	who := a.Grantee()
	return who != "" && !strings.HasPrefix(who, "command:") && IsPluginData(a.settings, file)
}

func (f *Files) grantNamedPaths() {
	a := f.access
	for _, p := range a.listed(a.named(func(g ownfile.Grant) []config.Value { return g.Write })) {
		if e := p.literal(); a.takesPluginData(e.Path) {
			f.liftWriteDenials(f.disk().Resolve(e.Path))
			f.grantDefault(e.Path, SessionState)
		} else {
			f.grantWrite(e)
		}
	}
	for _, p := range a.listed(a.named(func(g ownfile.Grant) []config.Value { return g.Read })) {
		if e, real := p.literal(), f.disk().Resolve(p.literal().Path); f.mayGrant(e, real) {
			f.reopened.add(e, real)
		}
	}
}

// allowNamedHosts disregards the locks on commands' hosts: without sandline, hooks and servers are
// under no limit at all. Denials still win.
func (h *Hosts) allowNamedHosts() {
	for _, v := range h.access.named(func(g ownfile.Grant) []config.Value { return g.Connect }) {
		if pattern, valid := ParseHostPattern(v.Text()); valid {
			h.Allowed = append(h.Allowed, HostEntry{pattern, Origin{Value: v}})
		}
	}
}

// Grantee names the hook, server or helper that a grant should be for, or is "" for a command.
func (a *Access) Grantee() string {
	if a.profile.Subject != ClaudeChild || len(a.profile.Names) == 0 {
		return ""
	}
	return a.profile.Names[0]
}

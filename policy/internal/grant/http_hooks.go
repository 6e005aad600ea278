package grant

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
)

// httpHooks gives the host and port of each hook that Claude Code's own process calls. Its Value is the URL.
func (a *Access) httpHooks() (hooks []HostEntry) {
	for _, hook := range a.settings.Hooks() {
		v := hook.Value.At("url")
		address, err := url.Parse(v.Text())
		if err != nil || address.Hostname() == "" {
			continue
		}
		port, _ := strconv.Atoi(cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme]))
		if pattern, valid := ParseHostPattern(HostPattern{CanonicalHost(address.Hostname()), port}.String()); valid && port != 0 {
			hooks = append(hooks, HostEntry{pattern, Origin{Value: v}})
		}
	}
	return hooks
}

// allowHTTPHooks opens their addresses, since Claude Code carries on past a hook that it cannot
// reach. It leaves out a hook that the agent could have written. Denials still win.
func (h *Hosts) allowHTTPHooks() {
	a := h.access
	for _, hook := range a.httpHooks() {
		file := hook.Value.File
		if (a.profile.Trusted || !file.Scope.InRepository()) && (file.Embedded || !a.Files().Write(file.Path).Allowed()) {
			h.Allowed = append(h.Allowed, hook)
		}
	}
}

// UnreachedHooks lists the addresses of the HTTP hooks that Claude Code's process may not call.
func (a *Access) UnreachedHooks() (addresses []string) {
	for _, hook := range a.httpHooks() {
		if !a.Hosts().Connect(hook.Name, hook.Port, "default").Allowed() {
			addresses = append(addresses, hook.String())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

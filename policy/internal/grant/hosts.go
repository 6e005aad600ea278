package grant

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Hosts are a sandbox's limits on connecting.
type Hosts struct {
	Allowed, Denied []HostEntry
	// Closed is the setting that refuses unlisted hosts in every mode, if one does.
	Closed config.Value
	// HTTPProxy and SOCKSProxy are the ports of the user's own proxy, which replaces the filter.
	HTTPProxy, SOCKSProxy config.Value

	access                 *Access
	managedOnly            bool
	allowed, denied, never map[string][]HostEntry
	// provider holds the hosts that no denial closes, since Claude Code cannot work without them.
	provider map[string][]HostEntry
}

// HostEntry is one entry of a host list.
type HostEntry struct {
	HostPattern
	Origin
}

func (a *Access) buildHosts() *Hosts {
	network := &a.effective.Sandbox.Network
	h := &Hosts{access: a, Closed: network.ManagedDomainsOnly.When(true)}
	if h.managedOnly = h.Closed.Set(); !h.managedOnly {
		h.Closed = network.StrictAllowlist.When(true)
	}
	h.HTTPProxy = a.widening(network.HTTPProxyPort.Value, network.HTTPProxyPort.All)
	h.SOCKSProxy = a.widening(network.SOCKSProxyPort.Value, network.SOCKSProxyPort.All)
	h.denyNevers()
	h.inheritDenials()
	h.eachListed(network.AllowedDomains, "allow", h.allow)
	h.eachListed(network.DeniedDomains, "deny", h.deny)
	h.readRequestRules()
	h.allowNamedHosts()
	if a.profile.Subject == ClaudeItself {
		h.allowHTTPHooks()
		provider := a.providerHosts()
		h.Allowed, h.provider = append(h.Allowed, provider...), byName(provider)
	}
	h.allowed, h.denied = byName(h.Allowed), byName(h.Denied)
	return h
}

func (h *Hosts) eachListed(domains config.List, ruleList string, visit func(v config.Value, text string)) {
	for _, v := range domains.Items {
		visit(v, v.Text())
	}
	h.access.eachRule(ruleList, "WebFetch", func(v config.Value, content string) {
		if text, found := strings.CutPrefix(content, "domain:"); found {
			visit(v, text)
		}
	})
}

func (h *Hosts) allow(v config.Value, text string) {
	pattern, valid := ParseHostPattern(text)
	if valid && h.takesHostsFrom(v.File.Scope) && h.access.mayWiden(v) {
		h.Allowed = append(h.Allowed, HostEntry{pattern, Origin{Value: v}})
	}
}

func (h *Hosts) takesHostsFrom(scope config.Scope) bool {
	if h.managedOnly {
		return scope == config.Managed
	}
	return !scope.InRepository() || !h.access.settings.Has(release.RepositoryCannotLoosen) || !h.Closed.Set() && !h.access.adminRequired()
}

// TakesLocalHosts reports whether a host added to the local settings would count.
func (h *Hosts) TakesLocalHosts() bool {
	return h.access.profile.Trusted && h.takesHostsFrom(config.Local)
}

func (h *Hosts) deny(v config.Value, text string) {
	if pattern, valid := ParseLenientHost(text); valid {
		h.Denied = append(h.Denied, HostEntry{pattern, Origin{Value: v}})
	}
}

// readRequestRules reads network.allow, ask and deny. On Linux only a denial of a whole domain
// counts; on macOS Claude Code looks inside requests, which sandline cannot.
func (h *Hosts) readRequestRules() {
	a, network := h.access, &h.access.effective.Sandbox.Network
	for _, list := range []*config.List{&network.Allow, &network.Ask, &network.Deny} {
		for _, v := range list.Items {
			whole := !slices.ContainsFunc([]string{"path", "access", "when", "unless"}, func(key string) bool { return v.Get(key) != nil })
			switch domain := textOr(v, "domain"); {
			case list == &network.Deny && whole:
				h.deny(v, domain)
			case a.linux():
			case list == &network.Allow && (whole || !a.enforced()):
				h.allow(v, domain)
			case list == &network.Allow:
				a.note(v, message.New("grant.request-allow"))
			case a.enforced():
				a.note(v, message.New("grant.request-deny"))
				h.deny(v, domain)
			}
		}
	}
}

func byName(entries []HostEntry) map[string][]HostEntry {
	index := make(map[string][]HostEntry, len(entries))
	for _, e := range entries {
		index[e.Name] = append(index[e.Name], e)
	}
	return index
}

// lookUp finds the most specific entry that matches.
func lookUp(index map[string][]HostEntry, host string, port int) (HostEntry, bool) {
	for _, name := range namesMatching(host) {
		for _, e := range index[name] {
			if e.Port == 0 || e.Port == port {
				return e, true
			}
		}
	}
	return HostEntry{}, false
}

// Connect says whether a command may connect to a host in a permission mode.
func (h *Hosts) Connect(host string, port int, mode string) Verdict {
	host = CanonicalHost(host)
	if own := h.OwnProxy(); own.Set() && !h.access.enforced() {
		// What that proxy lets through is not in the settings, so nothing may be called blocked.
		return Verdict{Decision: Allow, Origin: Origin{Value: own}}
	}
	if e, found := lookUp(h.never, host, port); found {
		return refusedByNever(e.Origin)
	}
	if e, found := lookUp(h.provider, host, port); found {
		return Verdict{Decision: Allow, Origin: e.Origin, Named: true}
	}
	if e, found := lookUp(h.denied, host, port); found {
		return Verdict{Decision: Deny, Origin: e.Origin, Remedy: message.New("grant.remove-entry")}
	}
	if e, found := lookUp(h.allowed, host, port); found {
		return Verdict{Decision: Allow, Origin: e.Origin, Named: e.Name == host}
	}
	if !h.access.enforced() && isLoopback(host) {
		if local := h.access.Switches().LocalBinding; local.Set() {
			return Verdict{Decision: Allow, Origin: Origin{Value: local}}
		}
	}
	verdict := h.Unlisted(mode)
	if !verdict.Allowed() {
		verdict.Remedy, verdict.Grant = h.remedy(host, port)
	}
	return verdict
}

// OwnProxy gives the setting that hands filtering over to the user's own proxy, if one does.
func (h *Hosts) OwnProxy() config.Value {
	if h.HTTPProxy.Set() {
		return h.HTTPProxy
	}
	return h.SOCKSProxy
}

// Unlisted says what becomes of a host that no entry matches.
func (h *Hosts) Unlisted(mode string) Verdict {
	a := h.access
	noPrompts := a.effective.Permissions.DenyInsteadOfPrompting.When(true)
	switch mode = a.Mode(mode); {
	case h.Closed.Set():
		return Verdict{Decision: Deny, Origin: Origin{Value: h.Closed}}
	case mode == "bypassPermissions":
		return Verdict{Decision: Allow, Origin: Origin{Default: BypassMode}}
	case mode == "auto" && !a.enforced():
		return Verdict{Decision: Classifier, Origin: Origin{Default: UnlistedHost}}
	case mode == "auto" || mode == "dontAsk":
		return Verdict{Decision: Deny, Origin: Origin{Default: RefusingMode}}
	case noPrompts.Set():
		return Verdict{Decision: Deny, Origin: Origin{Value: noPrompts}}
	}
	return Verdict{Decision: Ask, Origin: Origin{Default: UnlistedHost}}
}

// Mode gives the permission mode in force when one is asked for: a disabled mode becomes "default".
func (a *Access) Mode(mode string) string {
	permissions := &a.effective.Permissions
	switch {
	case mode == "" || mode == "manual",
		mode == "bypassPermissions" && permissions.NoBypass.Set(),
		mode == "auto" && permissions.NoAuto.Set():
		return "default"
	}
	return mode
}

// LoopbackPorts lists the ports of this machine that entries allow by number.
func (h *Hosts) LoopbackPorts() []int {
	var ports []int
	for _, e := range h.Allowed {
		if e.Port != 0 && isLoopback(e.Name) && h.Connect(e.Name, e.Port, "").Allowed() {
			ports = append(ports, e.Port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

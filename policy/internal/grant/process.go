package grant

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// Variable is a variable that settings give to commands or take from them.
type Variable struct {
	Name, Text string
	Origin
}

// Environment lists the variables that settings set, and those that they remove. None is in both.
func (a *Access) Environment() (set, removed []Variable) {
	taken := map[string]bool{}
	// Claude Code withholds these from commands alone: it and its servers need their tokens.
	isCommand := len(a.profile.Names) == 0 || strings.HasPrefix(a.profile.Names[0], "command:")
	hidesVariables := a.profile.Subject != ClaudeItself && isCommand
	for _, v := range a.credentials(a.effective.Sandbox.Credentials.Variables) {
		if name := v.Get("name").Text(); hidesVariables && name != "" && !taken[name] {
			taken[name] = true
			removed = append(removed, Variable{Name: name, Origin: Origin{Value: v}})
		}
	}
	for _, env := range a.effective.Env {
		for _, member := range env.Members() {
			v, name, text := config.Value{File: env.File, Node: member}, member.Name(), member.Text()
			if !member.Is(jsontree.String) {
				text = jsontree.Format(member)
			}
			impossible := name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(text, "\x00")
			if impossible || taken[name] || a.settings.WhyIgnored(v).Applies() || !a.mayWiden(v) {
				continue
			}
			taken[name] = true
			set = append(set, Variable{name, text, Origin{Value: v}})
		}
	}
	return set, removed
}

// Switches are the settings that loosen isolation. Each is the zero Value, or empty, when off or
// when it means nothing on this OS.
type Switches struct {
	AllUnixSockets config.Value

	HostProc, NestedUserNamespaces config.Value

	LocalBinding, Trustd, AppleEvents, NewRepositories config.Value
	UnixSockets                                        []Entry
	MachLookup, LocalPorts                             []config.Value
}

// Switches gives the switches that are on.
func (a *Access) Switches() Switches {
	sandbox := &a.effective.Sandbox
	on := Switches{AllUnixSockets: a.loosening(sandbox.Network.AllUnixSockets), UnixSockets: a.sockets()}
	if a.linux() {
		on.HostProc = a.loosening(sandbox.WeakerNested)
		// Claude Code itself builds no sandbox, and would lose the guard for nothing.
		if !a.settings.Scrubbed() && a.profile.Subject != ClaudeItself {
			on.NestedUserNamespaces = a.loosening(sandbox.NestedUserNamespaces)
		}
		return on
	}
	list := func(l config.List) []config.Value {
		return slices.DeleteFunc(slices.Clone(l.Items), func(v config.Value) bool { return !a.mayWiden(v) })
	}
	on.LocalBinding = a.loosening(sandbox.Network.LocalBinding)
	on.Trustd = a.loosening(sandbox.WeakerNetwork)
	on.AppleEvents = a.loosening(sandbox.AppleEvents)
	on.NewRepositories = a.loosening(sandbox.NewRepositories)
	on.MachLookup, on.LocalPorts = list(sandbox.Network.MachLookup), list(sandbox.Network.LocalPorts)
	return on
}

// Loosenings lists every setting in force that loosens isolation other than by a path or a host.
func (a *Access) Loosenings() []config.Value {
	on := a.Switches()
	values := slices.Concat([]config.Value{a.Files().Unlimited, on.AllUnixSockets, on.HostProc, on.NestedUserNamespaces, on.LocalBinding,
		on.Trustd, on.AppleEvents, on.NewRepositories, a.Hosts().HTTPProxy, a.Hosts().SOCKSProxy}, on.MachLookup, on.LocalPorts)
	for _, socket := range on.UnixSockets {
		values = append(values, socket.Value)
	}
	return slices.DeleteFunc(values, func(v config.Value) bool { return !v.Set() })
}

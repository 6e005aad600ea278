package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// A weakener is a key under "sandbox" with a value that leads out of it.
type weakener struct {
	config.Value
	weak, strong any
	effect       message.Message
}

func weakeners(box *config.Sandbox) []weakener {
	return []weakener{
		{box.Network.AllUnixSockets.By, true, false, message.New("finding.weak-sockets")},
		{box.WeakerNested.By, true, false, message.New("finding.weak-proc")},
		{box.WeakerNetwork.By, true, false, message.New("finding.weak-certificates")},
		{box.NestedUserNamespaces.By, true, false, message.New("finding.weak-namespaces")},
		{box.AppleEvents.By, true, false, message.New("finding.weak-apple-events")},
		{box.Filesystem.Disabled.By, true, false, message.New("finding.weak-filesystem")},
		{box.Limits.Value, "network", "all", message.New("finding.weak-limits")},
		{box.Credentials.Preset.Value, "none", "standard", message.New("finding.weak-credentials")},
	}
}

func weakenedIsolation() Check {
	return Check{ID: "weakened-isolation", Level: Warning, Summary: message.New("finding.weakened-isolation"), run: (*pass).weakenedIsolation}
}

// weakenedIsolation takes no notice of the OS: a switch that does nothing here is on for a teammate.
func (p *pass) weakenedIsolation() {
	if !p.sandboxed {
		return
	}
	for _, w := range weakeners(p.sandbox) {
		if v := w.Value; v.Set() && v.Value() == w.weak {
			fix := replacement(v, w.strong)
			fix.Title = message.New("findingfix.set", message.Text("key", v.Name()), message.Text("value", jsontree.Format(w.strong)))
			p.report(v, w.effect).offer(fix)
		}
	}
	for _, v := range p.sandbox.Network.UnixSockets.Items {
		if grant.OpensContainers(v.Text()) {
			p.report(v, message.New("finding.container-socket", message.Code("entry", v.Str))).
				offer(removal(v).titled(message.New("findingfix.remove-socket")))
		}
	}
	for _, v := range p.sandbox.Network.MachLookup.Items {
		if v.Text() == "*" || v.Text() == "com.apple.*" {
			p.report(v, message.New("finding.mach-services", message.Code("entry", v.Str))).
				offer(removal(v).titled(message.New("findingfix.remove-entry")))
		}
	}
}

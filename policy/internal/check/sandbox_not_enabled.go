package check

import (
	"slices"

	"sandline/policy/internal/config"
)

func sandboxNotEnabled(p *pass) {
	if p.sandboxed || slices.ContainsFunc(p.Values("sandbox.enabled"), func(v config.Value) bool { return v.Bool }) {
		return
	}
	for _, block := range p.Written("sandbox") {
		var keys []string
		for _, member := range block.Members() {
			if name := member.Name(); name != "enabled" && !isNote(name) {
				keys = append(keys, quote(name))
			}
		}
		if len(keys) == 0 {
			continue
		}
		// A false that someone wrote is a decision, which --fix leaves to them.
		fix := p.turnOnSandbox(block.File)
		p.report(block, "No file sets sandbox.enabled to true, so commands run with no sandbox and nothing comes of %s.", listOf(keys)).
			see(p.switchedBy, "it is turned off here").offer(fix.safeIf(fix.Safe && !p.switchedBy.Set()))
	}
}

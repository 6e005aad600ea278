package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

func noSandbox(p *pass) {
	file := p.mainFile()
	isUnread := func(f *config.File) bool { return f.ReadError != nil || f.Tree.Abandoned }
	if p.sandboxed || file == nil || slices.ContainsFunc(p.InForce(config.SettingsFile), isUnread) {
		return
	}
	at := startOf(file, "sandbox")
	if p.switchedBy.Set() {
		at = spanOf(p.switchedBy)
	}
	limit := ""
	if slices.ContainsFunc(p.Rules(rule.Deny), func(r *config.Rule) bool { return r.Tool == "Read" }) {
		limit = " Read deny rules stop only a command that spells out the path."
	}
	// Never safe: --fix must not change how a team works over mere advice.
	p.reportAt(at, "The sandbox is off, so every command that is approved has your files and your network.%s", limit).
		offer(p.turnOnSandbox(at.File).safeIf(false))
}

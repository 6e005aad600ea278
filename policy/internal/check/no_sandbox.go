package check

import (
	"slices"

	"sandline/policy/internal/config"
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
	// Never safe: --fix must not change how a team works over mere advice.
	p.reportAt(at, "The sandbox is off, so every command that is approved has your files and your network.").
		offer(p.turnOnSandbox(at.File).safeIf(false))
}

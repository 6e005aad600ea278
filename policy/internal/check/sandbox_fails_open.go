package check

func sandboxFailsOpen(p *pass) {
	const key = "sandbox.failIfUnavailable"
	failsClosed, at := p.Bool(key)
	if !p.sandboxed || failsClosed {
		return
	}
	if !at.Set() {
		at = p.switchedBy
	}
	f := p.report(at, "Wherever the sandbox cannot start, Claude Code runs every command without it, because failIfUnavailable is not true.")
	f.Value = key
	f.see(p.switchedBy, "the sandbox is on").offer(p.setting(at.File, key, true).safeIf(p.actual.OS != "windows"))
}

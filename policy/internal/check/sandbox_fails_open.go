package check

import "sandline/policy/message"

func sandboxFailsOpen() Check {
	return Check{ID: "sandbox-fails-open", Level: Warning, Summary: message.New("finding.sandbox-fails-open"), run: (*pass).sandboxFailsOpen}
}

func (p *pass) sandboxFailsOpen() {
	const key = "sandbox.failIfUnavailable"
	failsClosed, at := p.Bool(key)
	if !p.sandboxed || failsClosed {
		return
	}
	// A false that someone wrote is a decision, which --fix leaves to them.
	undecided := !at.Set()
	if undecided {
		at = p.switchedBy
	}
	f := p.report(at, message.New("finding.fails-open"))
	f.Value = key
	f.see(p.switchedBy, message.New("finding.see-sandbox-on")).offer(p.setting(at.File, key, true).safeIf(undecided && p.actual.OS != "windows"))
}

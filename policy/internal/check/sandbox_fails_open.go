package check

import "sandline/policy/message"

func sandboxFailsOpen() Check {
	return Check{ID: "sandbox-fails-open", Level: Warning, Summary: message.New("finding.sandbox-fails-open"), run: (*pass).sandboxFailsOpen}
}

func (p *pass) sandboxFailsOpen() {
	required := p.sandbox.FailIfUnavailable
	at := required.By
	if !p.sandboxed || required.On {
		return
	}
	// A false that someone wrote is a decision, which --fix leaves to them.
	undecided := !at.Set()
	if undecided {
		at = p.switchedBy
	}
	f := p.report(at, message.New("finding.fails-open"))
	f.Value = required.Key
	f.see(p.switchedBy, message.New("finding.see-sandbox-on")).offer(p.turn(at.File, required, true).safeIf(undecided && p.actual.OS != "windows"))
}

package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func noSandbox() Check {
	return Check{ID: "no-sandbox", Level: Info, Summary: message.New("finding.no-sandbox"), run: (*pass).noSandbox}
}

func (p *pass) noSandbox() {
	file := p.mainFile()
	isUnread := func(f *config.File) bool { return f.ReadError != nil || f.Tree.Abandoned }
	if p.sandboxed || file == nil || slices.ContainsFunc(p.InForce(config.SettingsFile), isUnread) {
		return
	}
	at := startOf(file, "sandbox")
	if p.switchedBy.Set() {
		at = spanOf(p.switchedBy)
	}
	var limit message.Message
	if slices.ContainsFunc(p.Rules(rule.Deny), func(r *config.Rule) bool { return r.Tool == "Read" }) {
		limit = message.New("finding.read-rules-leak")
	}
	p.reportAt(at, message.Join(message.New("finding.sandbox-off"), limit)).
		offer(p.turnOnSandbox(at.File))
}

package check

import (
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

func remoteCode() Check {
	return Check{ID: "remote-code", Level: Error, Summary: message.New("finding.remote-code"), run: (*pass).remoteCode}
}

func (p *pass) remoteCode() {
	for _, h := range outside.Commands(p.Settings) {
		remove := removal(h.Value)
		if h.RunsDownload {
			p.reportCommand(h, wordWith(h, "://"), message.New("finding.runs-download", message.Part("helper", titleOf(h)))).offer(remove)
		}
		for _, pkg := range h.Packages {
			if h.Kind != outside.Server && !pkg.Pinned && !pkg.MayBeLocal {
				p.reportCommand(h, wordWith(h, pkg.Spec), message.New("finding.runs-newest", message.Part("helper", titleOf(h)), message.Code("package", pkg.Name), message.Code("pin", pkg.Pin))).causedBy(pkg.Name).
					as(Warning).offer(remove)
			}
		}
	}
}

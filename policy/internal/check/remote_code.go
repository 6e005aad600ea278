package check

import "sandline/policy/internal/outside"

func remoteCode(p *pass) {
	for _, h := range helpersOf(p.Settings) {
		remove := removal(h.Value, "Remove it")
		if h.RunsDownload {
			p.reportHelper(h, h.wordWith("://"), "%s downloads code and runs it outside the sandbox, so whoever controls that address controls this machine.", h).offer(remove)
		}
		for _, pkg := range h.Packages {
			if h.Kind != outside.Server && !pkg.Pinned && !pkg.MayBeLocal {
				p.reportHelper(h, h.wordWith(pkg.Spec), "%s fetches the newest %s and runs it outside the sandbox. Pin it, as in %s.", h, quote(pkg.Name), quote(pkg.Pin)).
					as(Warning).offer(remove)
			}
		}
	}
}

package check

import (
	"path"

	"sandline/policy/internal/outside"
)

// mcpUnpinned offers no fix: the version to pin is not in the settings, and a check uses no network.
func mcpUnpinned(p *pass) {
	for _, h := range helpersOf(p.Settings) {
		for _, pkg := range h.Packages {
			if h.Kind != outside.Server || pkg.Pinned || pkg.MayBeLocal && p.Disk.Exists(path.Join(p.Dir, "node_modules", pkg.Name)) {
				continue
			}
			p.reportHelper(h, h.wordWith(pkg.Spec), "%s runs whatever is published next as %s, outside the sandbox. Pin it, as in %s.", h, quote(pkg.Name), quote(pkg.Pin))
		}
	}
}

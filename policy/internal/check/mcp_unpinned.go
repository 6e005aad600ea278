package check

import (
	"path"

	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

func mcpUnpinned() Check {
	return Check{ID: "mcp-unpinned", Level: Warning, Summary: message.New("finding.mcp-unpinned"), run: (*pass).mcpUnpinned}
}

// mcpUnpinned offers no fix: the version to pin is not in the settings, and a check uses no network.
func (p *pass) mcpUnpinned() {
	for _, h := range outside.Commands(p.Settings) {
		for _, pkg := range h.Packages {
			if h.Kind != outside.Server || pkg.Pinned || pkg.MayBeLocal && p.Disk.Exists(path.Join(p.Dir, "node_modules", pkg.Name)) {
				continue
			}
			p.reportCommand(h, wordWith(h, pkg.Spec), message.New("finding.server-unpinned", message.Part("server", titleOf(h)), message.Code("package", pkg.Name), message.Code("pin", pkg.Pin))).alike()
		}
	}
}

package check

import (
	"path"
	"slices"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

func mcpUnpinned() Check {
	return Check{ID: "mcp-unpinned", Level: Warning, Summary: message.New("finding.mcp-unpinned"), run: (*pass).mcpUnpinned}
}

// mcpUnpinned offers no fix: the version to pin is not in the settings, and a check uses no network.
func (p *pass) mcpUnpinned() {
	for _, c := range outside.Commands(p.Settings) {
		if c.Kind != outside.Server {
			continue
		}
		for _, code := range append([]outside.Script{{Facts: c.Facts}}, c.Code()...) {
			for _, pkg := range code.Packages {
				if !pkg.Pinned && (!pkg.MayBeLocal || !p.dependsOn(pkg.Name)) {
					p.reportCommand(c, wordWith(c, pkg.Spec), message.New("finding.server-unpinned", message.Part("server", titleOf(c)), message.Code("package", pkg.Name), message.Code("pin", pkg.Pin))).
						alike().seePackage(fetchedPackage{pkg, code.File})
				}
			}
		}
	}
}

// dependsOn reports whether the project has a Node package installed, or would after an install.
func (p *pass) dependsOn(name string) bool {
	if p.Disk.Exists(path.Join(p.Dir, "node_modules", name)) || p.Disk.Exists(path.Join(p.Dir, "node_modules/.bin", name)) {
		return true
	}
	text, _ := p.Disk.ReadFile(path.Join(p.Dir, "package.json")) // without one, it has none
	text, _ = jsontree.Decode(text)
	manifest := jsontree.Parse(text).Root
	return slices.ContainsFunc([]string{"dependencies", "devDependencies", "optionalDependencies"}, func(key string) bool { return manifest.Get(key, name) != nil })
}

package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
)

func outsideSandbox(p *pass) {
	if !p.sandboxed {
		return
	}
	byFile := map[*config.File][]outside.Item{}
	for _, item := range outside.Declared(p.Settings) {
		byFile[item.Value.File] = append(byFile[item.Value.File], item)
	}
	for _, file := range p.Files {
		items := byFile[file]
		if len(items) == 0 {
			continue
		}
		counts := map[outside.Kind]int{}
		for _, item := range items {
			counts[item.Kind]++
		}
		var parts []string
		for _, kind := range []struct {
			outside.Kind
			noun string
		}{{outside.Hook, "hook"}, {outside.Helper, "helper command"}, {outside.Server, "MCP server"}, {outside.Plugin, "plugin"}} {
			if n := counts[kind.Kind]; n > 0 {
				parts = append(parts, count(n, kind.noun))
			}
		}
		key := items[0].Value.Path()[0]
		p.reportAt(startOf(file, key), "The sandbox does not cover this file's %s: its limits on files and hosts stop at Claude's own commands.", listOf(parts)).Value = key
	}
}

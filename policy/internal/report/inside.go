package report

import (
	"path"
	"slices"

	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
)

// plainOnly are the checks whose hazard does not exist under "sandline claude".
var plainOnly = []string{
	"boundary-breached", "excluded-command", "no-sandbox", "outside-sandbox", "readable-credentials",
	"sandbox-fails-open", "sandbox-not-enabled", "unsandboxed-retry",
}

// check gives the findings about the one kind of session that the report describes.
func (g gatherer) check() *check.Result {
	if !g.inside {
		return check.Run(g.Settings)
	}
	s := g.Settings
	if !g.engine.SandboxOn() && !s.Flags.Settings.Set() { // so that no finding speaks of commands with no sandbox
		sandboxed := s.Input
		sandboxed.CommandLine = `--settings '{"sandbox": {"enabled": true}}' ` + sandboxed.CommandLine
		s = config.Load(sandboxed)
	}
	result := check.Run(s)
	applies := func(findings []*check.Finding) []*check.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f *check.Finding) bool {
			return slices.Contains(plainOnly, f.Check) || s != g.Settings && f.File.Embedded && f.File.Scope == config.Flag
		})
	}
	result.Open, result.Accepted = applies(result.Open), applies(result.Accepted)
	return result
}

// neverEntries adds, for a session inside, the entries of the files around the start folder.
func (g gatherer) neverEntries() []ownfile.Never {
	if !g.inside {
		return ownfile.Of(g.Settings).Nevers
	}
	var entries []ownfile.Never
	for _, n := range g.access().Nevers() {
		if file := n.Source.File; len(n.Paths) > 0 && file.Scope != config.User && path.Dir(file.Path) != g.Dir {
			n.Target = g.Short(n.Paths[0].Pattern())
		}
		entries = append(entries, n.Never)
	}
	return entries
}

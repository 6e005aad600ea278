package assist

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
)

// Definition leads from a value or rule to what decides in its place, from an MCP rule or a server's
// name to the server, and from a command to its script. It gives the zero Value if there is nowhere to go.
func Definition(s *config.Settings, f *config.File, offset int) config.Value {
	if f == nil {
		return config.Value{}
	}
	if script := scriptAt(s, cursor{f, offset}); script.Set() {
		return script
	}
	at, found := spotAt(f, offset)
	if !found {
		return config.Value{}
	}
	if server := serverAt(s, at); server.Set() && server.Start != at.Start {
		return server
	}
	if by := beatenBy(s, at.rule()); by != nil {
		return by.Source
	}
	if by := s.WhyIgnored(at.Value).By; by.Set() {
		return by
	}
	if winner := s.Contest(at.Value).Winner; winner.Set() && !same(winner, at.Value) {
		return winner
	}
	return config.Value{}
}

// beatenBy gives the stricter rule that decides a call which r was written for, or nil.
func beatenBy(s *config.Settings, r *config.Rule) *config.Rule {
	if r == nil {
		return nil
	}
	if call, found := example.Readable.Call(s, r); found {
		if by := decide.For(s).Decide(call).Rule(); by != nil && by.Effect > r.Effect {
			return by
		}
	}
	return nil
}

func serverAt(s *config.Settings, at spot) config.Value {
	if r := at.rule(); r != nil {
		return serverOf(s, r)
	}
	if server := serverNamed(s, at.serverName()); server != nil && at.File.Kind == config.SettingsFile {
		return server.Value
	}
	return config.Value{}
}

// same compares places, since Claude Code may hold a stand-in for what is written there.
func same(a, b config.Value) bool {
	return a.Set() && b.Set() && a.File.Path == b.File.Path && a.Start == b.Start
}

package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/schema"
)

// Definition leads from a value or rule to what decides in its place, and from an MCP rule or a server's
// name to the server. It gives the zero Value if there is nowhere to go.
func Definition(s *config.Settings, f *config.File, offset int) config.Value {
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
	if winner, _ := winnerOf(s, at); winner.Set() && !same(winner, at.Value) {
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
	if at.File.Kind == config.SettingsFile && at.serverName() != "" {
		return named(s.Repaired().Servers(), at.serverName())
	}
	return config.Value{}
}

// winnerOf gives the value in effect for the spot's key. The flag is false where files do not
// compete for it, as in a list.
func winnerOf(s *config.Settings, at spot) (winner config.Value, competes bool) {
	path := at.Path()
	if at.Key == nil || isContainer(at.Node) || at.File.Kind != config.SettingsFile {
		return config.Value{}, false
	}
	if row := schema.Lookup(path...); row != nil && row.Type.Kind == schema.Bool {
		_, winner = s.Bool(at.key)
		return winner, true
	} else if row != nil {
		return s.Get(at.key), true
	}
	parent := path[:len(path)-1]
	if row := schema.Lookup(parent...); row != nil && row.Type.Kind == schema.Map {
		return named(s.Members(strings.Join(parent, ".")), at.Name()), true
	}
	return config.Value{}, false
}

func named(members []config.Value, name string) config.Value {
	if i := slices.IndexFunc(members, func(v config.Value) bool { return v.Name() == name }); i >= 0 {
		return members[i]
	}
	return config.Value{}
}

// same compares places, since Claude Code may hold a stand-in for what is written there.
func same(a, b config.Value) bool {
	return a.Set() && b.Set() && a.File == b.File && a.Start == b.Start
}

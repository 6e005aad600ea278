package config

import (
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
)

// A Contest is how the files settle one key. It is for explaining whichever key a user points at;
// code that depends on a setting reads Effective.
type Contest struct {
	// Single is set if one value wins. Winner is unset for the default, and may belong to another
	// key that overrules this one. On is the outcome of a switch.
	Single bool
	Winner Value
	On     bool
	// Values holds each file's value that counts, highest precedence first.
	Values []Value
	// United is set if the key is a list, whose Items come from every file.
	United bool
	Items  []Value
}

// Contest settles the key of a member of a settings file. It is zero where files do not meet.
func (s *Settings) Contest(member Value) Contest {
	if member.Key == nil || member.File.Kind != SettingsFile {
		return Contest{}
	}
	path := member.Path()
	key, row := strings.Join(path, "."), schema.Lookup(path...)
	switch {
	case row != nil && row.Type.Kind == schema.List && member.Is(jsontree.Array):
		return Contest{United: true, Items: s.itemsOf(key)}
	case member.Is(jsontree.Array) || member.Is(jsontree.Object):
		return Contest{}
	case row != nil && row.Type.Kind == schema.Bool:
		on, by := s.switchOf(key)
		return Contest{Single: true, Winner: by, On: on, Values: s.valuesOf(key)}
	case row != nil:
		return Contest{Single: true, Winner: s.winnerOf(key), Values: s.valuesOf(key)}
	}
	parent := path[:len(path)-1]
	if row := schema.Lookup(parent...); row == nil || row.Type.Kind != schema.Map {
		return Contest{}
	}
	contest := Contest{Single: true}
	for _, winner := range s.membersOf(strings.Join(parent, ".")) {
		if winner.Name() == member.Name() {
			contest.Winner = winner
		}
	}
	return contest
}

package config

import (
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
)

// Unmodelled gives the value in force of each key that is marked schema.Unmodelled, unless it is
// empty or the default.
func (s *Settings) Unmodelled() []Value {
	var values []Value
	schema.Walk(func(path []string, key *schema.Key) {
		if key.Bearing != schema.Unmodelled {
			return
		}
		if v := s.winnerOf(strings.Join(path, ".")); v.Set() && jsontree.Format(v.Node) != key.Default && (key.Strict == "[]" || !v.Is(jsontree.Array) || len(v.Children) > 0) {
			values = append(values, v)
		}
	})
	return values
}

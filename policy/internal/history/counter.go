package history

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/redact"
	"sandline/policy/internal/transcript"
)

const (
	maxGroups = 4000
	// maxSample is the most input, in bytes, that a group keeps as its example.
	maxSample = 2000
)

// A counter groups calls by a key. When it is full it forgets the less notable half of its groups.
type counter[K comparable] struct {
	groups      map[K]*group[K]
	total, next int
}

type group[K comparable] struct {
	key            K
	count, refused int
	// A lower rank comes before any count. Order is that of first sight.
	rank, order int
	// sample is the first of the group's calls that is small enough to keep.
	sample *transcript.Call
}

func (c *counter[K]) add(key K, rank int, call *transcript.Call) *group[K] {
	g := c.groups[key]
	if g == nil {
		if c.groups == nil {
			c.groups = map[K]*group[K]{}
		} else if len(c.groups) == maxGroups {
			for _, rare := range c.sorted()[maxGroups/2:] {
				delete(c.groups, rare.key)
			}
		}
		c.next++
		g = &group[K]{key: key, rank: rank, order: c.next}
		c.groups[key] = g
	}
	c.total++
	if g.count++; call != nil && call.Outcome == transcript.Refused {
		g.refused++
	}
	return g
}

func (c *counter[K]) sorted() []*group[K] {
	groups := make([]*group[K], 0, len(c.groups))
	for _, g := range c.groups {
		groups = append(groups, g)
	}
	slices.SortFunc(groups, func(a, b *group[K]) int { return cmp.Or(a.rank-b.rank, b.count-a.count, a.order-b.order) })
	return groups
}

// label fits what a call acts on into a line. It masks first, since half a secret would not be recognised.
func label(s *config.Settings, text string) string {
	return strings.Clone(redact.Printer(s).Shorten(text))
}

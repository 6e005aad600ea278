package report

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/message"
)

// groups gathers the findings of one project that have one cause, the worst first.
func (r *Report) groups() [][]Finding {
	type cause struct{ project, check, severity, cause string }
	var groups [][]Finding
	index := map[cause]int{}
	for _, f := range slices.SortedStableFunc(slices.Values(r.Findings), worstFirst) {
		key := cause{f.Project, f.Check, f.Severity, f.Cause}
		if i, seen := index[key]; seen && !r.Ungrouped {
			groups[i] = append(groups[i], f)
		} else {
			index[key], groups = len(groups), append(groups, []Finding{f})
		}
	}
	return groups
}

func worstFirst(a, b Finding) int {
	return cmp.Or(Loudness(b.Severity)-Loudness(a.Severity), a.Rank-b.Rank)
}

// mostListed bounds the other places shown under a group's first finding.
const mostListed = 5

// others lists where else a group's cause shows, as printable lines.
func (r *Report) others(group []Finding) []string {
	rest := group[1:]
	if len(rest) == 0 {
		return nil
	}
	heading := message.New("findinglist.more", message.Number("count", len(rest)))
	if len(rest) > mostListed {
		heading = message.New("findinglist.many-more", message.Number("count", len(rest)))
		rest = rest[:mostListed]
	}
	lines, places, width := []string{r.say(heading)}, make([]string, len(rest)), 0
	for i, f := range rest {
		places[i] = message.Escape(position(r.Dir, f.Location))
		width = max(width, message.Width(places[i]))
	}
	for i, f := range rest {
		culprit := message.Escape(r.Printer.Shorten(f.Excerpt.Culprit))
		lines = append(lines, strings.TrimRight("  "+message.Pad(places[i], width+2)+culprit, " "))
	}
	return lines
}

package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

func duplicateKey(p *pass) {
	for _, f := range p.Files {
		f.Tree.Root.Walk(func(object *jsontree.Node) {
			if len(object.Children) < 2 || !object.Is(jsontree.Object) {
				return
			}
			members := object.Members()
			if len(members) == len(object.Children) {
				return
			}
			winners := make(map[string]*jsontree.Node, len(members))
			for _, member := range members {
				winners[member.Name()] = member
			}
			for _, member := range object.Children {
				if winner := winners[member.Name()]; winner != member && !isNote(member.Name()) {
					p.lostValue(config.Value{File: f, Node: member}, config.Value{File: f, Node: winner})
				}
			}
		})
	}
}

// isNote reports whether a key is one of the customary ways to put a comment in JSON.
func isNote(key string) bool {
	return strings.HasPrefix(key, "//") || strings.HasPrefix(key, "#") || strings.HasPrefix(key, "_") ||
		strings.Contains(strings.ToLower(key), "comment")
}

func (p *pass) lostValue(lost, winner config.Value) {
	line, _ := winner.File.Position(winner.Key.Start)
	what := "this value is"
	if n := len(lost.Get("deny").Items()); n > 0 {
		what = "this value, with " + count(n, "deny rule") + ", is"
	}
	f := p.reportAt(keySpan(lost), "%s is set again on line %d and only the last one counts, so %s lost.", quote(lost.Name()), line, what)
	f.Value = dotted(lost)
	f.Related = []Related{{keySpan(winner), "this one counts"}}
	same := jsontree.Format(lost.Node) == jsontree.Format(winner.Node)
	if !same && lost.Kind == winner.Kind && len(lost.Children) > 0 {
		f.offer(Fix{Title: "Merge the two", Safe: onlyRestricts(lost.Name(), lost.Node), Change: func(d *config.Draft) {
			merge(d.In(lost.File), winner.Node, lost.Node)
			d.Remove(lost)
		}})
	}
	f.offer(removal(lost, "Remove the value that is lost").safeIf(same))
}

package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

func duplicateKey() Check {
	return Check{ID: "duplicate-key", Level: Error, Summary: message.New("finding.duplicate-key"), run: (*pass).duplicateKey}
}

func (p *pass) duplicateKey() {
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
	says := message.New("finding.key-repeated", message.Code("key", lost.Name()), message.Number("line", line))
	if n := len(lost.Get("deny").Items()); n > 0 {
		says = message.New("finding.key-repeated-denies", message.Code("key", lost.Name()), message.Number("line", line), message.Number("count", n))
	}
	f := p.reportAt(keySpan(lost), says)
	f.Value = dotted(lost)
	f.Related = []Related{{keySpan(winner), message.New("finding.see-counting")}}
	same := jsontree.Format(lost.Node) == jsontree.Format(winner.Node)
	if !same && lost.Kind == winner.Kind && len(lost.Children) > 0 {
		f.offer(Fix{ID: "merge", Title: message.New("findingfix.merge"), Safe: onlyRestricts(lost.Name(), lost.Node) && joins(winner.Node, lost.Node), Change: func(d *config.Draft) {
			merge(d.In(lost.File), winner.Node, lost.Node)
			d.Remove(lost)
		}})
	}
	f.offer(removal(lost).titled(message.New("findingfix.remove-lost-value")).safeIf(same))
}

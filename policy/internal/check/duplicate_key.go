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
		f.offer(Fix{Title: "Merge the two", Safe: onlyRestricts(lost.Node), Change: func(d *config.Draft) {
			mergeInto(d.In(lost.File), winner.Node, lost.Node)
			d.Remove(lost)
		}})
	}
	f.offer(removal(lost, "Remove the value that is lost").safeIf(same))
}

// mergeInto adds what from holds and into lacks.
func mergeInto(editor *jsontree.Editor, into, from *jsontree.Node) {
	if into.Kind != from.Kind {
		return
	}
	present := map[string]bool{}
	for _, item := range into.Items() {
		present[jsontree.Format(item)] = true
	}
	for _, item := range from.Items() {
		if !present[jsontree.Format(item)] {
			editor.Insert(into, item)
		}
	}
	for _, member := range from.Members() {
		if existing := into.Get(member.Name()); existing != nil {
			mergeInto(editor, existing, member)
		} else {
			editor.Insert(into, jsontree.Field{Name: member.Name(), Value: member})
		}
	}
}

// onlyRestricts reports whether a value holds nothing but lists of denials.
func onlyRestricts(n *jsontree.Node) bool {
	for _, member := range n.Members() {
		if !onlyRestricts(member) {
			return false
		}
	}
	for _, item := range n.Items() {
		if !item.Is(jsontree.String) || strings.Contains(item.Str, "(!") {
			return false
		}
	}
	return n.Is(jsontree.Object) || n.Is(jsontree.Array) && isDenialList(n.Name())
}

func isDenialList(key string) bool {
	return key == "deny" || key == "denyRead" || key == "denyWrite" || key == "deniedDomains"
}

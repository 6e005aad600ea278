package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
)

// Completion is one thing that could be typed. Text or Snippet replaces the bytes from Start up to End.
type Completion struct {
	Label string
	// Kind is "key", "value", "rule", "tool" or "server".
	Kind          string
	Detail        string
	Markdown      string
	Start, End    int
	Text, Snippet string
	Filter        string
}

// A template is JSON with one place for the cursor, where hole is selected.
type template struct{ before, hole, after string }

func (t template) wrap(before, after string) template {
	return template{before + t.before, t.hole, t.after + after}
}

func (t template) snippet() string {
	escape := strings.NewReplacer(`\`, `\\`, `$`, `\$`, `}`, `\}`).Replace
	stop := "$0"
	if t.hole != "" {
		stop = "${1:" + escape(t.hole) + "}"
	}
	return escape(t.before) + stop + escape(t.after)
}

// A proposal is a completion that has not been fitted to its surroundings.
type proposal struct {
	label, kind, detail, markdown string
	template
}

// Complete lists what can be typed at the offset, in a file that need not be valid JSON.
func Complete(s *config.Settings, f *config.File, offset int) []Completion {
	if typeOf(f) == nil || offset < 0 || offset > len(f.Text) {
		return nil
	}
	at, found := gapAt(f, offset)
	if !found {
		return nil
	}
	var proposals []proposal
	if at.isKey {
		proposals = at.keys(f)
	} else {
		proposals = values(s, config.Value{File: f, Node: at.node})
	}
	completions := make([]Completion, len(proposals))
	for i, p := range proposals {
		t, filter := p.wrap(at.before, at.after), p.label
		if strings.HasPrefix(f.Text[at.start:at.end], `"`) {
			filter = jsontree.Quote(filter)
		}
		completions[i] = Completion{p.label, p.kind, p.detail, p.markdown, at.start, at.end, t.before + t.hole + t.after, t.snippet(), filter}
	}
	return completions
}

// A gap is the place being typed in.
type gap struct {
	// node is the member or item there. It is made up if nothing has been typed yet.
	node       *jsontree.Node
	isKey      bool
	hasColon   bool
	start, end int
	// before and after are the punctuation that a completion needs around it.
	before, after string
}

func gapAt(f *config.File, offset int) (gap, bool) {
	if strings.TrimSpace(f.Text) == "" {
		member := &jsontree.Node{Parent: &jsontree.Node{Kind: jsontree.Object}}
		return gap{node: member, isKey: true, start: offset, end: offset, before: "{\n  ", after: "\n}"}, true
	}
	n := f.Tree.Root.At(offset)
	var at gap
	switch {
	case n == nil || inComment(f, offset):
		return gap{}, false
	case n.Key != nil && offset <= n.Key.End:
		at = over(n.Key, offset, f.Text)
		at.node, at.isKey = n, true
		at.hasColon = strings.HasPrefix(strings.TrimLeft(f.Text[at.end:], " \t"), ":")
	case !isContainer(n) && n.Parent != nil && offset >= n.Start:
		at = over(n, offset, f.Text)
	case isContainer(n) && offset > n.Start && (offset < n.End || n.Unclosed):
		at = between(n, offset, f.Text)
	default:
		return gap{}, false
	}
	if next := strings.TrimLeft(f.Text[at.end:], " \t\r\n"); strings.HasPrefix(next, `"`) || strings.HasPrefix(next, "{") {
		at.after = ","
	}
	return at, true
}

func inComment(f *config.File, offset int) bool {
	return slices.ContainsFunc(f.Tree.Problems, func(p jsontree.Problem) bool {
		return p.Cause == jsontree.Comment && p.Start < offset && offset <= p.End
	})
}

// over is the gap that a token fills. A string without its closing quote has swallowed the rest of
// its line, and one whose last quote opens the next string has swallowed a comma: both stay.
func over(token *jsontree.Node, offset int, text string) gap {
	at := gap{node: token, start: token.Start, end: token.End}
	if token.Unclosed || strings.HasPrefix(text[offset:token.End], `, "`) {
		at.end = offset
	}
	return at
}

// between is the gap in the white space of a container.
func between(container *jsontree.Node, offset int, text string) gap {
	at := gap{node: &jsontree.Node{Parent: container}, isKey: container.Is(jsontree.Object), start: offset, end: offset}
	for _, previous := range slices.Backward(container.Children) {
		if previous.End > offset {
			continue
		}
		if strings.Contains(text[previous.End:offset], ",") {
			break
		}
		if previous.Is(jsontree.Missing) && strings.HasSuffix(text[:previous.End], ":") {
			at.node, at.isKey = previous, false
		}
		break
	}
	return at
}

// keys proposes the keys that the object lacks and that count in the file.
func (at gap) keys(f *config.File) []proposal {
	object := at.node.Parent
	t, _ := typeOf(f).At(object)
	if t == nil {
		return nil
	}
	var proposals []proposal
	for key := range t.For(object).Keys() {
		present := object.Get(key.Name)
		if key.Deprecated || key.Scopes()&f.Scope.Bit() == 0 || present != nil && present != at.node {
			continue
		}
		p := proposal{key.Name, "key", key.Type.String(), rowPage(key.Name, key)[1], template{before: jsontree.Quote(key.Name)}}
		if !at.hasColon {
			p.template = blank(key.Type, key.Default).wrap(p.before+": ", "")
		}
		proposals = append(proposals, p)
	}
	return proposals
}

// blank is the start of a value. A switch starts at the opposite of its default, since that is
// why one writes it.
func blank(t *schema.Type, byDefault string) template {
	switch t.Kind {
	case schema.Bool:
		return template{hole: jsontree.Format(byDefault != "true")}
	case schema.Number:
		if byDefault == "" {
			return template{hole: "1"}
		}
		return template{hole: byDefault}
	case schema.List:
		return template{"[", "", "]"}
	case schema.Map, schema.Object, schema.Tagged:
		return template{"{", "", "}"}
	case schema.Either:
		return blank(t.Options[0], byDefault)
	}
	if len(t.Enum) > 0 {
		return template{`"`, t.Enum[0], `"`}
	}
	return template{`"`, "", `"`}
}

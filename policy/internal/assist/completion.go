package assist

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// Completion is one thing that could be typed. Text or Snippet replaces the bytes from Start up to End.
type Completion struct {
	Label string
	// Kind is "key", "value", "rule", "tool" or "server".
	Kind          string
	Detail        message.Message
	Page          Page
	Start, End    int
	Text, Snippet string
	Filter        string
	// Comma, unless 0, is where the value before needs one.
	Comma int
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
	label, kind string
	detail      message.Message
	page        Page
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
		completions[i] = Completion{p.label, p.kind, p.detail, p.page, at.start, at.end, t.before + t.hole + t.after, t.snippet(), filter, at.comma}
	}
	return completions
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
		p := proposal{label: key.Name, kind: "key", detail: key.Type.Message(), template: template{before: jsontree.Quote(key.Name)}}
		p.page.add(keyNotes(strings.Join(append(object.Path(), key.Name), "."), key)...)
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

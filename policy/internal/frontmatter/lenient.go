package frontmatter

import (
	"errors"
	"iter"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/yamltree"
)

// A line is one line of front matter, without its line break.
type line struct {
	start int
	text  string
}

func lines(text string, start, end int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for whole := range strings.Lines(text[start:end]) {
			if !yield(line{start, strings.TrimRight(whole, " \t\r\n")}) {
				return
			}
			start += len(whole)
		}
	}
}

// field gives the value on a line that starts a top-level field.
func (l line) field() (value string, isField bool) {
	key, rest, found := strings.Cut(l.text, ":")
	value = strings.TrimLeft(rest, " \t")
	plainKey := key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == ""
	return value, found && plainKey && (value == "" || value != rest)
}

// parseLeniently makes Claude Code's second attempt at invalid YAML, in which a value with YAML's
// punctuation is plain text and a tab indents. The stand-in text has the same length, so spans hold.
func parseLeniently(text string, start, end int) (*jsontree.Node, error) {
	fields, err := yamltree.Parse(text, start, end)
	if err == nil || errors.Is(err, yamltree.ErrTooComplex) {
		return fields, err
	}
	mended, literal := []byte(text[:end]), map[int]string{}
	for l := range lines(text, start, end) {
		for i := 0; i < len(l.text) && l.text[i] == '\t'; i++ {
			mended[l.start+i] = ' '
		}
		value, isField := l.field()
		switch at := l.start + len(l.text) - len(value); {
		case !isField || !takenAsText(value):
		case value == ">" || value == "|":
			return nil, err // as plain text, it leaves the lines of its block stray
		case len(value) == 1:
			literal[at], mended[at] = value, 'x'
		default:
			literal[at] = value
			copy(mended[at:], "'"+strings.Repeat("x", len(value)-2)+"'")
		}
	}
	if fields, err = yamltree.Parse(string(mended), start, end); err != nil {
		return nil, err
	}
	fields.Walk(func(n *jsontree.Node) {
		if value, found := literal[n.Start]; found && n.Is(jsontree.String) {
			n.Str = value
		}
	})
	return fields, nil
}

func takenAsText(value string) bool {
	if !strings.ContainsAny(value, "{}[]*&#!|>%@`") && !strings.Contains(value, ": ") {
		return false
	}
	switch first, last := value[0], value[len(value)-1]; first {
	case '"', '\'':
		return last != first
	case '[':
		list, _ := yamltree.Parse(value, 0, len(value))
		return !list.Is(jsontree.Array) || list.End < len(value)
	}
	return true
}

// strayLine finds a line that is neither a field nor part of one. The parser blames a later line.
func strayLine(text string, start, end int) (from, to int, found bool) {
	for l := range lines(text, start, end) {
		if l.text != "" && !strings.Contains(" \t#-", l.text[:1]) && !strings.Contains(l.text, ": ") && !strings.HasSuffix(l.text, ":") {
			return l.start, l.start + len(l.text), true
		}
	}
	return 0, 0, false
}

// faultyField finds the field that is invalid on its own, since the parser may blame the end of a
// block above it. One that the second attempt mends is at fault only if no other is.
func faultyField(text string, start, end int) *yamltree.Error {
	for _, parse := range []func(string, int, int) (*jsontree.Node, error){parseLeniently, yamltree.Parse} {
		for from, to := range eachField(text, start, end) {
			_, err := parse(text, from, to)
			fault, isInvalid := errors.AsType[*yamltree.Error](err)
			if !isInvalid {
				continue
			}
			if fault.Start >= fault.End { // what is never closed is noticed only at the end
				fault.Start, fault.End = from, from+strings.IndexAny(text[from:to]+"\n", "\r\n")
			}
			return fault
		}
	}
	return nil
}

// maxSalvaged bounds the work on a long page whose front matter never ends.
const maxSalvaged = 64 << 10

// eachField yields the span of each top-level field, with the indented lines below it.
func eachField(text string, start, end int) iter.Seq2[int, int] {
	end = min(end, start+maxSalvaged)
	return func(yield func(from, to int) bool) {
		from := -1
		for l := range lines(text, start, end) {
			if from >= 0 && l.text != "" && !strings.Contains(" \t-", l.text[:1]) {
				if !yield(from, l.start) {
					return
				}
				from = -1
			}
			if _, isField := l.field(); isField {
				from = l.start
			}
		}
		if from >= 0 {
			yield(from, end)
		}
	}
}

// salvage reads each top-level field on its own.
func salvage(text string, start, end int) *jsontree.Node {
	all := &jsontree.Node{Kind: jsontree.Object, Start: start, End: min(end, start+maxSalvaged)}
	for from, to := range eachField(text, start, end) {
		fields, _ := parseLeniently(text, from, to)
		for _, member := range fields.Members() {
			member.Parent, all.Children = all, append(all.Children, member)
		}
	}
	return all
}

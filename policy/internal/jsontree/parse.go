package jsontree

import (
	"strconv"
	"strings"
)

const (
	maxDepth    = 200
	maxProblems = 10000
)

// Tree is a parsed text. Root is never nil; the text is strict JSON exactly when Problems is empty.
type Tree struct {
	Root     *Node
	Problems []Problem
	// Abandoned is set when a limit stopped the parser. Problems then holds only that cause.
	Abandoned bool
}

// Parse reads as much of the text as it can.
func Parse(text string) *Tree { return (&parser{text: text}).tree() }

func (p *parser) tree() *Tree {
	p.skipBlank()
	if p.done() {
		p.report(Empty, 0, 0)
		return &Tree{Root: &Node{Start: len(p.text), End: len(p.text)}, Problems: p.problems}
	}
	root := p.value()
	if p.skipBlank(); !p.done() {
		p.report(UnexpectedText, p.pos, p.lineEnd(p.pos+1))
	}
	if p.limit != nil {
		return &Tree{Root: &Node{}, Problems: []Problem{*p.limit}, Abandoned: true}
	}
	return &Tree{Root: root, Problems: p.problems}
}

type parser struct {
	text     string
	pos      int
	open     []byte // the closing bracket of each enclosing container
	problems []Problem
	limit    *Problem
	spare    []Node
	// keep and path are for Skim.
	keep func(path []string) bool
	path []string
}

func (p *parser) done() bool { return p.pos >= len(p.text) || p.limit != nil }

func (p *parser) report(cause Cause, start, end int) {
	p.record(Problem{Cause: cause, Start: start, End: end})
}

func (p *parser) mend(cause Cause, start, end int, text string) {
	p.record(Problem{cause, start, end, &Edit{start, end, text}})
}

func (p *parser) record(problem Problem) {
	if len(p.problems) >= maxProblems {
		p.abandon(TooBroken)
		return
	}
	p.problems = append(p.problems, problem)
}

func (p *parser) abandon(cause Cause) {
	if p.limit == nil {
		p.limit = &Problem{Cause: cause, Start: p.pos, End: min(p.pos+1, len(p.text))}
	}
}

// node hands out nodes from blocks, which spares the collector one allocation for each.
func (p *parser) node(kind Kind) *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, min(256, 2+(len(p.text)-p.pos)/16))
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	n.Kind, n.Start, n.End = kind, p.pos, p.pos
	return n
}

func (p *parser) value() *Node {
	switch p.punctuation() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(Array, ']')
	case 0:
		if p.atQuote() {
			return p.quoted()
		}
		if !p.done() {
			return p.literal()
		}
	}
	p.report(MissingValue, p.pos, p.pos)
	return p.node(Missing)
}

func (p *parser) container(kind Kind, closer byte) *Node {
	n := p.node(kind)
	if len(p.open) == maxDepth {
		p.abandon(TooDeep)
		return n
	}
	p.open = append(p.open, closer)
	p.takePunctuation()
	opened := p.pos
	if n.Unclosed = !p.entries(n, closer); n.Unclosed {
		p.report(UnclosedBracket, n.Start, opened)
	}
	n.End = p.pos
	p.open = p.open[:len(p.open)-1]
	return n
}

// entries reads a container's children and reports whether it found the closing bracket.
func (p *parser) entries(n *Node, closer byte) bool {
	var comma Edit // the comma since the last child, if End is set
	empty := true
	for p.skipBlank(); !p.done(); p.skipBlank() {
		switch mark := p.punctuation(); {
		case mark == closer:
			if comma.End > 0 {
				p.mend(TrailingComma, comma.Start, comma.End, "")
			}
			p.takePunctuation()
			return true
		case mark == ',' && (comma.End > 0 || empty):
			start := p.pos
			p.skipRune()
			p.mend(ExtraComma, start, p.pos, "")
		case mark == ',':
			comma.Start = p.pos
			p.takePunctuation()
			comma.End = p.pos
		case mark != 0 && strings.IndexByte(string(p.open), mark) >= 0:
			return false
		case mark == ']' || mark == '}' || mark == ':' || mark != 0 && n.Kind == Object:
			start := p.pos
			p.skipRune()
			p.report(UnexpectedText, start, p.pos)
		default:
			p.entry(n, comma.End > 0)
			comma, empty = Edit{}, false
		}
	}
	return false
}

func (p *parser) entry(parent *Node, afterComma bool) {
	if count := len(parent.Children); count > 0 && !afterComma {
		if previous := parent.Children[count-1]; !previous.Unclosed && previous.Kind != Missing {
			p.mend(MissingComma, previous.End, previous.End, ",")
		}
	}
	var child *Node
	if parent.Kind == Object {
		child = p.member()
	} else {
		child = p.value()
	}
	if child != nil {
		child.Parent = parent
		parent.Children = append(parent.Children, child)
	}
}

func (p *parser) member() *Node {
	key := p.key()
	p.skipBlank()
	hasColon := p.punctuation() == ':'
	if hasColon {
		p.takePunctuation()
	}
	gap := key.End
	if hasColon {
		gap = p.pos
		p.skipBlank()
	}
	var value *Node
	if p.valueFollows(gap, hasColon) {
		if !hasColon {
			p.mend(MissingColon, gap, gap, ":")
		}
		if value = p.keptValue(key.Str); value == nil {
			return nil
		}
	} else {
		p.report(MissingValue, key.Start, key.End)
		value = p.node(Missing)
		value.Start, value.End = gap, gap
	}
	value.Key = key
	return value
}

// valueFollows keeps a half-typed member from swallowing the member on the next line.
func (p *parser) valueFollows(gap int, hasColon bool) bool {
	if mark := p.punctuation(); p.done() || mark != 0 && mark != '{' && mark != '[' {
		return false
	}
	if !strings.ContainsAny(p.text[gap:p.pos], "\r\n") {
		return true
	}
	return hasColon && !p.atKey()
}

// atKey looks ahead for a string that a colon follows.
func (p *parser) atKey() bool {
	if !p.atQuote() {
		return false
	}
	ahead := parser{text: p.text, pos: p.pos, spare: make([]Node, 1)}
	ahead.quoted()
	return strings.HasPrefix(strings.TrimLeft(p.text[ahead.pos:], " \t"), ":")
}

func (p *parser) key() *Node {
	if p.atQuote() {
		return p.quoted()
	}
	key := p.node(String)
	key.Str = p.word()
	key.End = p.pos
	p.mend(UnquotedKey, key.Start, key.End, Quote(key.Str))
	return key
}

func (p *parser) literal() *Node {
	n := p.node(Missing)
	word := p.word()
	n.End = p.pos
	switch lower := strings.ToLower(word); {
	case lower == "true", lower == "false", lower == "null":
		n.Kind, n.Bool = Bool, lower == "true"
		if lower == "null" {
			n.Kind = Null
		}
		if lower != word {
			p.mend(BadLiteral, n.Start, n.End, lower)
		}
	case isNumber(word):
		n.Kind = Number
		n.Num, _ = strconv.ParseFloat(word, 64) // out of range gives infinity, as in JavaScript
	default:
		p.report(BadLiteral, n.Start, n.End)
	}
	return n
}

func isNumber(word string) bool {
	digits := func() bool {
		rest := strings.TrimLeft(word, "0123456789")
		found := len(rest) < len(word)
		word = rest
		return found
	}
	take := func(anyOf string) bool {
		found := word != "" && strings.IndexByte(anyOf, word[0]) >= 0
		if found {
			word = word[1:]
		}
		return found
	}
	take("-")
	if !take("0") && !digits() || take(".") && !digits() {
		return false
	}
	if take("eE") {
		take("+-")
		return digits() && word == ""
	}
	return word == ""
}

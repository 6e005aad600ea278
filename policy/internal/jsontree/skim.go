package jsontree

import "strings"

// Skim is Parse for a large file of which little is wanted. Keep is asked about each member with
// the keys that lead to it. The rest is passed over unchecked, and has no nodes.
func Skim(text string, keep func(path []string) bool) *Tree {
	return (&parser{text: text, keep: keep}).tree()
}

// keptValue reads the value of a member, or gives nil for one that is passed over.
func (p *parser) keptValue(key string) *Node {
	if p.keep == nil {
		return p.value()
	}
	p.path = append(p.path, key)
	defer func() { p.path = p.path[:len(p.path)-1] }()
	switch mark := p.punctuation(); {
	case p.keep(p.path):
		return p.value()
	case mark == '{' || mark == '[':
		p.skipContainer()
	default:
		p.value()
	}
	return nil
}

// structural marks the bytes that matter to skipContainer.
var structural = [256]bool{'{': true, '[': true, '}': true, ']': true, '"': true}

func (p *parser) skipContainer() {
	text := p.text
	for depth, at := 0, p.pos; at < len(text); at++ {
		if !structural[text[at]] {
			continue
		}
		switch text[at] {
		case '"':
			at = closingQuote(text, at)
		case '{', '[':
			depth++
		default:
			if depth--; depth == 0 {
				p.pos = at + 1
				return
			}
		}
	}
	p.pos = len(text)
}

func closingQuote(text string, at int) int {
	for {
		next := strings.IndexByte(text[at+1:], '"')
		if next < 0 {
			return len(text)
		}
		at += 1 + next
		slashes := 0
		for text[at-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at
		}
	}
}

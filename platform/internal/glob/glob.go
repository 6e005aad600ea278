// Package glob matches many patterns against a folder tree in one pass, a path
// element at a time.
package glob

import (
	"errors"
	"math/bits"
	"path"
	"slices"
	"strings"
)

// Pattern is a compiled absolute pattern.
type Pattern struct {
	elements []element
	follow   bool
}

type element struct {
	text string
	form form
	// needle is text that every match of a wildcard holds. Looking for it spares most calls of path.Match.
	needle string
	// except holds patterns whose matches are left out.
	except []string
}

type form byte

const (
	literal  form = iota
	suffix        // "*" and then text: common, and much faster than path.Match
	wildcard      // anything else that path.Match takes
	anyDepth      // "**"
)

// Compile joins a literal base folder and a relative pattern. A final "**" is
// dropped, since a match stands for everything below it. With follow, a walk
// pursues the pattern into symlinked folders.
func Compile(base, pattern string, follow bool) (*Pattern, error) {
	var elements []element
	for name := range Names(base) {
		elements = append(elements, element{text: name})
	}
	for text := range Names(pattern) {
		compiled, err := compileElement(text)
		if err != nil {
			return nil, err
		}
		elements = append(elements, compiled)
	}
	for len(elements) > 0 && elements[len(elements)-1].form == anyDepth {
		elements = elements[:len(elements)-1]
	}
	if len(elements) >= 64 {
		return nil, errors.New("the pattern is more than 63 folders deep")
	}
	return &Pattern{elements, follow}, nil
}

// Names yields the elements of a slash-separated path, less empty ones and ".".
func Names(path string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for name := range strings.SplitSeq(path, "/") {
			if name != "" && name != "." && !yield(name) {
				return
			}
		}
	}
}

func compileElement(text string) (element, error) {
	const special = `*?[\`
	switch {
	case text == "**":
		return element{form: anyDepth}, nil
	case !strings.ContainsAny(text, special):
		return element{text: text}, nil
	case text[0] == '*' && !strings.ContainsAny(text[1:], special):
		return element{text: text[1:], form: suffix}, nil
	}
	// Shells negate a class with "!", which path.Match would take literally.
	if strings.Contains(text, "[!") {
		text = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^").Replace(text)
	}
	_, err := path.Match(text, "")
	needle := strings.TrimLeft(text, "*?")
	if end := strings.IndexAny(needle, special); end >= 0 {
		needle = needle[:end]
	}
	return element{text: text, form: wildcard, needle: needle}, err
}

// Except leaves out the matches whose own name matches one of the patterns, which slashes separate.
func (p *Pattern) Except(patterns string) {
	if len(p.elements) > 0 {
		p.elements[len(p.elements)-1].except = slices.Collect(Names(patterns))
	}
}

func (e *element) matches(name string) bool {
	return e.covers(name) && !slices.ContainsFunc(e.except, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a faulty one leaves nothing out
		return matched
	})
}

func (e *element) covers(name string) bool {
	switch e.form {
	case literal:
		return name == e.text
	case suffix:
		return strings.HasSuffix(name, e.text)
	default:
		if !strings.Contains(name, e.needle) {
			return false
		}
		matched, _ := path.Match(e.text, name) // Compile checked the syntax
		return matched
	}
}

// states has bit i set when element i may come next. The bit past the last
// element means a match.
type states uint64

func (p *Pattern) at(index int) states {
	reached := states(1) << index
	for index < len(p.elements) && p.elements[index].form == anyDepth {
		index++
		reached |= 1 << index
	}
	return reached
}

func (p *Pattern) step(from states, name string) (live states, matched bool) {
	for ; from != 0; from &= from - 1 {
		index := bits.TrailingZeros64(uint64(from))
		if next := &p.elements[index]; next.form == anyDepth {
			live |= p.at(index)
		} else if next.matches(name) {
			live |= p.at(index + 1)
		}
	}
	end := states(1) << len(p.elements)
	return live &^ end, live&end != 0
}

// Position is how far each of several patterns has got in some folder. It is
// empty where none can match any more.
type Position []progress

type progress struct {
	pattern *Pattern
	index   int
	states  states
}

// Root is the position in "/".
func Root(patterns []*Pattern) Position {
	var root Position
	for index, pattern := range patterns {
		if len(pattern.elements) > 0 {
			root = append(root, progress{pattern, index, pattern.at(0)})
		}
	}
	return root
}

// Enter gives the position inside the folder called name.
func (at Position) Enter(name string) Position {
	// Below a "**" most folders change nothing, and share their position.
	inside, shared := at, true
	for index, p := range at {
		live, _ := p.pattern.step(p.states, name)
		if shared && live != p.states {
			inside, shared = slices.Clone(at[:index]), false
		}
		if p.states = live; !shared && live != 0 {
			inside = append(inside, p)
		}
	}
	return inside
}

// Descend gives the position inside a folder further down.
func (at Position) Descend(path string) Position {
	for name := range Names(path) {
		at = at.Enter(name)
	}
	return at
}

// followed keeps the patterns that go through symlinks.
func (at Position) followed() Position {
	return slices.DeleteFunc(slices.Clone(at), func(p progress) bool { return !p.pattern.follow })
}

// Matches lists, by index, the patterns that match the entry called name.
func (at Position) Matches(name string) (indexes []int) {
	for _, p := range at {
		if _, matched := p.pattern.step(p.states, name); matched {
			indexes = append(indexes, p.index)
		}
	}
	return indexes
}

// mayEnd is a quick test of whether Matches could give anything.
func (at Position) mayEnd(name string) bool {
	for _, p := range at {
		if end := len(p.pattern.elements) - 1; p.states&(1<<end) != 0 && p.pattern.elements[end].matches(name) {
			return true
		}
	}
	return false
}

// Beyond finds a pattern that could match something from here which it would
// not match from other.
func (at Position) Beyond(other Position) (index int, found bool) {
	for _, p := range at {
		covers := func(o progress) bool { return o.index == p.index && p.states&^o.states == 0 }
		if !slices.ContainsFunc(other, covers) {
			return p.index, true
		}
	}
	return 0, false
}

// literals lists the only names that can matter here, unless any name can.
func (at Position) literals() (names []string, only bool) {
	for _, p := range at {
		for left := p.states; left != 0; left &= left - 1 {
			next := p.pattern.elements[bits.TrailingZeros64(uint64(left))]
			if next.form != literal {
				return nil, false
			}
			if !slices.Contains(names, next.text) {
				names = append(names, next.text)
			}
		}
	}
	return names, true
}

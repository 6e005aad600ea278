// Package shelltree parses shell code within limits. The parser recurses, and a stack that
// overflows ends the program, so nothing else may give it a stranger's text.
package shelltree

import (
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/message"
)

const (
	// MaxSize also bounds a chain such as a|b|c, which is flat to the parser but deep as a tree.
	MaxSize = 256 << 10
	// maxFrames leaves room for several hundred levels of any construct.
	maxFrames = 10000
)

// ErrPastLimit is the refusal of code that may well be valid.
var ErrPastLimit = message.New("source.shell-past-limit", message.Number("limit", MaxSize>>10)).Err()

// parsers are kept for reuse: checks parse a line for each rule, and a parser is large.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Parse reads Bash.
func Parse(code string) (*syntax.File, error) {
	if len(code) > MaxSize {
		return nil, ErrPastLimit
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	return parser.Parse(shallowReader{strings.NewReader(code)}, "")
}

// A shallowReader stops feeding a parser that has gone too deep. The parser has no such limit of
// its own, but it asks for a kilobyte at a time, from wherever it has got to.
type shallowReader struct{ rest *strings.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	// Walking the stack is slow, and the first and last reads cannot matter. Most lines have no others.
	midway := r.rest.Len() > 0 && int64(r.rest.Len()) < r.rest.Size()
	var frame [1]uintptr
	if midway && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, ErrPastLimit
	}
	return r.rest.Read(buffer)
}

// Package secret finds credentials in text and hides them.
//
// One scanner serves JSON source, permission rules, command lines and URLs, so
// whatever is reported as a secret is also what gets masked.
package secret

import (
	"sort"
	"strings"
)

// Hidden stands in for a secret. Its length says nothing of the original.
const Hidden = "********"

// Password is the Kind of a password.
const Password = "password"

// A Match is one secret: the bytes text[Start:End].
type Match struct {
	Start, End int
	Kind       string // an entry of the catalogue's secret.txt, such as "github-token"
	Name       string // the variable, header or flag that holds it, if any
}

// Find returns the secrets in text, in order and without overlap.
func Find(text string) []Match {
	var found []Match
	for at := 0; at < len(text); {
		if text[at] == '\\' && at+1 < len(text) && strings.IndexByte(`nrt\`, text[at+1]) >= 0 {
			at += 2 // a JSON escape is no part of the word after it
			continue
		}
		end := skip(text, at, isWordByte)
		if end == at {
			at++
			continue
		}
		m, ok := matchAt(text, at, end)
		if ok {
			found = append(found, m)
		}
		at = max(end, m.End)
	}
	return found
}

// Mask returns text with each secret replaced by Hidden.
func Mask(text string) string {
	return Hide(text, Find(text), 0, len(text))
}

// Hide returns text[start:end] with the parts that matches cover replaced.
func Hide(text string, matches []Match, start, end int) string {
	var b strings.Builder
	at := start
	for _, m := range matches[sort.Search(len(matches), func(i int) bool { return matches[i].End > start }):] {
		if m.Start >= end || start == end {
			break
		}
		b.WriteString(text[at:max(at, m.Start)])
		b.WriteString(Hidden)
		at = min(m.End, end)
	}
	if at == start {
		return text[start:end]
	}
	return b.String() + text[at:end]
}

// longestRetried is the longest rejected candidate that is searched again from its next word.
// Without a bound, the work would grow with the square of a line's length.
const longestRetried = 1024

// matchAt looks for a secret that is, or is introduced by, the word text[start:end].
// Where there is none, the Match says how much text to pass over.
func matchAt(text string, start, end int) (Match, bool) {
	// Most words are short, and are followed by nothing that could introduce a value.
	if end-start < shortestVendorToken && text[start] != '-' && !mayIntroduce(text, start, end) {
		return Match{}, false
	}
	for _, find := range [...]func(string, int, int) (Match, bool){vendorToken, privateKey, inURL, afterScheme, loginOption, namedValue} {
		if m, ok := find(text, start, end); ok || m.End-m.Start > longestRetried {
			return m, ok
		}
	}
	return Match{}, false
}

// mayIntroduce is a quick test that every short word passes which leads to a secret, options aside.
func mayIntroduce(text string, start, end int) bool {
	next := skip(text, skip(text, end, isQuote), isSpace)
	if next < len(text) && (text[next] == ':' || text[next] == '=') || strings.HasPrefix(text[end:], ".") {
		return true
	}
	return strings.HasPrefix(text[end:], " ") && (text[start:end] == privateWord || schemeOf(text[start:end]) != noHint)
}

func skip(text string, at int, in func(byte) bool) int {
	for at < len(text) && in(text[at]) {
		at++
	}
	return at
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isAlnum(c byte) bool { return isDigit(c) || isLower(c) || isUpper(c) }
func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '\\' }
func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func isWordByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }

// isValueByte reports whether c can be part of an unquoted value.
func isValueByte(c byte) bool {
	return c > ' ' && strings.IndexByte("\"'\\`&;,|)", c) < 0
}

// Package secret finds credentials in text and hides them.
//
// One scanner serves JSON source, permission rules, command lines and URLs, so
// whatever is reported as a secret is also what gets masked.
package secret

import "strings"

// Hidden stands in for a secret. Its length says nothing of the original.
const Hidden = "********"

// A Match is one secret: the bytes text[Start:End].
type Match struct {
	Start, End int
	Kind       string // for messages, with its article: "a GitHub token"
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
		if m, ok := matchAt(text, at, end); ok {
			found = append(found, m)
			end = max(end, m.End)
		}
		at = end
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
	for _, m := range matches {
		if m.End <= at || m.Start >= end {
			continue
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

// matchAt looks for a secret that is, or is introduced by, the word text[start:end].
func matchAt(text string, start, end int) (Match, bool) {
	if m, ok := vendorToken(text, start, end); ok {
		return m, true
	}
	if m, ok := privateKey(text, start, end); ok {
		return m, true
	}
	if m, ok := inURL(text, end); ok {
		return m, true
	}
	if m, ok := afterScheme(text, start, end); ok {
		return m, true
	}
	if m, ok := loginOption(text, start, end); ok {
		return m, true
	}
	return namedValue(text, start, end)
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

package schema

import (
	"math"
	"net/url"
	"strings"

	"sandline/policy/internal/jsontree"
)

// A format is a condition on a value beyond its JSON type.
type format uint8

const (
	free format = iota

	whole
	counting
	zeroOrCount
	positive
	port
	share
	probability

	filled
	rooted
	address
	identifier
	serviceName
	hostName
	capturing

	oneField
	credential
	events      // see hooks.go
	serverNames // see validator.named
	limits      // see validator.closeUp
)

func (f format) describeNumber() string {
	return [...]string{
		free:        "a number",
		whole:       "a whole number",
		counting:    "a whole number from 1 up",
		zeroOrCount: "a whole number from 0 up",
		positive:    "a number above 0",
		port:        "a port from 1 to 65535",
		share:       "a number above 0 and at most 1",
		probability: "a number from 0 to 1",
	}[f]
}

func (f format) admitsNumber(x float64) bool {
	isWhole := x == math.Trunc(x) && math.Abs(x) < 1<<53
	return !math.IsInf(x, 0) && [...]bool{
		free:        true,
		whole:       isWhole,
		counting:    isWhole && x >= 1,
		zeroOrCount: isWhole && x >= 0,
		positive:    x > 0,
		port:        isWhole && x >= 1 && x <= math.MaxUint16,
		share:       x > 0 && x <= 1,
		probability: x >= 0 && x <= 1,
	}[f]
}

// objection says how a string, list or object breaks the format, or gives "".
func (f format) objection(n *jsontree.Node) string {
	switch s := n.Str; {
	case f == filled && s == "" && len(n.Children) == 0:
		return "must not be empty"
	case f == rooted && !strings.HasPrefix(s, "/"):
		return "must be an absolute path"
	case f == address && !isURL(s):
		return "must be a full URL"
	case f == identifier && !isIdentifier(s):
		return "must be a variable's name: letters, digits and underscores"
	case f == serviceName && strings.Contains(strings.TrimSuffix(s, "*"), "*"):
		return "may have * only at its end"
	case f == hostName && (s == "" || strings.Contains(s, " ") || strings.ContainsAny(s[:1], "/~.")):
		return "must be a host"
	case f == capturing && !hasGroup(s):
		return "must have a group in parentheses around the secret"
	case f == oneField && len(n.Members()) != 1:
		return "must have exactly one of serverName, serverCommand and serverUrl"
	case f == credential:
		return maskObjection(n)
	}
	return ""
}

func maskObjection(entry *jsontree.Node) string {
	has := func(name string) bool { return entry.Get(name) != nil }
	switch onNoMatch := entry.Get("onExtractNoMatch").Text(); {
	case entry.Get("mode").Text() != "mask":
		return ""
	case strings.HasSuffix(entry.Get("path").Text(), "/"):
		return "cannot mask a folder"
	case has("maskClaims") && !has("decode"):
		return "needs decode beside maskClaims"
	case has("name") && has("decode") && (has("extract") || onNoMatch == "deny" || onNoMatch == "error"):
		return "cannot combine decode with extraction"
	}
	return ""
}

// isURL is as lax as JavaScript, which takes ${NAME} in a host but not as a port.
func isURL(s string) bool {
	parsed, err := url.Parse(strings.NewReplacer("{", "", "}", "", "%", "", " ", "_").Replace(strings.TrimSpace(s)))
	return err == nil && parsed.Scheme != "" && parsed.Host+parsed.Opaque+strings.Trim(parsed.Path, "/") != ""
}

func isIdentifier(s string) bool {
	for i, c := range s {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return s != ""
}

// hasGroup reports whether a JavaScript regular expression captures anything.
func hasGroup(pattern string) bool {
	for i := 0; i < len(pattern); i++ {
		switch rest := pattern[i+1:]; pattern[i] {
		case '\\':
			i++
		case '(':
			named := strings.HasPrefix(rest, "?<") && !strings.HasPrefix(rest, "?<=") && !strings.HasPrefix(rest, "?<!")
			if named || !strings.HasPrefix(rest, "?") {
				return true
			}
		}
	}
	return false
}

func isReservedServer(name string) bool {
	switch name {
	case "workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser":
		return true
	}
	return false
}

package schema

import (
	"math"
	"net/url"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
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
	serverNames // see validator.checkServer
	limits      // see validator.widenDenial
)

func (f format) describeNumber() message.Message {
	return [...]message.Message{
		free:        message.New("schema.number"),
		whole:       message.New("schema.whole"),
		counting:    message.New("schema.counting"),
		zeroOrCount: message.New("schema.zero-or-count"),
		positive:    message.New("schema.positive"),
		port:        message.New("schema.port"),
		share:       message.New("schema.share"),
		probability: message.New("schema.probability"),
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

// objection says how a string, list or object breaks the format, if it does.
func (f format) objection(n *jsontree.Node) message.Message {
	switch s := n.Str; {
	case f == filled && s == "" && len(n.Children) == 0:
		return message.New("schema.empty", message.Part("subject", subject(n)))
	case f == rooted && !strings.HasPrefix(s, "/"):
		return message.New("schema.absolute", message.Part("subject", subject(n)))
	case f == address && !isURL(s):
		return message.New("schema.url", message.Part("subject", subject(n)))
	case f == identifier && !IsIdentifier(s):
		return message.New("schema.variable", message.Part("subject", subject(n)))
	case f == serviceName && strings.Contains(strings.TrimSuffix(s, "*"), "*"):
		return message.New("schema.star", message.Part("subject", subject(n)))
	case f == hostName && (s == "" || strings.Contains(s, " ") || strings.ContainsAny(s[:1], "/~.")):
		return message.New("schema.host", message.Part("subject", subject(n)))
	case f == capturing && !hasGroup(s):
		return message.New("schema.group", message.Part("subject", subject(n)))
	case f == oneField && len(n.Members()) != 1:
		return message.New("schema.one-field", message.Part("subject", subject(n)))
	case f == credential:
		return maskObjection(n)
	}
	return message.Message{}
}

func maskObjection(entry *jsontree.Node) message.Message {
	has := func(name string) bool { return entry.Get(name) != nil }
	switch onNoMatch := entry.Get("onExtractNoMatch").Text(); {
	case entry.Get("mode").Text() != "mask":
		return message.Message{}
	case strings.HasSuffix(entry.Get("path").Text(), "/"):
		return message.New("schema.mask-folder", message.Part("subject", subject(entry)))
	case has("maskClaims") && !has("decode"):
		return message.New("schema.needs-decode", message.Part("subject", subject(entry)))
	case has("name") && has("decode") && (has("extract") || onNoMatch == "deny" || onNoMatch == "error"):
		return message.New("schema.decode-and-extract", message.Part("subject", subject(entry)))
	}
	return message.Message{}
}

// isURL is as lax as JavaScript, which takes ${NAME} in a host but not as a port.
func isURL(s string) bool {
	parsed, err := url.Parse(strings.NewReplacer("{", "", "}", "", "%", "", " ", "_").Replace(strings.TrimSpace(s)))
	return err == nil && parsed.Scheme != "" && parsed.Host+parsed.Opaque+strings.Trim(parsed.Path, "/") != ""
}

// IsIdentifier reports whether a text can be the name of a variable.
func IsIdentifier(s string) bool {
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

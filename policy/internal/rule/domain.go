package rule

import (
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// Domain is the host pattern of a WebFetch rule, in lower case and without a final dot.
type Domain string

// ParseDomain reads what follows "domain:".
func ParseDomain(pattern string) Domain { return Domain(NormalHost(pattern)) }

// NormalHost writes a host name the way patterns are compared with it.
func NormalHost(host string) string {
	host = strings.TrimRight(strings.ToLower(host), ".")
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		if encoded, err := idna.Punycode.ToASCII(host); err == nil {
			return encoded
		}
	}
	return host
}

// Match reports whether the pattern covers a host. A leading "*." stands for one or more labels;
// any other * stays within a label.
func (d Domain) Match(host string) bool {
	if d == "*" {
		return true
	}
	patterns, labels := strings.Split(string(d), "."), strings.Split(NormalHost(host), ".")
	if extra := len(labels) - len(patterns); patterns[0] == "*" && extra > 0 {
		labels = labels[extra:]
	}
	if len(labels) != len(patterns) {
		return false
	}
	for i, pattern := range patterns {
		if !MatchStars(pattern, labels[i]) {
			return false
		}
	}
	return true
}

// Tail is the whole labels that every matching host ends in.
func (d Domain) Tail() string {
	star := strings.LastIndexByte(string(d), '*')
	if star < 0 {
		return string(d)
	}
	_, tail, _ := strings.Cut(string(d[star:]), ".")
	return tail
}

package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"sandline/policy/message"
)

const (
	maxNameLength  = 253
	maxLabelLength = 63
)

// Target is where a client wants to go. Host has one spelling, so that the host
// that is checked is the host that is dialled: lower-case ASCII with no final
// dot, or an address with no brackets.
type Target struct {
	Host string
	Port int
}

// NewTarget brings host into its one spelling, and refuses what has none.
func NewTarget(host string, port int) (Target, error) {
	if port < 1 || port > 65535 {
		return Target{}, message.New("console.not-a-port", message.Number("text", port)).Err()
	}
	canonical, err := canonicalHost(host)
	if err != nil {
		return Target{}, fmt.Errorf("%+.80q is not a host: %w", host, err)
	}
	return Target{canonical, port}, nil
}

func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(t.Port)) }

// IsLoopback tells whether the host, as written, means this machine.
func (t Target) IsLoopback() bool {
	address, err := netip.ParseAddr(t.Host)
	return t.isLocalhost() || err == nil && address.IsLoopback()
}

func (t Target) isLocalhost() bool {
	return t.Host == "localhost" || strings.HasSuffix(t.Host, ".localhost")
}

// parseAuthority reads "host:port", or a bare host if defaultPort is not 0.
func parseAuthority(authority string, defaultPort int) (Target, error) {
	if !strings.Contains(authority[strings.LastIndexByte(authority, ']')+1:], ":") {
		authority += ":" + strconv.Itoa(defaultPort)
	}
	host, portText, err := net.SplitHostPort(authority)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return Target{}, fmt.Errorf("%+.80q is not a host and port", authority)
	}
	return NewTarget(host, int(port))
}

func canonicalHost(host string) (string, error) {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		var err error
		valid := utf8.ValidString(host)
		if host, err = idna.Lookup.ToASCII(host); err != nil || !valid {
			return "", errors.New("it is not a valid international name")
		}
	}
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return address.Unmap().String(), nil
	}
	labels := strings.Split(host, ".")
	for _, label := range labels {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return "", errors.New("names consist of letters, digits, hyphens and single dots")
		}
		if len(label) > maxLabelLength || len(host) > maxNameLength {
			return "", errors.New("it is too long")
		}
	}
	// Resolvers read 127.1, 0x7f.1 and 2130706433 as addresses, which would slip
	// past a rule that names the usual form.
	if isNumber(labels[len(labels)-1]) {
		return "", errors.New("write an IPv4 address as four decimal numbers")
	}
	return host, nil
}

func isNumber(label string) bool {
	if digits, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

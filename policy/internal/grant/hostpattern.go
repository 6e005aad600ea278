package grant

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
)

// HostPattern is a parsed entry of allowedDomains or deniedDomains.
type HostPattern struct {
	// Name is "*", "*." and a domain, a host name in lower case, or an IP address in its shortest form.
	Name string
	// Port is 0 for every port.
	Port int
}

// ParseHostPattern reads an allowed host. An entry that is not valid matches nothing: Claude Code
// takes no URL, range, final dot, surrounding space or name outside ASCII, and only a leading wildcard.
func ParseHostPattern(text string) (pattern HostPattern, valid bool) {
	name, port := splitPort(text)
	if addr, err := netip.ParseAddr(unbracket(name)); err == nil {
		return HostPattern{addr.Unmap().String(), port}, addr.Zone() == ""
	}
	return HostPattern{strings.ToLower(name), port}, name == "*" || isHostName(strings.TrimPrefix(name, "*."))
}

// ParseLenientHost is ParseHostPattern for denials, whose name may end in a dot.
func ParseLenientHost(text string) (HostPattern, bool) {
	name, port := splitPort(text)
	return ParseHostPattern(strings.TrimSuffix(name, ".") + portSuffix(port))
}

func splitPort(text string) (name string, port int) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 {
		return text, 0
	}
	name = text[:colon]
	port, err := strconv.Atoi(text[colon+1:])
	bareIPv6 := strings.Contains(name, ":") && !strings.HasSuffix(name, "]")
	if err != nil || bareIPv6 || port < 1 || port > 65535 || strconv.Itoa(port) != text[colon+1:] {
		return text, 0
	}
	return name, port
}

func portSuffix(port int) string {
	if port == 0 {
		return ""
	}
	return ":" + strconv.Itoa(port)
}

func unbracket(host string) string {
	if len(host) > 2 && host[0] == '[' && host[len(host)-1] == ']' {
		return host[1 : len(host)-1]
	}
	return host
}

func isHostName(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || strings.ContainsFunc(label, func(c rune) bool {
			return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '_'
		}) {
			return false
		}
	}
	return true
}

// String spells the pattern as a setting would.
func (p HostPattern) String() string {
	if strings.Contains(p.Name, ":") {
		return "[" + p.Name + "]" + portSuffix(p.Port)
	}
	return p.Name + portSuffix(p.Port)
}

// CanonicalHost gives the one spelling under which a host is looked up, so that no other gets
// past a denial.
func CanonicalHost(host string) string {
	host = strings.TrimRight(strings.ToLower(unbracket(host)), ".")
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.WithZone("").Unmap().String()
	}
	if addr, valid := parseLegacyIPv4(host); valid {
		return addr.String()
	}
	return host
}

// parseLegacyIPv4 reads the forms that resolvers accept besides a.b.c.d, such as 0x7f.1.
func parseLegacyIPv4(host string) (netip.Addr, bool) {
	parts := strings.Split(host, ".")
	if len(parts) > 4 || strings.ContainsAny(host, "_o") {
		return netip.Addr{}, false
	}
	var address uint32
	for i, part := range parts {
		bits, shift := 8, 24-8*i
		if i == len(parts)-1 {
			bits, shift = 32-8*i, 0
		}
		number, err := strconv.ParseUint(part, 0, bits)
		if err != nil || strings.HasPrefix(part, "0b") {
			return netip.Addr{}, false
		}
		address |= uint32(number) << shift
	}
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, address))), true
}

// namesMatching lists the pattern names that match a canonical host, most specific first.
func namesMatching(host string) []string {
	names := []string{host}
	if _, err := netip.ParseAddr(host); err != nil && isHostName(host) {
		for i, c := range []byte(host) {
			if c == '.' {
				names = append(names, "*"+host[i:])
			}
		}
	}
	return append(names, "*")
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}

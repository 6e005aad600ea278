package reach

import (
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/idna"

	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// understandHost takes a host, with or without a port, a URL, or a wildcard as the host lists have them.
func (f *finder) understandHost(target string) (*Answer, []subject, error) {
	pattern, valid := parseHost(target)
	if !valid {
		return nil, nil, fmt.Errorf("%q is not a host: write example.com, example.com:443, *.example.com or an IP address", target)
	}
	hosts, ports := []string{ExampleHost(pattern.Name)}, []int{443, 80}
	consider := func(name string, port int) {
		if suffix, wild := strings.CutPrefix(pattern.Name, "*"); wild && strings.HasSuffix(ExampleHost(name), suffix) {
			hosts = append(hosts, ExampleHost(name))
		}
		if port != 0 {
			ports = append(ports, port)
		}
	}
	for _, e := range grant.Of(f.settings).Hosts().Allowed {
		consider(e.Name, e.Port)
	}
	for _, r := range f.settings.Rules(rule.Allow) {
		if r.Kind == rule.OnDomain {
			consider(string(r.Domain), 0)
		}
	}
	if ports = append(ports, 8443); pattern.Port != 0 {
		ports = []int{pattern.Port}
	}
	var subjects []subject
	for _, host := range hosts {
		for _, port := range ports {
			subjects = append(subjects, subject{host: host, port: port})
		}
	}
	return &Answer{Target: pattern.String()}, f.oneOfEachFate(subjects), nil
}

func parseHost(target string) (grant.HostPattern, bool) {
	if strings.Contains(target, "://") {
		address, err := url.Parse(target)
		if err != nil {
			return grant.HostPattern{}, false
		}
		target = address.Host
	}
	if ascii, err := idna.Punycode.ToASCII(strings.ToLower(target)); err == nil {
		target = ascii
	}
	pattern, valid := grant.ParseLenientHost(target)
	pattern.Name = grant.CanonicalHost(pattern.Name)
	return pattern, valid
}

// ExampleHost gives a host that a pattern matches.
func ExampleHost(pattern string) string {
	if pattern == "*" {
		return "any-host.example"
	}
	return strings.ReplaceAll(pattern, "*", "any-host")
}

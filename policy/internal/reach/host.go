package reach

import (
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// understandHost takes a host, with or without a port, a URL, or a wildcard as the host lists have them.
func (f *finder) understandHost(target string) (*Answer, []subject, error) {
	pattern, valid := parseHost(target)
	if !valid {
		return nil, nil, message.New("reach.not-a-host", message.Text("target", strconv.Quote(target))).Err()
	}
	hosts, ports := []string{example.Probe.Host(pattern.Name)}, []int{443, 80}
	consider := func(name string, port int) {
		if suffix, wild := strings.CutPrefix(pattern.Name, "*"); wild && strings.HasSuffix(example.Probe.Host(name), suffix) {
			hosts = append(hosts, example.Probe.Host(name))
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
	return &Answer{Target: pattern.String()}, f.oneOfEachTreatment(subjects), nil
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

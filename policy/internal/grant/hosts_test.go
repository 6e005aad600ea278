package grant

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestHosts(t *testing.T) {
	for name, c := range map[string]struct {
		machine
		mode             string
		allow, ask, deny string
	}{
		"names": {machine{project: network(`"allowedDomains": ["Example.COM", "*.example.org", "a_b.test"], "deniedDomains": ["x.example.org."]`)}, "",
			"example.com EXAMPLE.com. a.b.example.org a_b.test", "a.example.com example.org badexample.org", "x.example.org x.example.org."},
		"entries that match nothing": {machine{project: network(`"allowedDomains": ["https://a.test", "b.test.", " c.test", "d*.test", "e.test:*", "f.test:080", "10.0.0.0/8", "*.0.0.1"]`)}, "",
			"", "a.test b.test c.test dd.test e.test f.test:80 10.0.0.1", ""},
		"ports": {machine{project: network(`"allowedDomains": ["a.test:8080", "b.test", "*:81"], "deniedDomains": ["b.test:22"]`)}, "",
			"a.test:8080 b.test:9 c.test:81", "a.test c.test", "b.test:22"},
		"addresses": {machine{project: network(`"allowedDomains": ["*", "[2001:db8::3]:81"], "deniedDomains": ["192.0.2.1", "2001:db8::2"]`)}, "",
			"192.0.2.2", "", "[::ffff:192.0.2.1]:80 3221225985 0xc0.0.01001 [2001:DB8:0::2%eth0]:1"},
		"WebFetch rules": {machine{project: permissions(`"allow": ["WebFetch", "WebFetch(domain:*.a.test)", "WebFetch(domain:b.*)"], "deny": ["WebFetch(domain:x.a.test)"]`)}, "",
			"y.a.test", "b.test c.test", "x.a.test"},
		"request rules on Linux": {machine{user: network(`"allowedDomains": ["*.a.test"], "allow": ["b.test"], "ask": ["k.a.test"], "deny": ["w.a.test", {"domain": "p.a.test", "path": "/x"}]`)}, "",
			"k.a.test p.a.test", "b.test", "w.a.test"},
		"bypass":          {machine{project: network(`"deniedDomains": ["a.test"], "strictAllowlist": true`)}, "bypassPermissions", "b.test", "", "a.test"},
		"bypass disabled": {machine{user: permissions(`"disableBypassPermissionsMode": "disable"`)}, "bypassPermissions", "", "a.test", ""},
		"dontAsk":         {machine{}, "dontAsk", "", "", "a.test"},
		"no prompts":      {machine{user: permissions(`"denyInsteadOfPrompting": true`)}, "plan", "", "", "a.test"},
		"strict": {machine{user: network(`"strictAllowlist": true, "allowedDomains": ["a.test"]`), project: permissions(`"allow": ["WebFetch(domain:b.test)"]`)}, "bypassPermissions",
			"a.test", "", "b.test c.test"},
		"managed only": {machine{managed: network(`"allowManagedDomainsOnly": true, "allowedDomains": ["a.test"]`), user: permissions(`"allow": ["WebFetch(domain:b.test)"]`)}, "",
			"a.test", "", "b.test"},
		"a required sandbox": {machine{managed: sandboxRequired, project: permissions(`"allow": ["WebFetch(domain:b.test)"]`)}, "", "", "b.test", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.load(t)
			for want, targets := range map[Decision]string{Allow: c.allow, Ask: c.ask, Deny: c.deny} {
				for target := range strings.FieldsSeq(targets) {
					host, port := target, 443
					if name, number, err := net.SplitHostPort(target); err == nil {
						host = name
						port, _ = strconv.Atoi(number)
					}
					for _, access := range []*Access{Of(s), For(s, Profile{Subject: Command, Trusted: true})} {
						if got := access.Hosts().Connect(host, port, c.mode); got.Decision != want {
							t.Errorf("%s: %s because of %s, want %s", target, got.Decision, got.Rule(), want)
						}
					}
				}
			}
		})
	}
}

func TestOnlyAnEntryOfItsOwnNamesAnAddress(t *testing.T) {
	s := machine{user: network(`"allowedDomains": ["*", "127.0.0.1:3000", "localhost:80", "[::1]:9"], "deniedDomains": ["[::1]"]`)}.load(t)
	hosts := For(s, Profile{Subject: Command}).Hosts()
	if !hosts.Connect("127.0.0.1", 3000, "").Named || hosts.Connect("127.0.0.1", 22, "").Named {
		t.Error("a wildcard must not count as naming an address")
	}
	if ports := hosts.LoopbackPorts(); !slices.Equal(ports, []int{80, 3000}) {
		t.Errorf("loopback ports: %v", ports)
	}
}

func TestAutoModeIsNeverGuessed(t *testing.T) {
	s := machine{}.load(t)
	if theirs, ours := Of(s).Hosts().Unlisted("auto"), For(s, Profile{Subject: Command}).Hosts().Unlisted("auto"); theirs.Decision != Classifier || ours.Decision != Deny {
		t.Errorf("Claude Code: %s, sandline: %s", theirs.Decision, ours.Decision)
	}
}

func FuzzHostPattern(f *testing.F) {
	for _, seed := range []string{"example.com", "*.a.test:443", "[::1]:80", "::ffff:1.2.3.4", "*", "0x7f.1", "a..b.", "[", "fe80::1%x"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, entry, host string) {
		pattern, valid := ParseHostPattern(entry)
		if !valid {
			return
		}
		if again, valid := ParseHostPattern(pattern.String()); !valid || again != pattern {
			t.Errorf("%q reads as %v, but that reads as %v", entry, pattern, again)
		}
		host = CanonicalHost(host)
		suffix, wild := strings.CutPrefix(pattern.Name, "*")
		if slices.Contains(namesMatching(host), pattern.Name) && host != pattern.Name && (!wild || !strings.HasSuffix(host, suffix)) {
			t.Errorf("%q matches %q", entry, host)
		}
	})
}

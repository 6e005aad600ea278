package credential

import (
	"iter"
	"net/url"
	"strconv"
	"strings"

	"sandline/policy/internal/secret"
)

// An address is a URL in a text.
type address struct {
	// host has no name unless the scheme is HTTP's.
	host Host
	// login is the secret part of what precedes "@", as written, and begins at start.
	login string
	start int
	// isProxy is set if the line calls it a proxy, whose password is not for any website.
	isProxy bool
}

func addresses(text string) iter.Seq[address] {
	return func(yield func(address) bool) {
		for at := 0; ; {
			i := strings.Index(text[at:], "://")
			if i < 0 {
				return
			}
			before := text[max(at, at+i-64) : at+i]
			before = strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:])
			at += i + len("://")
			authority := text[at:]
			if end := strings.IndexAny(authority, "/ \t\r\n\"'<>"); end >= 0 {
				authority = authority[:end]
			}
			last := strings.LastIndexByte(authority, '@')
			a := address{isProxy: strings.Contains(before, "proxy") && !strings.Contains(before, "goproxy")}
			if plaintext := strings.HasSuffix(before, "http"); plaintext || strings.HasSuffix(before, "https") {
				hostPort, _, _ := strings.Cut(authority[last+1:], ",")
				a.host = hostOf(hostPort, plaintext)
			}
			a.login, a.start = secretOfLogin(authority[:max(last, 0)], at, a.host.Name != "")
			if !yield(a) {
				return
			}
		}
	}
}

// secretOfLogin picks the password of "user:password", or a token that stands as the user.
func secretOfLogin(login string, start int, web bool) (string, int) {
	const shortestToken = 20
	user, password, _ := strings.Cut(login, ":")
	switch {
	case password != "" && password != "x-oauth-basic":
		return password, start + len(user) + 1
	case web && (len(user) >= shortestToken || strings.HasPrefix(user, "${")):
		return user, start
	}
	return "", 0
}

func hostOf(hostPort string, plaintext bool) Host {
	u := url.URL{Host: strings.ToLower(hostPort)}
	if strings.ContainsAny(hostPort, "*${}") {
		return Host{}
	}
	port, _ := strconv.Atoi(u.Port())
	return Host{Name: strings.TrimSuffix(u.Hostname(), "."), Port: port, Plaintext: plaintext}
}

// hostIn finds the host of a URL, or of a value such as "example.com" or "//example.com/path".
func hostIn(value string) Host {
	for a := range addresses(value) {
		return a.host
	}
	hostPort, _, _ := strings.Cut(strings.TrimPrefix(value, "//"), "/")
	return hostOf(hostPort, false)
}

// markLogins marks the password of each URL. It belongs to the URL's own host if service is known.
func (r *reader) markLogins(service Service) {
	for a := range addresses(r.Text) {
		var hosts []Host
		if service != AnyService && a.host.Name != "" && !a.isProxy {
			hosts = []Host{a.host}
		}
		if service == Registry {
			r.registries = append(r.registries, hosts...)
		}
		value, err := url.PathUnescape(a.login)
		if err != nil {
			value = a.login
		}
		if variable, found := variableIn(a.login); found && hosts != nil {
			r.pair(variable, service, hosts...)
		} else if !secret.IsTrivial(value) && !r.isReference(a.login) {
			r.Mark(Hole{Start: a.start, End: a.start + len(a.login), Secret: Secret{Name: r.name, Value: value, Hosts: hosts, Service: service}})
		}
	}
}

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
	// login is what precedes "@", as written, and begins at start.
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
			authority := authorityAt(text[at:])
			last := strings.LastIndexByte(authority, '@')
			a := address{isProxy: strings.Contains(before, "proxy") && !strings.Contains(before, "goproxy")}
			if plaintext := strings.HasSuffix(before, "http"); plaintext || strings.HasSuffix(before, "https") {
				hostPort, _, _ := strings.Cut(authority[last+1:], ",")
				a.host = hostOf(hostPort, plaintext)
			}
			a.login, a.start = authority[:max(last, 0)], at
			if !yield(a) {
				return
			}
		}
	}
}

// authorityAt gives what lies between a URL's "://" and its path. People paste passwords with a
// slash in them, which shows as a port that is no number.
func authorityAt(text string) string {
	const longest = 4096
	text = text[:min(len(text), longest)]
	if end := strings.IndexAny(text, " \t\r\n\"'<>"); end >= 0 {
		text = text[:end]
	}
	authority, _, _ := strings.Cut(text, "/")
	_, port, _ := strings.Cut(authority, ":")
	login, rest, hasLogin := strings.Cut(text, "@")
	if hasLogin && len(login) > len(authority) && strings.Trim(port, "0123456789") != "" && !strings.ContainsAny(authority, "[$,") {
		host, _, _ := strings.Cut(rest, "/")
		return login + "@" + host
	}
	return authority
}

// secrets gives the password, and the user's name if that is a token, by where they begin.
func (a address) secrets() map[int]string {
	const shortestToken = 20
	user, password, _ := strings.Cut(a.login, ":")
	found := map[int]string{}
	if password != "" && password != "x-oauth-basic" {
		found[a.start+len(user)+1] = password
	}
	alone := len(found) == 0 || secret.IsTrivial(password)
	if secret.Prefix(user) != "" || a.host.Name != "" && alone && (len(user) >= shortestToken || strings.HasPrefix(user, "${")) {
		found[a.start] = user
	}
	return found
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
		for start, written := range a.secrets() {
			value, err := url.PathUnescape(written)
			if err != nil {
				value = written
			}
			if variable, found := variableIn(written); found && hosts != nil {
				r.pair(variable, service, hosts...)
			} else if !secret.IsTrivial(value) && !r.isReference(written) {
				r.Mark(Hole{Start: start, End: start + len(written), Secret: Secret{Name: r.name, Value: value, Hosts: hosts, Service: service}})
			}
		}
	}
}

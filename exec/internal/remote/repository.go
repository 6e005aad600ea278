package remote

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"sandline/exec/internal/proxy"
)

// A repository is one address of a remote, over HTTPS or SSH.
type repository struct {
	// shown is its URL without a password.
	shown string
	// path is as git sends it.
	path string
	// takesPushes is set if a remote of the project pushes here.
	takesPushes bool

	// target is known for SSH only once ssh has been asked.
	target proxy.Target
	// user is from a URL for HTTPS.
	user string

	// destination is "host" or "user@host", for SSH. The port is empty if the URL has none.
	destination, port string
}

func parseRepository(text string) (r repository, ok bool) {
	scheme, rest, isURL := strings.Cut(text, "://")
	switch {
	case scheme == "https":
		return parseHTTPS(text)
	case !isURL: // host:path, as for scp
		at := strings.IndexByte(text, ']') + 1
		colon := at + strings.IndexByte(text[at:], ':')
		if colon < at || strings.Contains(text[:colon], "/") {
			return r, false
		}
		r.destination, r.path = text[:colon], text[colon+1:]
	case scheme == "ssh" || scheme == "git+ssh" || scheme == "ssh+git":
		rest, err := url.PathUnescape(rest)
		slash := strings.IndexByte(rest, '/')
		if err != nil || slash < 0 {
			return r, false
		}
		r.destination, r.path = rest[:slash], rest[slash:]
		if colon := strings.LastIndexByte(r.destination, ':'); colon > strings.LastIndexByte(r.destination, ']') {
			r.destination, r.port = r.destination[:colon], r.destination[colon+1:]
		}
	default:
		return r, false
	}
	if strings.HasPrefix(r.path, "/~") {
		r.path = r.path[1:]
	}
	r.shown, r.destination = text, strings.NewReplacer("[", "", "]", "").Replace(r.destination)
	return r, r.destination != "" && r.destination[0] != '-' && r.path != "" && r.path[0] != '-' && r.path[0] != ':'
}

// IsOnLoopback reports whether an HTTPS URL leads to this machine.
func IsOnLoopback(url string) bool {
	r, ok := parseHTTPS(url)
	return ok && r.target.IsLoopback()
}

func parseHTTPS(text string) (r repository, ok bool) {
	u, err := url.Parse(text)
	if err != nil || u.RawQuery != "" {
		return r, false
	}
	port, _ := strconv.Atoi(cmp.Or(u.Port(), "443"))
	r.target, err = proxy.NewTarget(u.Hostname(), port)
	r.user, r.path = u.User.Username(), strings.TrimRight(u.EscapedPath(), "/")
	r.shown = "https://" + u.Host + r.path
	return r, err == nil
}

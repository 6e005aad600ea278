package remote

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"sandline/exec/internal/proxy"
	"sandline/exec/internal/vault"
	"sandline/policy/message"
)

// maxReplayed is the size of the largest request that is sent again after a 401. Git starts a larger one with a probe.
const maxReplayed = 2 << 20

// gitHeaders are all that git needs. Some servers take the path, or that of a redirect, from others.
var gitHeaders = []string{
	"Accept", "Accept-Encoding", "Accept-Language", "Content-Encoding", "Content-Type", "Git-Protocol", "Pragma",
	"User-Agent",
}

// Intercept takes part in git's own connections to the hosts of the project's remotes.
func (l *Lender) Intercept(ctx context.Context, target proxy.Target, agent string) proxy.Middleware {
	isGo := strings.HasPrefix(agent, "Go-http-client/") // as git-lfs calls itself to a proxy
	if !strings.HasPrefix(agent, "git/") && !isGo {
		return nil
	}
	c, err := l.readConfig(ctx)
	if err != nil {
		l.Note(message.Of(err))
		return nil
	}
	own := slices.DeleteFunc(c.repositories(), func(r repository) bool { return r.target != target })
	if len(own) == 0 || isGo && c.get("lfs.repositoryformatversion") == "" || l.hasOwnTLS(c, target) {
		return nil
	}
	return func(next http.RoundTripper) http.RoundTripper {
		return &connection{Lender: l, config: c, own: own, next: next}
	}
}

// hasOwnTLS reports whether git is set to speak TLS in a way that an opened connection would break.
func (l *Lender) hasOwnTLS(c config, target proxy.Target) bool {
	for _, s := range c {
		section, scope, name := s.split()
		scoped, _ := parseHTTPS(scope)
		unverified := name == "sslverify" && slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(s.value))
		if section == "http" && (scope == "" || scoped.target == target) && (name == "sslcert" || name == "pinnedpubkey") ||
			section == "http" && scoped.target == target && unverified {
			l.Note(message.New("remote.own-tls", message.Code("key", s.key), message.Text("host", target.Host)))
			return true
		}
	}
	return false
}

// A connection is one of git's, to a host that has some of the project's remotes.
type connection struct {
	*Lender
	config config
	next   http.RoundTripper
	own    []repository
}

// An action is what a request does to a repository.
type action int

const (
	unrelated action = iota
	reading
	pushing
	// batching asks Git LFS for either downloads or uploads.
	batching
)

// actionOn matches whole paths as they are sent, so that no server can read one as another repository's.
func actionOn(r repository, request *http.Request) action {
	line := request.Method + " " + request.URL.RequestURI()
	lfs := strings.TrimSuffix(r.path, ".git") + ".git"
	switch line {
	case "GET " + r.path + "/info/refs?service=git-upload-pack", "GET " + r.path + "/info/refs?service=git-receive-pack",
		"POST " + r.path + "/git-upload-pack", "POST " + lfs + "/info/lfs/locks/verify":
		return reading
	case "POST " + r.path + "/git-receive-pack":
		return pushing
	case "POST " + lfs + "/info/lfs/objects/batch":
		return batching
	}
	for _, folder := range []string{"/info/lfs/objects/", "/gitlab-lfs/objects/"} {
		if object, found := strings.CutPrefix(line, "GET "+lfs+folder); found && isObjectName(object) {
			return reading
		}
	}
	return unrelated
}

func (c *connection) RoundTrip(request *http.Request) (*http.Response, error) {
	own := slices.Clone(c.own)
	for _, r := range c.own {
		if moved, found := c.Logins.moved.Load(r.shown); found {
			r.path = moved.(string)
			own = append(own, r)
		}
	}
	r, isOwn := find(own, func(r repository) bool { return actionOn(r, request) != unrelated })
	switch {
	case !isOwn:
		response, err := c.next.RoundTrip(request)
		if name, _, isGit := strings.Cut(request.URL.Path, "/info/refs"); isGit && err == nil && response.StatusCode == http.StatusUnauthorized {
			c.Note(message.New("remote.not-own", message.Text("repository", "https://"+request.URL.Host+name)))
		}
		return response, err
	case actionOn(r, request) == pushing:
		return c.push(r, request)
	case actionOn(r, request) == batching:
		return c.batch(r, request)
	}
	response, err := c.send(r, request)
	if err == nil {
		c.followMove(r, request, response)
	}
	return response, err
}

// followMove takes the server's word that a remote is now at another path of the same host, as after a rename.
func (c *connection) followMove(r repository, request *http.Request, response *http.Response) {
	to, err := request.URL.Parse(response.Header.Get("Location"))
	if err != nil || response.Request == nil || response.StatusCode/100 != 3 || to.Scheme != "https" || to.Host != request.URL.Host || to.RawQuery != request.URL.RawQuery {
		return
	}
	for name := range response.Request.Header {
		if name != "Authorization" && !slices.Contains(gitHeaders, name) {
			return
		}
	}
	if moved, found := strings.CutSuffix(to.EscapedPath(), "/info/refs"); found {
		c.Logins.moved.Store(r.shown, moved)
	}
}

func (c *connection) push(r repository, request *http.Request) (*http.Response, error) {
	if request.Body == nil || len(request.Header["Content-Encoding"]) > 0 {
		return nil, proxy.Refuse(errBadPush())
	}
	p, err := readPush(request.Body, r)
	if err != nil {
		return nil, proxy.Refuse(errBadPush())
	}
	if len(p.Updates) == 0 { // git's probe for whether it needs a login
		setBody(request, []byte(flushPacket))
		return c.send(r, request)
	}
	if err := c.approve(request.Context(), p); err != nil {
		_, _ = io.Copy(io.Discard, request.Body) // git reads no answer until it has sent all
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/x-git-receive-pack-result"}}, ContentLength: -1,
			Body: io.NopCloser(strings.NewReader(p.rejection(c.Words(message.Of(err))))),
		}, nil
	}
	request.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(p.head), request.Body), request.Body}
	return c.send(r, request)
}

// batch lends the login for downloads only. It writes the request afresh, so that the server reads what was checked.
func (c *connection) batch(r repository, request *http.Request) (*http.Response, error) {
	var asked struct {
		Operation string            `json:"operation"`
		Objects   []json.RawMessage `json:"objects"`
		Transfers []string          `json:"transfers,omitempty"`
		Ref       json.RawMessage   `json:"ref,omitempty"`
		Hash      string            `json:"hash_algo,omitempty"`
	}
	if request.Body == nil || json.NewDecoder(io.LimitReader(request.Body, maxReplayed)).Decode(&asked) != nil || asked.Operation != "download" {
		c.Note(message.New("remote.lfs-upload"))
		return nil, proxy.Refuse(message.New("remote.lfs-upload").Err())
	}
	body, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	setBody(request, body)
	request.Header.Del("Content-Encoding")
	return c.send(r, request)
}

func setBody(request *http.Request, body []byte) {
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
}

// send asks the credential helper only once the server has asked for a login, as git does.
func (c *connection) send(r repository, request *http.Request) (*http.Response, error) {
	if known, found := c.Logins.get(r); found {
		return c.sendAs(known, r, request)
	}
	again := request.Clone(request.Context())
	if request.ContentLength < 0 || request.ContentLength > maxReplayed {
		return c.next.RoundTrip(request)
	} else if request.ContentLength > 0 {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
		setBody(request, body)
		setBody(again, body)
	}
	response, err := c.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	found, err := c.fill(request.Context(), c.config, r)
	if err != nil {
		c.Note(message.New("remote.no-login", message.Text("repository", r.shown), message.Part("cause", message.Of(err))))
		return response, nil
	}
	response.Body.Close()
	return c.sendAs(found, r, again)
}

func (c *connection) sendAs(as login, r repository, request *http.Request) (*http.Response, error) {
	header := http.Header{}
	for _, name := range gitHeaders {
		if values := request.Header[name]; values != nil {
			header[name] = values
		}
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(as.user + ":" + as.password))
	header.Set("Authorization", "Basic "+encoded)
	request.Header, request.Trailer = header, nil
	c.Used(usedHelper, r.target)
	response, err := vault.Scrub(c.next, func() []string { return []string{encoded} }).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Header.Del("Set-Cookie") // a session is as good as the password
	if response.StatusCode == http.StatusUnauthorized {
		c.Logins.forget(r)
		c.Note(message.New("remote.login-refused", message.Text("repository", r.shown)))
	}
	// A pack is left as it is, since a password that was once committed is part of a checksum there.
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-git-") {
		return response, nil
	}
	answer := proxy.RoundTripFunc(func(*http.Request) (*http.Response, error) { return response, nil })
	return vault.Scrub(answer, func() []string { return []string{as.secret()} }).RoundTrip(request)
}

// helperURL is what the credential helpers are asked about.
func (r repository) helperURL() string {
	if r.user == "" {
		return r.shown
	}
	return "https://" + url.User(r.user).String() + "@" + strings.TrimPrefix(r.shown, "https://")
}

package proxy

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
)

// serveHTTP answers a client that speaks to us as an HTTP proxy. Each request on its connection is
// checked by itself, and is written afresh for the host that was checked.
func (s *Server) serveHTTP(ctx context.Context, client *stream) {
	serveRequests(ctx, client.asConn(), func(w http.ResponseWriter, r *http.Request) {
		target, err := targetOf(r)
		switch {
		case err != nil:
			fail(w, http.StatusBadRequest, "Bad Request", err)
		case !s.accepts(proxyPassword(r)):
			w.Header().Set("Proxy-Authenticate", `Basic realm="sandline"`)
			fail(w, http.StatusProxyAuthRequired, "Proxy Authentication Required", errors.New("use the password in HTTP_PROXY"))
		case target.Host == publishHost:
			s.servePublish(ctx, w, client, target.Port)
		case target.Host == callHost && s.Call != nil && r.Method == http.MethodConnect:
			s.serveCall(ctx, w, client)
		case r.Method == http.MethodConnect:
			s.serveConnect(ctx, w, r, client, target)
		default:
			s.servePlain(ctx, w, r, client, target)
		}
	})
}

func targetOf(r *http.Request) (Target, error) {
	switch {
	case r.Method == http.MethodConnect:
		return parseAuthority(r.RequestURI, 0)
	case r.URL.Scheme != "http":
		return Target{}, errors.New("this is a proxy: send a full http:// URL, or use CONNECT for anything else")
	}
	return parseAuthority(r.URL.Host, 80)
}

func proxyPassword(r *http.Request) string {
	scheme, encoded, _ := strings.Cut(r.Header.Get("Proxy-Authorization"), " ")
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !strings.EqualFold(scheme, "Basic") {
		return ""
	}
	_, password, _ := strings.Cut(string(decoded), ":")
	return password
}

func (s *Server) serveConnect(ctx context.Context, w http.ResponseWriter, r *http.Request, client *stream, target Target) {
	remote, err := s.open(ctx, client, target, connectHTTP)
	if err != nil {
		failWith(w, err)
		return
	}
	defer remote.Close()
	if remote.agent = r.UserAgent(); establish(w, client) {
		s.join(ctx, client, remote)
	}
}

// establish agrees to a CONNECT, and takes the client's stream back from net/http.
func establish(w http.ResponseWriter, client *stream) bool {
	_, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return false
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	client.unread(bytes.Clone(early))
	_, err = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	return err == nil
}

func (s *Server) servePlain(ctx context.Context, w http.ResponseWriter, r *http.Request, client *stream, target Target) {
	remote, err := s.open(ctx, client, target, plainHTTP)
	if err != nil {
		failWith(w, err)
		return
	}
	defer remote.Close()
	remote.agent = r.UserAgent()
	transport := newTransport(func(context.Context, string, string) (net.Conn, error) { return remote.asConn(), nil })
	transport.DisableKeepAlives, transport.Proxy = true, http.ProxyURL(remote.relay)
	if wrap := s.middleware(remote, false); wrap != nil {
		relayIntercepted(w, r, client, "http", target, wrap(transport))
		return
	}
	// The request's own context ends when the client stops sending, and some do before they read.
	lasting, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	relay(w, r.WithContext(lasting), client, "http", target, transport)
}

package proxy

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"
)

const (
	maxRequestHeadSize = 64 << 10
	// maxResponseHeadSize is curl's own limit.
	maxResponseHeadSize = 300 << 10
	relayBufferSize     = 128 << 10
)

// silent keeps net/http off the terminal, which belongs to the command.
func silent() *log.Logger { return log.New(io.Discard, "", 0) }

// serveRequests answers the requests of one connection, and returns once it and its handlers have ended.
func serveRequests(ctx context.Context, conn net.Conn, handle http.HandlerFunc) {
	var handling sync.RWMutex
	released := make(chan struct{})
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handling.RLock()
			defer handling.RUnlock()
			handle(w, r)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				close(released)
			}
		},
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: handshakeTimeout, MaxHeaderBytes: maxRequestHeadSize,
		DisableGeneralOptionsHandler: true, ErrorLog: silent(),
	}
	_ = server.Serve(&single{conn, conn.LocalAddr()}) // returns as soon as it has taken the connection
	<-released
	handling.Lock()
	defer handling.Unlock()
}

// single is a listener with one connection.
type single struct {
	conn    net.Conn
	address net.Addr
}

func (l *single) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *single) Close() error   { return nil }
func (l *single) Addr() net.Addr { return l.address }

func newTransport(dial func(context.Context, string, string) (net.Conn, error)) *http.Transport {
	return &http.Transport{
		DialContext: dial, DisableCompression: true, MaxResponseHeaderBytes: maxResponseHeadSize,
		TLSHandshakeTimeout: handshakeTimeout, ExpectContinueTimeout: time.Second,
	}
}

// relay streams a request to target and its answer back, changing as little as it can.
func relay(w http.ResponseWriter, r *http.Request, client *stream, scheme string, target Target, transport http.RoundTripper) {
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			// The host is the one that was checked, whatever the client wrote in the request.
			out := p.Out.URL
			out.Scheme, out.Host, out.User, out.Opaque = scheme, strings.TrimSuffix(target.String(), ":"+usualPort(scheme)), nil, ""
			p.Out.Host, out.RawQuery = "", p.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := p.In.Header[name]; values != nil {
					p.Out.Header[name] = values
				}
			}
		},
		Transport: transport, FlushInterval: -1, BufferPool: relayBuffers{}, ErrorLog: silent(),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { failWith(w, err) },
	}
	w.Header()["Content-Type"] = nil                     // or net/http would guess one
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/2 always is
	whole := false
	defer func() {
		if !whole && r.ProtoMajor == 1 { // so that the client cannot take half an answer for a whole one
			client.abort()
		}
	}()
	proxy.ServeHTTP(w, r) // panics if the answer breaks off
	whole = true
}

func usualPort(scheme string) string {
	switch scheme {
	case "https":
		return "443"
	case "http":
		return "80"
	}
	return "1080"
}

type relayBuffers struct{}

var relayPool sync.Pool

func (relayBuffers) Get() []byte {
	if buffer, ok := relayPool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, relayBufferSize)
}

func (relayBuffers) Put(buffer []byte) { relayPool.Put(&buffer) }

func failWith(w http.ResponseWriter, err error) {
	if reason := asRefusal(err); reason != nil {
		fail(w, http.StatusForbidden, "Blocked by sandline", reason)
	} else {
		w.Header().Set("Connection", "close")
		http.Error(w, "sandline: "+err.Error(), http.StatusBadGateway)
	}
}

// fail answers with our own status line, which is all that many tools show. Nothing may be reading
// the request's body.
func fail(w http.ResponseWriter, code int, phrase string, reason error) {
	body, header := "sandline: "+reason.Error()+"\n", w.Header()
	header.Set("Content-Type", "text/plain; charset=utf-8")
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil { // HTTP/2 has no status line
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
		return
	}
	var page strings.Builder
	_ = (&http.Response{
		Status: fmt.Sprint(code, " ", phrase), StatusCode: code, ProtoMajor: 1, ProtoMinor: 1, Header: header, Close: true,
		ContentLength: int64(len(body)), Body: io.NopCloser(strings.NewReader(body)),
	}).Write(&page)
	sendLast(conn, []byte(page.String()))
}

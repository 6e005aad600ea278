package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"sandline/policy/message"
)

// An Interceptor takes part in the requests of some connections, and gives nil for the others. The
// proxy opens one only if an interceptor wants it, and never one to a server inside the sandbox.
type Interceptor func(Connection) Middleware

// A Connection is what is known of one before it is opened.
type Connection struct {
	Target
	// Secure is set if it has TLS.
	Secure bool
	// Agent is what the client called itself in asking for it, if anything. It may be untrue.
	Agent string
}

// A Middleware stands between a client and the real server, which is verified. The URL of each
// request names the target, and its context ends when the client hangs up. A middleware may change
// the request, and may answer by itself. An error becomes a 502, or a 403 if it is from [Refuse].
type Middleware func(next http.RoundTripper) http.RoundTripper

// RoundTripFunc makes an [http.RoundTripper] of a function.
type RoundTripFunc func(*http.Request) (*http.Response, error)

// RoundTrip calls f.
func (f RoundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// Refuse marks an error as a decision, and not a fault. The client is shown its text.
func Refuse(reason error) error { return refusal{reason} }

const (
	tlsHandshakeRecord = 0x16
	// freshFor is how long a server can be relied on to keep a connection on which nothing was said.
	freshFor = 3 * time.Second
)

// middleware joins those that want a route, or gives nil.
func (s *Server) middleware(remote route, secure bool) Middleware {
	var chain []Middleware
	for _, intercept := range s.Interceptors {
		if wrap := intercept(Connection{remote.target, secure, remote.agent}); wrap != nil && !remote.inside {
			chain = append(chain, wrap)
		}
	}
	if chain == nil {
		return nil
	}
	return func(next http.RoundTripper) http.RoundTripper {
		for _, wrap := range slices.Backward(chain) {
			next = wrap(next)
		}
		return next
	}
}

// join carries a connection whose protocol the client has not told us.
func (s *Server) join(ctx context.Context, client *stream, remote route) {
	secure, plain := s.middleware(remote, true), s.middleware(remote, false)
	if secure == nil && plain == nil {
		tunnel(client, remote.stream)
		return
	}
	switch first, err := client.reader.Peek(1); {
	case err != nil:
	case first[0] == tlsHandshakeRecord && secure != nil:
		if conn := s.openTLS(ctx, client, remote.target); conn != nil {
			s.serveOpened(ctx, conn, client, remote, secure)
		}
	case first[0] != tlsHandshakeRecord && plain != nil:
		s.serveOpened(ctx, client.asConn(), client, remote, plain)
	default:
		tunnel(client, remote.stream)
	}
}

// openTLS ends the client's TLS here. It gives nil if that fails.
func (s *Server) openTLS(ctx context.Context, client *stream, target Target) *tls.Conn {
	certificate, err := s.Certify(target.Host)
	if err != nil {
		s.report(ctx, target, err)
		return nil
	}
	// HTTP/1.1 is the faster here. HTTP/2 is for the clients that speak nothing else, as gRPC's do.
	conn := tls.Server(client.asConn(), &tls.Config{
		Certificates: []tls.Certificate{*certificate}, NextProtos: []string{"http/1.1", "h2"},
		SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true,
	})
	client.limitWait(handshakeTimeout)
	if err := client.finishing(ctx, conn.Handshake); err != nil {
		// Clients that open spare connections drop them in silence. One that doubts us sends an alert.
		if isAlert(err) {
			s.report(context.WithoutCancel(ctx), target, message.New("secrets.distrusted", message.Text("host", target.Host)).Wrap(err))
		}
		return nil
	}
	client.limitWait(0)
	return conn
}

func isAlert(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "remote error" || failure.Op == "local error")
}

// serveOpened passes the requests of one connection through a middleware, over connections of their
// own to the target. The first is that which showed that the target could be reached.
func (s *Server) serveOpened(ctx context.Context, conn net.Conn, client *stream, first route, wrap Middleware) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var used atomic.Bool
	transport := newTransport(func(context.Context, string, string) (_ net.Conn, err error) {
		remote := first
		if used.Swap(true) || time.Since(first.opened) > freshFor {
			if remote, err = s.dial(ctx, first.target, first.asked); err != nil {
				return nil, err
			}
		}
		remote.reader = bufio.NewReaderSize(remote.reader, relayBufferSize) // several records to a system call
		return remote.asConn(), nil
	})
	defer transport.CloseIdleConnections()
	scheme := "http"
	if opened, secure := conn.(*tls.Conn); secure {
		scheme, transport.TLSClientConfig = "https", s.Upstream.Trust.config("")
		transport.ForceAttemptHTTP2 = opened.ConnectionState().NegotiatedProtocol == "h2"
	}
	next := wrap(RoundTripFunc(func(r *http.Request) (*http.Response, error) {
		response, err := transport.RoundTrip(r)
		if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
			s.report(r.Context(), first.target, err)
		}
		return response, err
	}))
	serveRequests(ctx, conn, func(w http.ResponseWriter, r *http.Request) {
		relayIntercepted(w, r, client, scheme, first.target, next)
	})
}

func relayIntercepted(w http.ResponseWriter, r *http.Request, client *stream, scheme string, target Target, next http.RoundTripper) {
	waiting, stop := client.whileWaiting(r.Context()) // net/http notices only once the body has been read
	defer stop()
	relay(withoutHints{w}, r.WithContext(waiting), client, scheme, target, next)
}

// withoutHints drops the headers of interim answers, which no middleware gets to see.
type withoutHints struct{ http.ResponseWriter }

func (w withoutHints) WriteHeader(code int) {
	if code < http.StatusOK {
		clear(w.Header())
	}
	w.ResponseWriter.WriteHeader(code)
}

func (w withoutHints) Unwrap() http.ResponseWriter { return w.ResponseWriter }

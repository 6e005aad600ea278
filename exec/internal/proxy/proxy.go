// Package proxy is a sandbox's only way to the network: an HTTP, CONNECT and
// SOCKS5 proxy on one port that asks before it resolves or dials anything.
//
// TLS passes through unopened, unless an [Interceptor] wants the requests inside.
package proxy

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"io"
	"net"
	"net/netip"
	"time"
)

// handshakeTimeout bounds each side's opening words, never the wait for Permit.
const handshakeTimeout = time.Minute

// Server filters connections. Its fields must not change once it serves.
type Server struct {
	// Permit decides on a target before its name is resolved; it may wait for a
	// person. Its context ends once the client has stopped sending, as it does
	// when it gives up. The client is shown the error.
	Permit func(context.Context, Target) error
	// PermitLocal decides whether a permitted name may lead to an address of
	// this machine or its link.
	PermitLocal func(Target, netip.Addr) error
	// Failed, if set, hears of a permitted target that could not be reached.
	// Clients of CONNECT and SOCKS show their user only a status.
	Failed func(Target, error)

	// Publish, if set, answers [RequestPublish]. Its context is like that of Permit.
	Publish func(ctx context.Context, port int) (published bool)
	// Call, if set, answers [Call].
	Call func(ctx context.Context, in io.Reader, out io.Writer)

	// Password, if set, is required of every client, with any user name.
	Password string
	// Upstream chooses the proxy through which this machine reaches a target.
	Upstream Upstream
	// HTTPPort and SOCKSPort name the user's own proxies on this machine's
	// loopback. Each takes over from Permit for the clients of its protocol.
	HTTPPort, SOCKSPort int
	// DialInside, if set, is tried first for loopback targets, so that a server
	// inside the sandbox is found by clients that send localhost to the proxy.
	DialInside func(ctx context.Context, port int) (net.Conn, error)

	// Interceptors are asked about each permitted connection. The first is nearest to the client.
	Interceptors []Interceptor
	// Certify gives the certificate with which a host's TLS is opened.
	Certify func(host string) (*tls.Certificate, error)

	// Resolver replaces the system's.
	Resolver *net.Resolver
}

// Serve answers clients until ctx ends or the listener is closed. It then closes
// the listener and every connection, and waits for them.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	accept(ctx, listener, s.handle)
}

// ServeLoopback takes each connection on listener for one to a port of this machine, as if the
// client had asked the proxy for it. It ends as [Server.Serve] does.
func (s *Server) ServeLoopback(ctx context.Context, listener net.Listener, target func() Target) {
	accept(ctx, listener, func(ctx context.Context, client *stream) {
		remote, err := s.open(ctx, client, target(), forwarded)
		if err != nil {
			client.dropOnClose()
			return
		}
		defer remote.Close()
		s.join(ctx, client, remote)
	})
}

// Forward joins each connection on listener to one from dial. It ends as
// [Server.Serve] does.
func Forward(ctx context.Context, listener net.Listener, dial func(context.Context) (net.Conn, error)) {
	accept(ctx, listener, func(ctx context.Context, client *stream) {
		conn, err := dial(ctx)
		if err != nil {
			client.dropOnClose()
			return
		}
		remote := newStream(ctx, conn)
		defer remote.Close()
		tunnel(client, remote)
	})
}

func (s *Server) handle(ctx context.Context, client *stream) {
	client.limitWait(handshakeTimeout)
	first, err := client.reader.Peek(1)
	switch {
	case err != nil:
	case first[0] == socksVersion:
		s.serveSOCKS(ctx, client)
	default:
		s.serveHTTP(ctx, client)
	}
}

func (s *Server) accepts(password string) bool {
	return s.Password == "" || subtle.ConstantTimeCompare([]byte(password), []byte(s.Password)) == 1
}

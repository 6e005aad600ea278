// Package proxy is a sandbox's only way to the network: an HTTP, CONNECT and
// SOCKS5 proxy on one port that asks before it resolves or dials anything.
//
// It reads HTTP itself, because linking net/http would slow the start of every
// command, and because a filter must forward exactly what it has understood.
package proxy

import (
	"bufio"
	"context"
	"crypto/subtle"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	// handshakeTimeout bounds each side's opening words, never the wait for Permit.
	handshakeTimeout = time.Minute
	acceptRetryDelay = 50 * time.Millisecond
	// maxConnections bounds the host's descriptors and memory that one listener
	// can take. Further clients wait their turn.
	maxConnections = 4096
)

// Server filters connections. Its fields must not change once it serves.
type Server struct {
	// Permit decides on a target before its name is resolved; it may wait for a
	// person. Its context ends once the client has stopped sending, as it does
	// when it gives up. The client is shown the error.
	Permit func(context.Context, Target) error
	// PermitLocal decides whether a permitted name may lead to an address of
	// this machine or its link.
	PermitLocal func(Target, netip.Addr) error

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

	// Resolver replaces the system's.
	Resolver *net.Resolver
}

// Serve answers clients until ctx ends or the listener is closed. It then closes
// the listener and every connection, and waits for them.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	accept(ctx, listener, s.handle)
}

// Forward joins each connection on listener to one from dial. It ends as
// [Server.Serve] does.
func Forward(ctx context.Context, listener net.Listener, dial func(context.Context) (net.Conn, error)) {
	accept(ctx, listener, func(ctx context.Context, client *stream) {
		conn, err := dial(ctx)
		if err != nil {
			return
		}
		remote := newStream(ctx, conn)
		defer remote.Close()
		tunnel(client, remote)
	})
}

func accept(ctx context.Context, listener net.Listener, handle func(context.Context, *stream)) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	slots := make(chan struct{}, maxConnections)
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, most likely: others will finish
			time.Sleep(acceptRetryDelay)
			continue
		}
		slots <- struct{}{} // when ctx ends, every handler gives its slot back
		handlers.Go(func() {
			defer func() { <-slots }()
			client := newStream(ctx, conn)
			defer client.Close()
			handle(ctx, client)
		})
	}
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

// stream is a connection with the bytes already read from it. It is closed
// when its context ends, which is what stops every blocked read and write.
type stream struct {
	conn   net.Conn
	reader *bufio.Reader
	stop   func() bool
}

func newStream(ctx context.Context, conn net.Conn) *stream {
	return &stream{conn, bufio.NewReader(conn), context.AfterFunc(ctx, func() { conn.Close() })}
}

func (s *stream) Read(data []byte) (int, error)  { return s.reader.Read(data) }
func (s *stream) Write(data []byte) (int, error) { return s.conn.Write(data) }

func (s *stream) Close() error {
	s.stop()
	return s.conn.Close()
}

// limitWait makes reads fail after limit; 0 lifts the limit.
func (s *stream) limitWait(limit time.Duration) {
	var deadline time.Time
	if limit > 0 {
		deadline = time.Now().Add(limit)
	}
	_ = s.conn.SetReadDeadline(deadline) // fails only once closed, as reads then do
}

// whileWaiting gives a context that ends when the peer hangs up. It reads ahead
// as far as the buffer goes, so nothing else may read until stop has returned.
func (s *stream) whileWaiting(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	var reading sync.WaitGroup
	reading.Go(func() {
		if _, err := s.reader.Peek(s.reader.Size()); err != nil {
			cancel()
		}
	})
	return ctx, func() {
		_ = s.conn.SetReadDeadline(time.Unix(1, 0)) // ends the read
		reading.Wait()
		s.limitWait(0)
		cancel()
	}
}

// closeWrite tells the peer that no more will come, and leaves reading open.
func (s *stream) closeWrite() {
	if half, ok := s.conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // the peer may be gone already
	}
}

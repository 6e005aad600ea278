package proxy

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"
)

const dialTimeout = 30 * time.Second

// protocol is how a client asked for its connection.
type protocol int

const (
	plainHTTP protocol = iota
	connectHTTP
	socks
	forwarded // it connected to a port that stands for the host's
)

// refusal marks an error as our own decision, not a fault of the network.
type refusal struct{ error }

// route is an open way to a target.
type route struct {
	*stream
	// relay is set when stream ends at an HTTP proxy that expects a plain
	// request with a full URL, not at the target.
	relay *url.URL

	target Target
	asked  protocol
	agent  string
	opened time.Time
	// inside is set if it leads to a server in the sandbox, which anything there may have started.
	inside bool
}

// open checks target and connects to it.
func (s *Server) open(ctx context.Context, client *stream, target Target, asked protocol) (route, error) {
	if s.DialInside != nil && target.IsLoopback() && asked != forwarded {
		if conn, err := s.DialInside(ctx, target.Port); err == nil {
			return route{stream: newStream(ctx, conn), target: target, inside: true}, nil
		}
	}
	if s.ownProxy(asked) == nil {
		waiting, stop := client.whileWaiting(ctx)
		err := s.Permit(waiting, target)
		if stop(); err != nil {
			return route{}, refusal{err}
		}
	}
	remote, err := s.dial(ctx, target, asked)
	if err != nil && asRefusal(err) == nil && asked != forwarded { // a closed port speaks for itself
		s.report(ctx, target, err)
	}
	return remote, err
}

func (s *Server) report(ctx context.Context, target Target, err error) {
	if ctx.Err() == nil && s.Failed != nil {
		s.Failed(target, err)
	}
}

// dial connects to a permitted target outside the sandbox.
func (s *Server) dial(ctx context.Context, target Target, asked protocol) (remote route, err error) {
	via := s.ownProxy(asked)
	if via == nil {
		if via, err = s.Upstream.choose(target, asked); err != nil {
			return route{}, err
		}
	}
	if via != nil {
		remote, err = s.Upstream.dialThrough(ctx, via, target, asked)
	} else if conn, dialErr := s.dialDirect(ctx, target); dialErr == nil {
		remote.stream = newStream(ctx, conn)
	} else {
		err = dialErr
	}
	remote.target, remote.asked, remote.opened = target, asked, time.Now()
	return remote, err
}

func (s *Server) ownProxy(asked protocol) *url.URL {
	scheme, port := "http", s.HTTPPort
	if asked == socks {
		scheme, port = "socks5", s.SOCKSPort
	}
	if port == 0 || asked == forwarded {
		return nil
	}
	return &url.URL{Scheme: scheme, Host: Target{"127.0.0.1", port}.String()}
}

// dialDirect resolves the name once, and checks each address at the moment it
// is dialled, so that no second answer from DNS can take its place.
func (s *Server) dialDirect(ctx context.Context, target Target) (net.Conn, error) {
	if target.IsLoopback() {
		return DialLoopback(ctx, target)
	}
	dialer := net.Dialer{Timeout: dialTimeout, Resolver: s.Resolver}
	if _, err := netip.ParseAddr(target.Host); err != nil {
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return s.checkAddress(target, address) }
	}
	return dialer.DialContext(ctx, "tcp", target.String())
}

func (s *Server) checkAddress(target Target, dialled string) error {
	endpoint, err := netip.ParseAddrPort(dialled)
	if err != nil {
		return err
	}
	address := endpoint.Addr().Unmap().WithZone("")
	if !isLocal(address) {
		return nil
	}
	if err := s.PermitLocal(target, address); err != nil {
		return refusal{err}
	}
	return nil
}

// DialLoopback connects to a loopback target, without DNS.
func DialLoopback(ctx context.Context, target Target) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if !target.isLocalhost() {
		return dialer.DialContext(ctx, "tcp", target.String())
	}
	conn, err := dialer.DialContext(ctx, "tcp", Target{"127.0.0.1", target.Port}.String())
	if err != nil {
		if conn, err := dialer.DialContext(ctx, "tcp", Target{"::1", target.Port}.String()); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

// isLocal tells whether address reaches this machine or its link, where
// services trust whoever can connect. Private ranges are not local.
func isLocal(address netip.Addr) bool {
	if bytes := address.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return !address.IsGlobalUnicast() || netip.MustParsePrefix("0.0.0.0/8").Contains(address) || isOwn(address)
}

func isOwn(address netip.Addr) bool {
	own, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(own, func(candidate net.Addr) bool {
		network, ok := candidate.(*net.IPNet)
		return ok && network.IP.Equal(address.AsSlice())
	})
}

// asRefusal returns the reason for which err refuses a connection, or nil.
func asRefusal(err error) error {
	refused, _ := errors.AsType[refusal](err)
	return refused.error
}

//go:build linux

package guard

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"
)

// connectInternet prefers a server inside the sandbox. Only where there is none may the host relay
// the connection, so an allowed port of the machine is never in the way of the command's own.
func (c *call) connectInternet(socket int, raw []byte) error {
	port := localhostPort(raw)
	if port != 0 && port == c.Sockets.ProxyPort {
		return c.connectToHost(socket, raw)
	}
	err := c.connectTo(socket, raw)
	// On the loopback a refusal has arrived by now, even if the caller does not wait for it.
	refusedLater := errors.Is(err, unix.EINPROGRESS) && hasFailed(socket)
	if port == 0 || !refusedLater && !errors.Is(err, unix.ECONNREFUSED) || onlyIPv6(socket) {
		return err
	}
	relay := c.Sockets.Relay(port)
	if relay == 0 {
		return err
	}
	if refusedLater {
		_ = rawConnect(socket, raw) // collects the refusal, which makes the socket usable again
	}
	binary.BigEndian.PutUint16(raw[2:], uint16(relay))
	if family(socket) == unix.AF_INET6 {
		copy(raw[8:], netip.MustParseAddr("::ffff:127.0.0.1").AsSlice())
	}
	return c.connectToHost(socket, raw)
}

func (c *call) connectToHost(socket int, raw []byte) error {
	return c.Sockets.Clients.add(socket, localhostPort(raw), func() error { return c.connectTo(socket, raw) })
}

// localhostPort gives the port of a struct sockaddr_in or sockaddr_in6 that means localhost, or 0.
func localhostPort(raw []byte) int {
	var host netip.Addr
	switch {
	case len(raw) >= 8 && binary.NativeEndian.Uint16(raw) == unix.AF_INET:
		host = netip.AddrFrom4([4]byte(raw[4:]))
	case len(raw) >= 24 && binary.NativeEndian.Uint16(raw) == unix.AF_INET6:
		host = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	}
	if host != netip.AddrFrom4([4]byte{127, 0, 0, 1}) && host != netip.IPv6Loopback() && !host.IsUnspecified() {
		return 0
	}
	return int(binary.BigEndian.Uint16(raw[2:]))
}

// hasFailed leaves the error for the caller, as reading SO_ERROR would not.
func hasFailed(socket int) bool {
	events := []unix.PollFd{{Fd: int32(socket)}}
	_, _ = unix.Poll(events, 0) // on failure there are no events
	return events[0].Revents&unix.POLLERR != 0
}

// onlyIPv6 is true of a socket that cannot reach a relay.
func onlyIPv6(socket int) bool {
	only, _ := unix.GetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY) // it fails for IPv4
	return only != 0
}

//go:build linux

package guard

import (
	"errors"
	"net/netip"
	"sync"

	"golang.org/x/sys/unix"
)

// Clients remembers the addresses from which the command has connected to one port. On a shared
// loopback that tells its connections from other sandboxes' without a password, which browsers
// and some Java programs would not send.
type Clients struct {
	Port int

	mutex sync.Mutex
	from  map[netip.AddrPort]bool
}

// add makes Claim wait until the connection is both made and remembered.
func (c *Clients) add(socket int, connect func() error) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	wasConnected := isConnected(socket)
	err := connect()
	underWay := err == nil || errors.Is(err, unix.EINPROGRESS) || errors.Is(err, errWait)
	if !underWay || wasConnected || socketType(socket) != unix.SOCK_STREAM {
		return err
	}
	if c.from == nil {
		c.from = map[netip.AddrPort]bool{}
	}
	switch own, _ := unix.Getsockname(socket); own := own.(type) {
	case *unix.SockaddrInet4:
		c.from[netip.AddrPortFrom(netip.AddrFrom4(own.Addr), uint16(own.Port))] = true
	case *unix.SockaddrInet6:
		c.from[netip.AddrPortFrom(netip.AddrFrom16(own.Addr).Unmap(), uint16(own.Port))] = true
	}
	return err
}

func isConnected(socket int) bool {
	_, err := unix.Getpeername(socket)
	return err == nil
}

// Claim reports whether the command has connected from an address. It says so once for each
// connection, since another sandbox may use the address later.
func (c *Clients) Claim(from netip.AddrPort) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer delete(c.from, from)
	return c.from[from]
}

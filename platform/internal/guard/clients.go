//go:build linux

package guard

import (
	"errors"
	"net/netip"
	"sync"

	"golang.org/x/sys/unix"
)

// Clients remembers the command's connections to the host's listeners. On a shared loopback that
// tells them from other sandboxes' without a password, which browsers and some Java programs
// would not send.
type Clients struct {
	mutex sync.Mutex
	made  map[connection]bool
}

type connection struct {
	from netip.AddrPort
	port int
}

// add makes Claim wait until the connection is both made and remembered.
func (c *Clients) add(socket, port int, connect func() error) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	wasConnected := isConnected(socket)
	err := connect()
	underWay := err == nil || errors.Is(err, unix.EINPROGRESS) || errors.Is(err, errWait)
	if !underWay || wasConnected || socketType(socket) != unix.SOCK_STREAM {
		return err
	}
	if c.made == nil {
		c.made = map[connection]bool{}
	}
	switch own, _ := unix.Getsockname(socket); own := own.(type) {
	case *unix.SockaddrInet4:
		c.made[connection{netip.AddrPortFrom(netip.AddrFrom4(own.Addr), uint16(own.Port)), port}] = true
	case *unix.SockaddrInet6:
		c.made[connection{netip.AddrPortFrom(netip.AddrFrom16(own.Addr).Unmap(), uint16(own.Port)), port}] = true
	}
	return err
}

func isConnected(socket int) bool {
	_, err := unix.Getpeername(socket)
	return err == nil
}

// Claim reports whether the command has connected to a port from an address. It says so once for
// each connection, since another sandbox may use the address later.
func (c *Clients) Claim(from netip.AddrPort, port int) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer delete(c.made, connection{from, port})
	return c.made[connection{from, port}]
}

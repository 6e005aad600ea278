//go:build linux

package guard

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
)

// Sockets say which Unix sockets the command may connect to, and who hears of its connections.
type Sockets struct {
	// All opens every socket, and Granted those at or below these real paths.
	All     bool
	Granted []string
	// Listening is lent each Unix socket that is about to listen.
	Listening func(socket int)
	// Owner tells who listens at a socket's file.
	Owner     func(file int) link.Owner
	OnRefused func(path string)
	// Relay is asked about each connection that the loopback has refused. It gives the port at which
	// the host will relay it to the machine's own service, or 0.
	Relay func(port int) int
	// Clients remembers the connections to relays, and to ProxyPort if that is set.
	Clients   *Clients
	ProxyPort int
}

// listen lets the host learn the file of a Unix socket, by which the command's own are known.
func (c *call) listen(callerFD int) error {
	if socket, err := c.borrow(callerFD); err == nil && family(socket) == unix.AF_UNIX && !isConnected(socket) {
		c.Sockets.Listening(socket)
	}
	return errKernel
}

func family(socket int) int {
	domain, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN) // AF_UNSPEC if it is no socket
	return domain
}

func socketType(socket int) int {
	kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE) // as in family
	return kind
}

// connect connects the caller's socket, whatever its family. Where Landlock does not confine Unix
// sockets no such call may go on to the kernel, for another thread could by then have changed both
// the descriptor and the address.
func (c *call) connect(callerFD int, address uint64, size int) error {
	err := c.connectCopy(callerFD, address, size)
	if _, failed := errors.AsType[unix.Errno](err); err == nil || failed || errors.Is(err, errWait) || errors.Is(err, errChanged) {
		return err
	}
	if c.kernelMayConnect() {
		return errKernel
	}
	return unix.EACCES
}

func (c *call) kernelMayConnect() bool { return c.Sockets.All || c.landlockConfinesSockets }

func (c *call) connectCopy(callerFD int, address uint64, size int) error {
	socket, err := c.borrow(callerFD)
	if errors.Is(err, unix.EBADF) {
		return unix.EBADF
	}
	if err != nil {
		return errKernel
	}
	const maxAddress = 128 // struct sockaddr_storage
	if size < 0 || size > maxAddress {
		return unix.EINVAL
	}
	raw := bytes.Clone(c.read(address, c.buffer[:size]))
	if len(raw) < size {
		return unix.EFAULT
	}
	switch domain := family(socket); {
	case domain == unix.AF_INET || domain == unix.AF_INET6:
		return c.connectInternet(socket, raw)
	case domain == unix.AF_UNIX && socketPath(raw) != "" && !c.Sockets.All:
		return c.connectPath(socket, socketPath(raw))
	case c.kernelMayConnect():
		return errKernel
	}
	return c.connectTo(socket, raw) // an abstract name belongs to the sandbox's own network
}

// socketPath gives the path in a struct sockaddr_un, if it has one.
func socketPath(raw []byte) string {
	if len(raw) <= socketPathAt || len(raw) > unix.SizeofSockaddrUnix || binary.NativeEndian.Uint16(raw) != unix.AF_UNIX {
		return ""
	}
	path, _, _ := bytes.Cut(raw[socketPathAt:], []byte{0})
	return string(path)
}

// connectPath holds the socket's file open from the verdict to the connection.
func (c *call) connectPath(socket int, path string) error {
	p, err := c.locate(lookup{at: unix.AT_FDCWD, path: path, follow: true})
	if err != nil {
		return err
	}
	flags := unix.O_PATH | unix.O_CLOEXEC | unix.O_NOFOLLOW
	if p.nameless {
		flags &^= unix.O_NOFOLLOW
	}
	file, err := c.own(unix.Openat(p.dir, p.name, flags, 0))
	var stat unix.Stat_t
	if err == nil {
		err = unix.Fstat(file, &stat)
	}
	if err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return errChanged
	}
	held := append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), "/proc/self/fd/"+strconv.Itoa(file)...)
	if layout.WithinAny(p.real, c.Sockets.Granted) {
		return c.connectTo(socket, held)
	}
	if socketType(socket) == unix.SOCK_DGRAM {
		return errKernel // there are such sockets only where Landlock confines them
	}
	// Before asking for the owner, whom the host learns just before a socket listens.
	if err := c.probe(socketType(socket), held); err != nil {
		return err
	}
	switch owner := c.Sockets.Owner(file); {
	case owner == link.NotOwned:
		c.Sockets.OnRefused(p.real)
		return errKernel
	case owner == link.OwnedHere && c.landlockConfinesSockets:
		return errKernel // so that the server learns its client's pid, not init's
	}
	return c.connectTo(socket, held)
}

// probe gives the kernel's own error unless a server listens at an address. Programs rely on that
// to wait for a server, and to remove a dead one's file. The server notices nothing: the kernel
// checks it first, and then refuses a socket that is connected already.
func (c *call) probe(kind int, address []byte) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	c.opened = append(c.opened, pair[:]...)
	if err = rawConnect(pair[0], address); errors.Is(err, unix.EISCONN) || errors.Is(err, unix.EAGAIN) {
		return nil
	}
	return cmp.Or[error](err, unix.EACCES)
}

// connectTo never blocks. If the caller's socket would, the call is tried again later.
func (c *call) connectTo(socket int, address []byte) error {
	flags, err := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	if err != nil || flags&unix.O_NONBLOCK != 0 || family(socket) == unix.AF_UNSPEC {
		return rawConnect(socket, address)
	}
	if _, err := unix.FcntlInt(uintptr(socket), unix.F_SETFL, flags|unix.O_NONBLOCK); err != nil {
		return err
	}
	defer unix.FcntlInt(uintptr(socket), unix.F_SETFL, flags) //nolint:errcheck // it has just worked
	if err = rawConnect(socket, address); errors.Is(err, unix.EINPROGRESS) {
		err = rawConnect(socket, address) // gives the outcome, which on the loopback is usually there
	}
	switch {
	case errors.Is(err, unix.EALREADY):
		return c.waitOr(socket, unix.EINPROGRESS)
	case errors.Is(err, unix.EAGAIN) && family(socket) == unix.AF_UNIX: // the server's backlog is full
		return c.waitOr(socket, unix.EAGAIN)
	}
	return err
}

// waitOr waits until the socket's own timeout, if it has one, and then gives expired.
func (c *call) waitOr(socket int, expired unix.Errno) error {
	limit, err := unix.GetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO)
	if err == nil && limit.Nano() > 0 && c.waited >= time.Duration(limit.Nano()) {
		return expired
	}
	return errWait
}

func rawConnect(socket int, address []byte) error {
	if _, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(unsafe.SliceData(address))), uintptr(len(address))); errno != 0 {
		return errno
	}
	return nil
}

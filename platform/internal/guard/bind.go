//go:build linux

package guard

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	socketPathAt  = 2 // in struct sockaddr_un
	maxSocketPath = unix.SizeofSockaddrUnix - socketPathAt - 1
)

// bind handles Unix sockets with a path, since binding one makes a file.
func (c *call) bind(callerFD int, address uint64, size int) error {
	if size < 0 || size > unix.SizeofSockaddrUnix {
		return errKernel
	}
	raw := c.read(address, c.buffer[:size])
	given := socketPath(raw)
	if len(raw) < size || given == "" {
		return errKernel
	}
	p, err := c.locate(lookup{at: unix.AT_FDCWD, path: given})
	if err == nil {
		err = c.permit(p, needAbsent)
	}
	if errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	}
	if err := cmp.Or(err, c.adoptUmask()); err != nil {
		return err
	}
	dir, name := c.socketAddress(p, given)
	socket, err := c.borrow(callerFD)
	if err != nil || unix.Fchdir(dir) != nil {
		return errKernel
	}
	return unix.Bind(socket, &unix.SockaddrUnix{Name: name})
}

// socketAddress chooses the path to bind, and the folder to bind it from. There is
// no bindat, and the socket reports that path as its address, so the caller's own
// spelling is best. The kernel looks the path up again, which is safe only if it
// names nothing but the real folders above the judged entry: only the guard can
// change those. Any other path is replaced by one that does.
func (c *call) socketAddress(p place, given string) (dir int, name string) {
	direct := !slices.Contains(strings.Split(given, "/"), "..") && len(given) <= maxSocketPath
	if direct && path.Clean(given) == p.real {
		return p.dir, given
	}
	if direct && !path.IsAbs(given) && given[0] != '@' { // to Go, "@" starts an abstract name
		if cwd, err := c.descriptor(unix.AT_FDCWD); err == nil {
			if real, ok := c.readLink(c.ownFDs, strconv.Itoa(cwd)); ok && path.Join(real, given) == p.real {
				return cwd, given
			}
		}
	}
	if len(p.real) <= maxSocketPath && !strings.HasSuffix(given, "/") && !strings.Contains(p.real, deletedMark) {
		return p.dir, p.real
	}
	return p.dir, "./" + p.name
}

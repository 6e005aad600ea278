//go:build linux

package pidone

import (
	"net/netip"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/link"
)

// newSocket makes a TCP socket. It stays in the sandbox's network, whoever binds or connects it.
func newSocket(family int) (int, error) {
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	return fd, os.NewSyscallError("socket", err)
}

func (s *supervisor) sendSocket(family int) error {
	fd, err := newSocket(family)
	if err != nil {
		return s.host.Send(link.Message{Kind: link.KindSocket, Fields: []string{err.Error()}})
	}
	defer unix.Close(fd)
	return s.host.Send(link.Message{Kind: link.KindSocket, FDs: []int{fd}})
}

// sendReady takes the descriptor that the host is waiting for.
func (s *supervisor) sendReady(fd int, err error) error {
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	tables, err := unix.Open("/proc/self/net", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("open /proc/self/net", err)
	}
	defer unix.Close(tables)
	canMount := strconv.FormatBool(s.mounts != inheritedMounts)
	return s.host.Send(link.Message{Kind: link.KindReady, Fields: []string{canMount}, FDs: []int{tables, fd}})
}

// holdNetwork hands the host this network, and then sockets in it, until the link closes.
func (s *supervisor) holdNetwork() error {
	err := s.sendReady(unix.Open("/proc/self/ns/net", unix.O_RDONLY|unix.O_CLOEXEC, 0))
	for err == nil {
		var order link.Message
		if order, err = s.host.Receive(); err == nil {
			err = s.sendSocket(order.Number(0))
		}
	}
	return err
}

func (s *supervisor) sendConnected(address string, port int) error {
	from, err := netip.ParseAddrPort(address)
	connected := err == nil && s.clients.Claim(from, port)
	return s.host.Send(link.Message{Kind: link.KindConnected, Fields: []string{strconv.FormatBool(connected)}})
}

func (s *supervisor) sockets(command link.Start) guard.Sockets {
	return guard.Sockets{
		All: s.setup.AllUnixSockets, Granted: s.setup.UnixSockets, Clients: &s.clients, ProxyPort: command.ProxyPort,
		Listening: func(socket int) { s.askHost(link.Message{Kind: link.KindListening}, socket) },
		Owner:     func(file int) link.Owner { return link.Owner(s.askHost(link.Message{Kind: link.KindConnecting}, file)) },
		OnRefused: func(path string) { s.tell(link.KindRefusedSocket, path) },
		Relay:     s.askForRelay,
	}
}

// askForRelay sends a socket along, as the host cannot ask for one while it answers.
func (s *supervisor) askForRelay(port int) int {
	socket, err := newSocket(unix.AF_INET)
	if err != nil {
		return 0
	}
	defer unix.Close(socket)
	return s.askHost(link.Numbered(link.KindClosedPort, port), socket)
}

// askHost waits for the host's answer. If the host has gone, serveHost ends the sandbox.
func (s *supervisor) askHost(question link.Message, fd int) int {
	if question.FDs = []int{fd}; s.host.Send(question) != nil {
		return 0
	}
	return <-s.answers
}

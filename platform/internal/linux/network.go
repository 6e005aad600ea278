//go:build linux

package linux

import (
	"context"
	"errors"
	"net"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
)

// Listen listens on a port of the sandbox's loopback.
func (s *Sandbox) Listen(port int) (net.Listener, error) {
	socket, err := s.ask(context.Background(), link.Numbered(link.KindWantSocket, unix.AF_INET))
	if err != nil {
		return nil, err
	}
	return listenOn(socket, port)
}

// Dial connects to a port of the sandbox's loopback, by either protocol: a
// server told to listen on "localhost" may have picked one.
func (s *Sandbox) Dial(ctx context.Context, port int) (net.Conn, error) {
	conn, err := s.dial(ctx, unix.AF_INET, "127.0.0.1", port)
	if errors.Is(err, unix.ECONNREFUSED) {
		if conn, err := s.dial(ctx, unix.AF_INET6, "::1", port); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

func (s *Sandbox) dial(ctx context.Context, family int, host string, port int) (net.Conn, error) {
	socket, err := s.ask(context.WithoutCancel(ctx), link.Numbered(link.KindWantSocket, family))
	if err != nil {
		return nil, err
	}
	defer closeAll(socket.FDs)
	dialer := net.Dialer{Control: substitute(socket)}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
}

func listenOn(socket link.Message, port int) (net.Listener, error) {
	defer closeAll(socket.FDs)
	config := net.ListenConfig{Control: substitute(socket)}
	config.SetMultipathTCP(false)
	return config.Listen(context.Background(), "tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

// substitute has package net use the socket that init sent, in place of the one
// it has just made on the host's network.
func substitute(socket link.Message) func(_, _ string, raw syscall.RawConn) error {
	return func(_, _ string, raw syscall.RawConn) error {
		if len(socket.FDs) != 1 {
			return errors.New("no socket in the sandbox: " + socket.Field(0))
		}
		// Loopback has no congestion, and where BBR is the default its pacing slows a download.
		_ = unix.SetsockoptString(socket.FDs[0], unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno")
		var err error
		controlErr := raw.Control(func(fd uintptr) { err = unix.Dup3(socket.FDs[0], int(fd), unix.O_CLOEXEC) })
		return errors.Join(controlErr, err, unix.SetsockoptInt(socket.FDs[0], unix.SOL_SOCKET, unix.SO_REUSEADDR, 1))
	}
}

func closeAll(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}

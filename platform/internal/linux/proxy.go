//go:build linux

package linux

import (
	"context"
	"crypto/rand"
	"net"
	"strconv"

	"sandline/platform/internal/link"
)

// openProxy listens on the socket that init sent. On a shared loopback other sandboxes can reach
// the port too, and their grants may be narrower, so the listener must tell them from the command.
func (s *Sandbox) openProxy(socket int, shared bool) (err error) {
	if s.Proxy, err = listenOn(link.Message{FDs: []int{socket}}, 0); err != nil || !shared {
		return err
	}
	if s.guarded {
		s.Proxy = ownClients{s.Proxy, s}
	} else {
		s.Password = rand.Text()
	}
	return nil
}

// ownClients accepts only the connections that the sandbox's guard made.
type ownClients struct {
	net.Listener
	sandbox *Sandbox
}

func (l ownClients) port() int { return l.Addr().(*net.TCPAddr).Port }

func (l ownClients) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		question := link.Message{Kind: link.KindWhoConnected, Fields: []string{conn.RemoteAddr().String(), strconv.Itoa(l.port())}}
		if answer, err := l.sandbox.ask(context.Background(), question); err == nil && answer.Field(0) == "true" {
			return conn, nil
		}
		conn.Close()
	}
}

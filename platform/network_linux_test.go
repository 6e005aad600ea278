package platform_test

import (
	"io"
	"net"
	"testing"
)

func listen(t *testing.T, network, address string) net.Listener {
	listener, err := net.Listen(network, address)
	must(err)
	t.Cleanup(func() { listener.Close() })
	go greet(listener)
	return listener
}

func TestSandboxHasOnlyItsOwnNetwork(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		s := w.shell()
		server := listen(t, "tcp", "127.0.0.1:0")
		if address := server.Addr().String(); address != s.Proxy().Address {
			s.check(`no 'helper dial tcp ` + address + `'`)
		}
		forwarded, err := s.Listen(3000)
		must(err)
		defer forwarded.Close()
		go greet(forwarded)
		go greet(s.Proxy().Listener)
		if got := s.do(`helper dial tcp 127.0.0.1:3000; helper dial tcp ` + s.Proxy().Address); got != "hello\nhello\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestSandboxCanBeDialled(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		s := w.shell()
		if _, err := s.Dial(t.Context(), 3000); err == nil {
			t.Error("reached a port that nothing listens on")
		}
		addresses := []string{"127.0.0.1:3000"}
		if s.do(`cat /proc/net/if_inet6 2>/dev/null`) != "" {
			addresses = append(addresses, "[::1]:3000")
		}
		for _, address := range addresses {
			_, err := io.WriteString(s.input, "helper serve tcp "+address+"\n")
			must(err)
			s.readUntil("listening\n")
			conn, err := s.Dial(t.Context(), 3000)
			must(err)
			if got, err := io.ReadAll(conn); string(got) != "hello\n" {
				t.Errorf("%s: got %q, %v", address, got, err)
			}
			conn.Close()
		}
	})
}

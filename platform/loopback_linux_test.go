package platform_test

import (
	"io"
	"slices"
	"testing"

	"sandline/platform"
)

func (w *world) shareLoopback() {
	w.t.Helper()
	var err error
	if w.loopback, err = platform.NewLoopback(w.t.Context(), w.spec); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { w.loopback.Close() })
}

// serve starts a server that greets one client.
func (s *session) serve(network, address string) {
	_, err := io.WriteString(s.input, "helper serve "+network+" "+address+" &\n")
	must(err)
	s.readUntil("listening\n")
}

func TestSandboxesShareALoopback(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		apart := w.shell()
		ids := w.host(`id -u; id -g`)
		w.shareLoopback()
		outward, err := w.loopback.Listen(5432)
		must(err)
		defer outward.Close()
		go greet(outward)

		first := w.shell()
		first.serve("tcp", "127.0.0.1:3000")
		first.serve("tcp", ":3001")
		for _, ports := range [][]int{w.loopback.Ports(), first.Ports()} {
			if len(ports) != 4 || !slices.Equal(ports[:3], []int{3000, 3001, 5432}) { // and the proxy
				t.Errorf("the ports are %v", ports)
			}
		}
		apart.check(`no 'helper dial tcp 127.0.0.1:3000'`)
		host := listen(t, "tcp", "127.0.0.1:0").Addr().String()
		w.run(`helper dial tcp 127.0.0.1:3000; helper dial tcp 127.0.0.1:5432; id -u; id -g; ls /proc/$$/fd; grep CapEff /proc/self/status
			no 'echo x >.mcp.json'; no 'helper dial tcp `+host+`'`, "hello\nhello\n"+ids+"0\n1\n2\nCapEff:\t0000000000000000\n")

		conn, err := w.loopback.Dial(t.Context(), 3001)
		must(err)
		defer conn.Close()
		if got, err := io.ReadAll(conn); string(got) != "hello\n" {
			t.Errorf("got %q, %v", got, err)
		}
		first.finish()
		if ports := w.loopback.Ports(); !slices.Equal(ports, []int{5432}) {
			t.Errorf("after the commands the ports are %v", ports)
		}
	})
}

func TestSandboxesOnALoopbackKeepTheirOwnProxies(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.shareLoopback()
		owner, other := w.shell(), w.shell()
		proxy := owner.Proxy()
		if w.mode == platform.ModeMounts {
			if proxy.Password == "" || proxy.Password == other.Proxy().Password {
				t.Errorf("the password is %q", proxy.Password)
			}
			return
		}
		go greet(proxy.Listener)
		other.check(`helper dial tcp ` + proxy.Address)
		if got := owner.do(`helper dial tcp ` + proxy.Address); got != "hello\n" || proxy.Password != "" {
			t.Errorf("got %q, with the password %q", got, proxy.Password)
		}
	})
}

func TestSandboxesOnALoopbackShareUnixSockets(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	apart := w.shell()
	w.shareLoopback()
	w.shell().serve("unix", "../tmp/db")
	apart.check(`no 'helper dial unix ../tmp/db'`)
	w.run(`helper dial unix ../tmp/db`, "hello\n")
}

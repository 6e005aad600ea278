package runtest

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

func reached(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "reached") }

func (m *machine) serve(handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	m.Cleanup(server.Close)
	return server
}

// playInternet makes handler answer for every host, by way of an upstream proxy,
// so that no name is ever looked up. ~/ca.pem vouches for https://example.com.
func (m *machine) playInternet(handler http.HandlerFunc) {
	plain, secure := m.serve(handler), httptest.NewTLSServer(handler)
	m.Cleanup(secure.Close)
	m.write("home/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	upstream := m.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			handler(w, r)
			return
		}
		server := plain
		if strings.HasSuffix(r.Host, ":443") {
			server = secure
		}
		remote := must(net.Dial("tcp", server.Listener.Addr().String()))
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(remote, client)
			_ = remote.(*net.TCPConn).CloseWrite()
		}()
		_, _ = io.Copy(client, remote)
		remote.Close()
	})
	m.env = append(m.env, "HTTP_PROXY="+upstream.URL, "HTTPS_PROXY="+upstream.URL)
}

func TestRunReachesOnlyAllowedLoopbackPorts(t *testing.T) {
	inBothModes(t, func(m *machine) {
		open, shut := portOf(m.serve(reached).Listener), portOf(m.serve(reached).Listener)
		try := fmt.Sprintf(`for port in %d %d; do for way in '' '--noproxy *' '--noproxy none'; do
			set -f; curl -sf $way http://localhost:$port/ || echo no; done; done | tr '\n' ' '`, open, shut)
		m.run(try).prints("no no no no no no ")
		m.allowHosts(fmt.Sprint("localhost:", open))
		m.run(try).prints("reached reached reached no no no ")
		m.allowHosts("localhost")
		direct := "no" // only the guard can relay a port that is not named
		if m.run("echo -n $SANDLINE").stdout == "guard" {
			direct = "reached"
		}
		m.run(try).prints(strings.Repeat("reached "+direct+" reached ", 2))
	})
}

func TestRunPublishesAPort(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	port := fmt.Sprint(portOf(taken))
	m.run("echo ran", "--publish", port).ends("exit status 125").prints("").says("cannot publish port " + port)
	taken.Close()
	m.allowHosts("localhost:" + port)
	d := m.onPipes("sandline", "run", "--publish", port, "-c", "python3 -u -m http.server -b 127.0.0.1 "+port+" & read; curl -s localhost:"+port+"/README")
	d.expect("Serving HTTP")
	m.exec("curl", "-s", "http://127.0.0.1:"+port+"/README").succeeds().prints("hello\n")
	d.send("\n").expect("hello").ends("exit status 0")
}

func TestRunFollowsHostChangesButNotABrokenFile(t *testing.T) {
	m := newMachine(t)
	m.playInternet(reached)
	port := portOf(m.serve(reached).Listener)
	m.write("project/.claude/settings.json", `{"sandbox": {"network": {"deniedDomains": ["bad.example.com"]}}}`)
	d := m.onPipes("sandline", "run", "bash")
	d.send("curl -sf a.example.com || echo refused\n").expect("refused")

	m.allowHosts("*.example.com", fmt.Sprint("127.0.0.1:", port))
	d.send(fmt.Sprintf("until curl -sf a.example.com && curl -sf 127.0.0.1:%d; do sleep 0.02; done; echo both\n", port)).expect("both")

	m.write("project/.claude/settings.json", `{"sandbox": `)
	d.expect("keeping the settings as they were")
	d.send("curl -sf bad.example.com || echo refused\n").expect("refused")

	m.write("project/.claude/settings.json", `{"permissions": {"deny": ["WebFetch(domain:*)", "Edit(./README)"]}}`)
	d.expect("applies only to a new sandbox")
	d.send(fmt.Sprintf("curl -sf a.example.com || curl -sf 127.0.0.1:%d || exit 9\n", port)).ends("exit status 9")
}

package claudetest

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"sandline/policy/conformance/claude"
)

func TestCommandsReachEachOthersServersAndThisMachines(t *testing.T) {
	t.Parallel()
	service := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the machine's") })
	allowed, closed, freed := httptest.NewServer(service), httptest.NewServer(service), httptest.NewServer(service)
	defer allowed.Close()
	defer closed.Close()
	freed.Close()
	portOf := func(server *httptest.Server) string { return fmt.Sprint(server.Listener.Addr().(*net.TCPAddr).Port) }
	own := portOf(freed)
	m := newMachine(t, files{"server.py": `
import http.server, os, socketserver, sys, threading
class Page(http.server.SimpleHTTPRequestHandler):
    def log_message(*_): pass
    def do_DELETE(_): os._exit(0)
threading.Thread(target=socketserver.UnixStreamServer("own.sock", Page).serve_forever).start()
http.server.test(Page, port=int(sys.argv[1]), bind="127.0.0.1")`})
	m.outside("sandline init; sandline allow connect localhost:" + own + "; sandline allow connect localhost:" + portOf(allowed))
	session := &claude.Session{Model: m.serve(
		call("Bash", "command", "python3 server.py "+own, "run_in_background", true),
		claude.Bash("curl -s --retry 30 --retry-connrefused --retry-delay 1 localhost:"+own+"/README"),
		claude.Bash("curl -s --unix-socket own.sock localhost/README"),
		claude.Bash("curl -s localhost:"+portOf(allowed)),
		claude.Bash("curl -s localhost:"+portOf(closed)),
		claude.Bash("curl -s -X DELETE localhost:"+own), // Claude Code waits for its background commands
	)}
	session.Model.OnCall = func(i int) {
		if i == 2 {
			m.expect("the published port", m.outside("curl -s --noproxy '*' 127.0.0.1:"+own+"/README || true"), "hello")
		}
	}
	m.play(session, "--trust", "--publish", own, "--", "--permission-mode", "default")
	for i, want := range []string{"hello", "hello", "the machine's", "sandline allow connect localhost:" + portOf(closed)} {
		m.expect(fmt.Sprint("call ", i+1), session.Outcomes[i+1].Text, want)
	}
}

func TestTheModelIsToldHowToKeepAServer(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{})
	session := &claude.Session{Model: m.serve(claude.Bash("nohup sleep 1000 >/dev/null 2>&1 &"))}
	m.play(session, "--", "--permission-mode", "default")
	m.expect("the call", session.Outcomes[0].Text, "run_in_background")
}

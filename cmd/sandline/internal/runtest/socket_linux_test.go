package runtest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
)

// serveSocket answers HTTP at a socket below the machine's root.
func (m *machine) serveSocket(name string) string {
	listener := must(net.Listen("unix", m.path(name)))
	m.Cleanup(func() { listener.Close() })
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reached") })) //nolint:errcheck // it ends with the test
	return "curl -s --noproxy '*' --unix-socket " + m.path(name) + " http://localhost"
}

func (o outcome) neverSays(part string) {
	o.m.Helper()
	if strings.Contains(o.stderr, part) {
		o.m.Errorf("%q is in %q", part, o.stderr)
	}
}

func TestRunOpensOneSocket(t *testing.T) {
	m := newMachine(t)
	m.settings(`{"sandbox": {"enabled": true}}`)
	database, other := m.serveSocket("db"), m.serveSocket("other")
	m.run(database).ends("exit status 7").says("blocked a connection to unix:"+m.path("db"), "sandline allow connect unix:"+m.path("db"))
	m.exec("sandline", "allow", "connect", "unix:"+m.path("db")).succeeds()
	m.run(database).succeeds().prints("reached").neverSays("blocked")
	m.run(other).ends("exit status 7").says("unix:" + m.path("other"))
	m.run(database, "--no-guard").ends("exit status 7").says("only the guard")
}

func TestRunOpensARepositorysSocketOnlyWhenTrusted(t *testing.T) {
	m := newMachine(t)
	database := m.serveSocket("db")
	settings := fmt.Sprintf(`{"sandbox": {"network": {"allowUnixSockets": [%q]}}}`, m.path("db"))
	m.write("project/.claude/settings.json", settings)
	m.run(database, "--trust").ends("exit status 7") // the shared file's entries are for macOS
	m.write("project/.claude/settings.local.json", settings)
	m.run(database).ends("exit status 7").says("not trusted", "allowUnixSockets")
	m.run(database, "--trust").succeeds().prints("reached")
}

func TestRunOffersNoSocketThatLeadsOut(t *testing.T) {
	m := newMachine(t)
	m.check(os.Mkdir(m.path("ssh-abc"), 0o700))
	for _, name := range []string{"docker.sock", "ssh-abc/agent.1"} {
		m.run(m.serveSocket(name)).ends("exit status 7").says(name, "act outside").neverSays("sandline allow")
	}
}

func TestRunExplainsAPortOfThisMachine(t *testing.T) {
	m := newMachine(t)
	m.settings(`{"sandbox": {"enabled": true}}`)
	server := m.serve(reached)
	address := fmt.Sprint("localhost:", portOf(server.Listener))
	fetch := "curl -s --noproxy '*' " + address
	m.run(fetch).ends("exit status 7").says("its own localhost", "sandline allow connect "+address)
	m.exec("sandline", "allow", "connect", address).succeeds()
	m.run(fetch).succeeds().neverSays("sandline:")
	m.allowHosts("localhost")
	m.run(fetch).succeeds().neverSays("sandline:")

	m.settings(`{}`)
	server.Close()
	m.run(fetch).ends("exit status 7").neverSays("sandline:")
}

func TestRunServesOnAPortThatIsAllowed(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	m.allowHosts("localhost:28125")
	const script = `python3 -m http.server -b 127.0.0.1 28125 >/dev/null & until curl -s localhost:28125/README; do kill -0 $! || exit; sleep .05; done`
	m.run(script).succeeds().prints("hello\n")
	m.run(script, "--publish", "28125").succeeds().prints("hello\n")
}

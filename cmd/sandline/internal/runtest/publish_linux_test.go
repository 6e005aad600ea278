package runtest

import (
	"fmt"
	"net"
	"regexp"
	"strings"
	"testing"
)

const publishKey = "\x1d"

// published waits for the note about a port, and gives its address on this machine.
func (d *dialogue) published(port any) string {
	d.expect(fmt.Sprintf("port %v of the sandbox is published at ", port))
	from := d.seen
	d.expect("\n")
	return regexp.MustCompile(`^http://[0-9.:]+`).FindString(d.transcript()[from:])
}

func TestShellSaysHowToReachAServerAndPublishesIt(t *testing.T) {
	need(t, "python3")
	inBothModes(t, func(m *machine) {
		d := m.shell().send("python3 -m http.server -b 127.0.0.1 28123\r")
		d.expect("a server listens on port 28123").expect("Ctrl-]").expect("sandline publish 28123")
		address := d.send("\x1b[I").expect("[I").send(publishKey).published(28123)
		m.exec("curl", "-s", address+"/README").succeeds().prints("hello\n")

		m.settings(`{"permissions": {"deny": ["Edit(./a)"]}}`)
		d.expect("Restart the shell").expect(question).send("r\r")
		address = d.published(28123)
		d.expect(prompt).send("python3 -m http.server -b 127.0.0.1 28123\r").expect("Serving HTTP")
		m.exec("curl", "-s", address+"/README").succeeds().prints("hello\n")
		d.send("\x03").expect(prompt).send("exit 3\r").ends("exit status 3")
		if strings.Count(d.transcript(), "a server listens") != 1 {
			m.Errorf("want one note: %q", d.transcript())
		}
	})
}

func TestShellPublishesOnRequestOnlyByTheKey(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	port := portOf(m.serve(reached).Listener) // in use on this machine, so another is taken
	request := fmt.Sprintf("sandline publish %d; echo status $?\r", port)
	d := m.shell()
	d.send(request).expect("press Ctrl-]").send("\r").expect("status 1")
	address := d.send(request).expect("press Ctrl-]").send(publishKey).published(port)
	d.expect("status 0").send(fmt.Sprintf("python3 -m http.server -b 127.0.0.1 %d\r", port)).expect("Serving HTTP")
	m.exec("curl", "-s", address+"/README").succeeds().prints("hello\n")
	d.send("\x03").expect(prompt).send("sandline publish ${HTTP_PROXY##*:}; echo reading$?; head -c1 | od -An -tx1; exit 3\r").expect("reading1")
	d.await("the reason", func() bool { return strings.Contains(d.transcript(), "it leads out of the sandbox") })
	d.send(publishKey).expect("^]").send("\r").expect("1d").ends("exit status 3")
	if conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://")); err == nil {
		conn.Close()
		t.Error("the port outlived the shell")
	}
}

func TestRunWithoutATerminalPublishesNothingOnRequest(t *testing.T) {
	m := newMachine(t)
	m.run("sandline publish 28124").ends("exit status 1").says("--publish 28124")
	m.exec("sandline", "publish", "28124").ends("exit status 2").says("only inside")
}

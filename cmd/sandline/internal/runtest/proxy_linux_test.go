package runtest

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"
)

// serveTCP handles connections to a loopback port until the test ends.
func (m *machine) serveTCP(handle func(*net.TCPConn)) (port int) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	m.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn.(*net.TCPConn))
			}()
		}
	}()
	return portOf(listener)
}

func TestRunSeesABrokenDownloadAsItWouldOutside(t *testing.T) {
	m := newMachine(t)
	port := m.serveTCP(func(conn *net.TCPConn) {
		for lines := bufio.NewScanner(conn); lines.Scan() && lines.Text() != ""; {
		}
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nX-A : a\r\nX-B: b\r\n c\r\n\r\nhalf")
		_ = conn.SetLinger(0)
	})
	m.allowHosts(fmt.Sprint("127.0.0.1:", port))
	fetch := func(flags string) string { return fmt.Sprintf("curl -s %s http://127.0.0.1:%d/", flags, port) }
	m.host(fetch("")).ends("exit status 56").prints("half")
	for _, flags := range []string{"", "--noproxy none", "--noproxy none --proxytunnel"} {
		m.run(fetch(flags)).ends("exit status 56").prints("half")
	}
}

func TestRunFetchesByFTP(t *testing.T) {
	m := newMachine(t)
	data := m.serveTCP(func(conn *net.TCPConn) { fmt.Fprint(conn, "reached") })
	control := m.serveTCP(func(conn *net.TCPConn) {
		replies := map[string]string{
			"USER": "230 in", "PWD": `257 "/"`, "EPSV": fmt.Sprintf("229 (|||%d|)", data), "TYPE": "200 ok",
			"SIZE": "213 7", "RETR": "150 sending\r\n226 sent", "QUIT": "221 bye",
		}
		fmt.Fprint(conn, "220 ready\r\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			verb, _, _ := strings.Cut(lines.Text(), " ")
			fmt.Fprint(conn, replies[verb]+"\r\n")
		}
	})
	m.allowHosts("127.0.0.1")
	m.run(fmt.Sprintf("curl -sS ftp://127.0.0.1:%d/file", control)).succeeds().prints("reached")
}

func TestRunExplainsAFailureThatIsNoBlock(t *testing.T) {
	m := newMachine(t)
	closed := must(net.Listen("tcp", "127.0.0.1:0"))
	closed.Close()
	m.allowHosts("127.0.0.1")
	m.run("curl -s --proxytunnel "+closed.Addr().String()).says("allowed a connection to "+closed.Addr().String(), "refused")
	// The sandbox has no route, so this lookup never leaves it.
	m.onTerminal("sandline", "run", "-c", "curl -sS --noproxy '*' example.com").expect("the sandbox has no DNS").ends("exit status 6")
}

func TestRunOutlivesTheReaderOfItsNotes(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.host(`sandline run -c 'echo first; until [[ -e closed ]]; do sleep 0.02; done; curl -s example.com &>/dev/null; touch finished' 2>&1 |
			{ head -1; exec <&-; touch closed; }; ls -A`).succeeds().prints("first\nREADME\nclosed\nfinished\n")
	})
}

func TestRunIsQuietAboutHarmlessBlocks(t *testing.T) {
	m := newMachine(t)
	m.run("touch ~/.viminfo; mkdir -p ~/.config/go/telemetry /tmp/hsperfdata_$$; true", "--events", m.path("events")).succeeds().isQuiet()
	if events := m.read("events"); strings.Count(events, `"harmless":true,"time":"20`) != strings.Count(events, "\n") {
		t.Errorf("the events are %s", events)
	}
}

// As it clears the untracked files, git tries to remove .git too, and expects to fail.
func TestRunIsQuietAboutGitStash(t *testing.T) {
	m := newMachine(t)
	m.needGuard()
	m.repository()
	m.write("project/new", "work")
	m.run("git stash -qu && ls && git stash pop -q >/dev/null && cat new").succeeds().prints("README\nwork").isQuiet()
}

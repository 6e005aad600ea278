//go:build linux || darwin

package runtest

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
)

// dialogue is a running program whose output a test follows.
type dialogue struct {
	m     *machine
	cmd   *exec.Cmd
	input *os.File
	ended chan struct{} // closed once no process holds the output open

	mu   sync.Mutex
	all  string
	seen int
}

// onTerminal starts a program on a new terminal of 24 rows and 80 columns.
func (m *machine) onTerminal(argv ...string) *dialogue {
	cmd := m.command(argv...)
	terminal := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80}))
	return m.follow(cmd, terminal, terminal)
}

func (m *machine) onPipes(argv ...string) *dialogue {
	cmd := m.command(argv...)
	input, output := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	m.check(cmd.Start())
	return m.follow(cmd, input.(*os.File), output)
}

func (m *machine) follow(cmd *exec.Cmd, input *os.File, output io.Reader) *dialogue {
	d := &dialogue{m: m, cmd: cmd, input: input, ended: make(chan struct{})}
	go func() {
		defer close(d.ended)
		_, _ = io.Copy(d, output)
	}()
	m.Cleanup(func() {
		_ = cmd.Wait()
		input.Close()
	})
	return d
}

func (d *dialogue) Write(data []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.all += string(data)
	return len(data), nil
}

func (d *dialogue) transcript() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.all
}

func (d *dialogue) send(keys string) *dialogue {
	must(d.input.WriteString(keys))
	return d
}

func (d *dialogue) await(what string, condition func() bool) {
	d.m.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		select {
		case <-d.ended:
			deadline = time.Time{}
			if condition() {
				return
			}
		default:
		}
		if time.Now().After(deadline) {
			d.m.Fatalf("never saw %s; the output was:\n%q", what, d.transcript())
		}
	}
}

// expect waits for text to appear after whatever was expected last.
func (d *dialogue) expect(text string) *dialogue {
	d.m.Helper()
	d.await(text, func() bool { return strings.Contains(d.transcript()[d.seen:], text) })
	d.seen += strings.Index(d.transcript()[d.seen:], text) + len(text)
	return d
}

func (d *dialogue) ends(status string) {
	d.m.Helper()
	d.await("the end of the output", func() bool {
		select {
		case <-d.ended:
			return true
		default:
			return false
		}
	})
	_ = d.cmd.Wait()
	outcome{d.m, d.cmd.ProcessState.String(), d.transcript(), ""}.ends(status)
}

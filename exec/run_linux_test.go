package exec

import (
	"context"
	"errors"
	"io"
	"os"
	osexec "os/exec"
	"strings"
	"syscall"
	"testing"
)

func sandboxed(t *testing.T, command string) (*Options, Program) {
	if _, err := osexec.LookPath("bwrap"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	return scratch(t), Program{Command: command}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestRunCopiesStreamsInOrder(t *testing.T) {
	o, p := sandboxed(t, "cat; echo err >&2; basename $PWD; exit 3")
	var output strings.Builder
	p.Stdin, p.Stdout, p.Stderr, p.WorkDir = strings.NewReader("in\n"), &output, &output, o.Settings.Dir+"/.claude"
	result, err := Run(t.Context(), *o, p)
	if err != nil || result != (Result{ExitCode: 3}) || output.String() != "in\nerr\n.claude\n" {
		t.Errorf("got %+v, %v and %q", result, err, output.String())
	}
}

func TestRunDeliversAllOutputOfATerminal(t *testing.T) {
	o, p := sandboxed(t, "cat; head -c 1000000 /dev/zero")
	size := 0
	p.Terminal, p.Stdin = &Terminal{Size: Size{Cols: 80, Rows: 24}}, strings.NewReader("")
	p.Stdout = writerFunc(func(data []byte) (int, error) {
		size += len(data)
		return len(data), nil
	})
	if result, err := Run(t.Context(), *o, p); err != nil || result.ExitCode != 0 || size != 1000000 {
		t.Errorf("got %+v, %v and %d bytes", result, err, size)
	}
}

func TestCancelKillsDespiteUnreadInput(t *testing.T) {
	o, p := sandboxed(t, "trap '' TERM; setsid sleep 1000 & yes")
	ctx, cancel := context.WithCancel(t.Context())
	stdin, typist := io.Pipe()
	defer typist.Close()
	p.Stdin, p.Stdout = stdin, writerFunc(func(data []byte) (int, error) {
		cancel()
		return len(data), nil
	})
	if result, err := Run(ctx, *o, p); !errors.Is(err, context.Canceled) || result.Signal != syscall.SIGKILL {
		t.Errorf("got %+v and %v", result, err)
	}
}

func TestFailingWriterBreaksThePipe(t *testing.T) {
	o, p := sandboxed(t, "yes")
	p.Stdout = writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
	if result, err := Run(t.Context(), *o, p); err != nil || result != (Result{141, syscall.SIGPIPE}) {
		t.Errorf("got %+v and %v", result, err)
	}
}

func TestNothingRunsAfterAStartError(t *testing.T) {
	for want, spoil := range map[string]func(*Options, *Program){
		"settings.local.json:1": func(o *Options, _ *Program) { saveLocal(t, o, "{") },
		"is not a folder":       func(o *Options, p *Program) { p.WorkDir = o.Settings.Dir + "/absent" },
	} {
		o, p := sandboxed(t, "touch ran")
		spoil(o, &p)
		_, err := Run(t.Context(), *o, p)
		if _, ok := errors.AsType[*StartError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a StartError with %q", err, want)
		}
		if _, err := os.Stat(o.Settings.Dir + "/ran"); err == nil {
			t.Error("the command ran")
		}
	}
}

func TestTmuxStartsAServerOfItsOwn(t *testing.T) {
	if _, err := osexec.LookPath("tmux"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	o, p := sandboxed(t, "tmux -f /dev/null new-session -d -s inside cat && tmux list-sessions -F '#S'")
	o.Settings.Env = append(o.Settings.Env, "TMUX="+t.TempDir()+"/outer,1,0")
	var output strings.Builder
	p.Stdout, p.Stderr = &output, &output
	if _, err := Run(t.Context(), *o, p); err != nil || output.String() != "inside\n" {
		t.Errorf("got %v and %q", err, output.String())
	}
}

package platform_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sandline/platform"
	"sandline/platform/plan"
)

func TestSandboxGivesTheCommandNothingExtra(t *testing.T) {
	stray, err := syscall.Open("/", syscall.O_RDONLY, 0) // inheritable
	must(err)
	t.Cleanup(func() { syscall.Close(stray) })
	inBothModes(t, func(_ *testing.T, w *world) {
		w.run(`
			dash -c 'ls /proc/$$/fd; :'; grep -E '^(Cap...|NoNewPrivs):' /proc/self/status | cut -f2 | sort -u
			ok 'test -d "$TMPDIR" -a -z "$GOMAXPROCS"'; no 'cat /proc/1/environ'; no 'ls /proc/1/root/'; no 'unshare --user true'
			helper calls`,
			"0\n1\n2\n0000000000000000\n1\nvsock EPERM\nsocketpair \nkeyctl ENOSYS\nadd_key ENOSYS\nrequest_key ENOSYS\nio_uring ENOSYS\nTIOCSTI EPERM\n")
	})
}

func TestSandboxNestsWhenAllowed(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	w.spec.Linux = plan.Linux{NestedUserNamespaces: true}
	w.run(`ok 'unshare --user --mount true'`, "")
}

func TestSandboxWithTheHostsProc(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	w.spec.Linux = plan.Linux{HostProc: true}
	w.run(fmt.Sprintf(`ok 'test -d /proc/%d'; no 'ls /proc/%[1]d/root/'; no 'echo x >.mcp.json'; ok 'touch a'`, os.Getpid()), "")
}

func TestSandboxReportsHowTheCommandEnded(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.host(`echo 'exit 7' >script; chmod +x script; touch data`)
		for _, test := range []struct {
			argv   []string
			exit   platform.Exit
			output string
		}{
			{[]string{"sh", "-c", "exit 143"}, platform.Exit{Code: 143}, ""},
			{[]string{"sh", "-c", "kill $$"}, platform.Exit{Code: 143, Signal: syscall.SIGTERM}, ""},
			{[]string{"sh", "-c", "setsid sleep 1000 & echo done"}, platform.Exit{}, "done\n"},
			{[]string{"sh", "-c", `echo "$0" ${#1}`, "\xff", strings.Repeat("x", 100_000)}, platform.Exit{}, "\xff 100000\n"},
			{[]string{"./script"}, platform.Exit{Code: 7}, ""},
			{[]string{"./data"}, platform.Exit{Code: 126}, "sandline: \"./data\": permission denied\n"},
			{[]string{"nothing"}, platform.Exit{Code: 127}, "sandline: \"nothing\": command not found\n"},
		} {
			if output, exit := w.start(test.argv...).finish(); exit != test.exit || output != test.output {
				t.Errorf("%.40q: got %v and %q", test.argv, exit, output)
			}
		}
	})
}

func TestSandboxPassesSignals(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		s := w.start("bash", "-c", `trap 'echo trapped; exit 3' TERM; echo ready; while :; do read -t .05; done`)
		s.readUntil("ready\n")
		must(s.Signal(syscall.SIGTERM))
		if output, exit := s.finish(); output != "trapped\n" || exit.Code != 3 {
			t.Errorf("got %v and %q", exit, output)
		}

		s = w.shell()
		must(s.Close())
		if output, exit := s.finish(); exit.Signal != syscall.SIGKILL {
			t.Errorf("after Close got %v and %q", exit, output)
		}
	})
}

func TestSandboxRefusesBadCommands(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	folder, err := os.Open(w.home)
	must(err)
	defer folder.Close()
	for want, command := range map[string]platform.Command{
		"no command":     {},
		"a folder":       {Argv: []string{"true"}, Stdin: folder},
		"working folder": {Argv: []string{"true"}, Dir: w.path("absent")},
	} {
		if _, err := w.open().Start(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSandboxDiesWithItsHost(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		before, status := w.listing(), w.host(`git status --porcelain`)
		output, stdout, err := os.Pipe()
		must(err)
		defer output.Close()
		host := exec.Command("/proc/self/exe", "helper", "host", string(w.mode), `setsid sleep 1000 & echo ready; sleep 1000`)
		host.Dir, host.Env, host.Stdout, host.Stderr = w.project, w.env(), stdout, stdout
		must(host.Start())
		stdout.Close()
		must(output.SetReadDeadline(time.Now().Add(patience)))
		(&session{w: w, output: bufio.NewReader(output)}).readUntil("ready\n")
		must(host.Process.Kill())
		_ = host.Wait()
		// The pipe ends only when every process that holds it has.
		if _, err := io.ReadAll(output); err != nil {
			t.Fatalf("something outlived its host: %v", err)
		}
		if got := w.host(`git status --porcelain`); got != status {
			t.Errorf("git status is now %q", got)
		}
		if w.mode == platform.ModeMounts {
			w.host(`test -d .mcp.json; helper host guard true | cat`) // the next run sweeps up
		}
		if diff := cmp.Diff(before, w.listing()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSandboxTerminal(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		s := w.open()
		terminal, err := s.Start(platform.Command{
			Argv: []string{"bash", "--norc", "--noediting", "-i"}, Dir: w.project, Env: append(w.env(), "PS1=prompt>"),
			Terminal: &platform.Size{Cols: 80, Rows: 24},
		})
		must(err)
		defer terminal.Close()
		must(terminal.SetReadDeadline(time.Now().Add(patience)))
		s.output = bufio.NewReader(terminal)
		s.readUntil("prompt>")
		say := func(keys string, awaited ...string) {
			t.Helper()
			fmt.Fprint(terminal, keys)
			for _, mark := range awaited {
				s.readUntil(mark)
			}
		}
		say("tty; stty size >/dev/tty\n", "/dev/pts/0", "24 80", "prompt>")
		must(s.Resize(platform.Size{Cols: 100, Rows: 30}))
		say("stty size\n", "30 100", "prompt>")
		say("tr a-z A-Z\nfirst\n", "FIRST")
		say("\x1a", "Stopped", "prompt>")
		say("fg\nsecond\n", "SECOND")
		say("\x03", "prompt>")
		say("exit $?\n")
		if exit, err := s.Wait(); err != nil || exit != (platform.Exit{Code: 130}) {
			t.Errorf("got %v, %v", exit, err)
		}
	})
}

package platform_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sandline/platform"
	"sandline/platform/plan"
	"sandline/platform/platformtest"
)

func TestMain(m *testing.M) {
	platform.Init()
	if len(os.Args) > 2 && os.Args[1] == "helper" {
		runHelper(os.Args[2], os.Args[3:])
		return
	}
	state, err := os.MkdirTemp("", "state")
	must(err)
	defer os.RemoveAll(state)
	must(os.Setenv("XDG_STATE_HOME", state))
	must(os.Unsetenv("SANDLINE_GUARD"))
	m.Run()
}

func TestAsOrdinaryUser(t *testing.T) {
	t.Parallel()
	platformtest.RerunUnprivileged(t, "^TestSandbox")
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// patience bounds waits that should be brief, so that a failure is not a hang.
const patience = time.Minute

var support = sync.OnceValue(func() platform.Support { return platform.Probe(context.Background(), plan.Plan{}) })

func requireMode(t testing.TB, mode platform.Mode) {
	t.Helper()
	if got := support(); got.Mode == "" || mode == platform.ModeGuard && got.Mode != mode {
		if os.Getenv("CI") == "true" {
			t.Fatalf("no %s sandbox here: %v", mode, got.Problems)
		}
		t.Skipf("no %s sandbox here: %v", mode, got.Problems)
	}
}

// world is a git project, a temporary folder and a home, with the usual rules.
type world struct {
	t                        testing.TB
	mode                     platform.Mode
	base, project, tmp, home string
	spec                     plan.Plan
	loopback                 *platform.Loopback
}

func newWorld(t testing.TB, mode platform.Mode) *world {
	t.Helper()
	requireMode(t, mode)
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	w := &world{t: t, mode: mode, base: base, project: base + "/project", tmp: base + "/tmp", home: base + "/home"}
	must(os.Mkdir(w.project, 0o755))
	w.host(`mkdir "$HOME" "$TMPDIR"; git init -q --template=; mkdir .git/hooks .claude; echo '{}' >.claude/settings.json`)
	w.spec = plan.Plan{Writable: []string{w.project, w.tmp}, Linux: plan.Linux{NoGuard: mode == platform.ModeMounts}}
	w.protect(".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".vscode", ".gitmodules", ".git/config", ".git/hooks")
	for _, name := range []string{"HEAD", ".git/commondir", ".git/config.lock"} {
		w.spec.DenyWrite = append(w.spec.DenyWrite, plan.Path{Path: w.path(name), Tag: name, NoPlaceholder: true})
	}
	return w
}

// inBothModes runs a test under the guard, and under mounts alone.
func inBothModes(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, mode := range []platform.Mode{platform.ModeGuard, platform.ModeMounts} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, mode))
		})
	}
}

func worldIn(t *testing.T, mode platform.Mode) *world {
	t.Parallel()
	return newWorld(t, mode)
}

func (w *world) path(name string) string { return filepath.Join(w.project, name) }

func (w *world) rules(names []string) (rules []plan.Path) {
	for _, name := range names {
		if rule := (plan.Path{Path: w.path(name), Tag: name}); strings.Contains(name, "*") {
			rules = append(rules, plan.Path{Path: w.project, Glob: name, Tag: name})
		} else {
			rules = append(rules, rule)
		}
	}
	return rules
}

// protect, hide and reopen take paths or globs relative to the project, which are also the tags.
func (w *world) protect(names ...string) {
	w.spec.DenyWrite = append(w.spec.DenyWrite, w.rules(names)...)
}
func (w *world) hide(names ...string) { w.spec.DenyRead = append(w.spec.DenyRead, w.rules(names)...) }
func (w *world) reopen(names ...string) {
	w.spec.AllowRead = append(w.spec.AllowRead, w.rules(names)...)
}

func (w *world) env() []string {
	self, err := os.Executable()
	must(err)
	return []string{
		"PATH=/usr/bin:/bin", "LC_ALL=C", "HOME=" + w.home, "TMPDIR=" + w.tmp, "SELF=" + self, "GORACE=atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com",
	}
}

// prelude gives scripts `ok COMMAND` and `no COMMAND`, which speak only when surprised.
const prelude = `ok() { out=$(eval "$1" 2>&1) || echo "failed: $1: $out"; }
no() { if (eval "$1") >/dev/null 2>&1; then echo "succeeded: $1"; fi; }
helper() { "$SELF" helper "$@"; }
`

// host runs a script outside the sandbox, which must succeed.
func (w *world) host(script string) string {
	w.t.Helper()
	command := exec.Command("bash", "-ec", prelude+script)
	command.Dir, command.Env = w.project, w.env()
	output, err := command.CombinedOutput()
	if err != nil {
		w.t.Fatalf("on the host: %s: %v\n%s", script, err, output)
	}
	return string(output)
}

// listing describes the project as the host sees it.
func (w *world) listing() (names []string) {
	must(filepath.WalkDir(w.project, func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names
}

// session is an open sandbox.
type session struct {
	*platform.Sandbox
	w       *world
	input   *os.File
	output  *bufio.Reader
	mutex   sync.Mutex
	blocked []plan.BlockedWrite
}

func (w *world) open() *session {
	w.t.Helper()
	s, spec := &session{w: w}, w.spec
	spec.Hooks.OnBlockedWrite = func(write plan.BlockedWrite) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if !slices.Contains(s.blocked, write) {
			s.blocked = append(s.blocked, write)
		}
	}
	var err error
	if s.Sandbox, err = w.loopback.Open(w.t.Context(), spec); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { s.Close() })
	if s.Mode() != w.mode {
		w.t.Fatalf("the mode is %s, want %s", s.Mode(), w.mode)
	}
	return s
}

// start runs a program with pipes for its streams.
func (w *world) start(argv ...string) *session {
	w.t.Helper()
	s := w.open()
	stdin, input, err := os.Pipe()
	must(err)
	output, stdout, err := os.Pipe()
	must(err)
	defer stdin.Close()
	defer stdout.Close()
	w.t.Cleanup(func() { input.Close(); output.Close() })
	must(output.SetReadDeadline(time.Now().Add(3 * patience)))
	s.input, s.output = input, bufio.NewReader(output)
	if _, err := s.Start(platform.Command{Argv: argv, Dir: w.project, Env: w.env(), Stdin: stdin, Stdout: stdout, Stderr: stdout}); err != nil {
		w.t.Fatal(err)
	}
	return s
}

// finish ends the input, and returns the rest of the output.
func (s *session) finish() (string, platform.Exit) {
	s.w.t.Helper()
	s.input.Close()
	output, err := io.ReadAll(s.output)
	if err != nil {
		s.w.t.Fatalf("%v after %q", err, output)
	}
	exit, err := s.Wait()
	if err != nil {
		s.w.t.Fatalf("%v after %q", err, output)
	}
	s.Close()
	return string(output), exit
}

// run runs a script in a new sandbox; it must print want.
func (w *world) run(script, want string) *session {
	w.t.Helper()
	s := w.start("bash", "-c", prelude+script)
	if got, _ := s.finish(); got != want {
		w.t.Errorf("the script printed\n%s\nwant\n%s", got, want)
	}
	return s
}

// shell starts a sandbox that stays open for do.
func (w *world) shell() *session {
	w.t.Helper()
	s := w.start("bash")
	s.check(prelude)
	return s
}

func (s *session) do(script string) string {
	s.w.t.Helper()
	fmt.Fprintf(s.input, "%s\necho END\n", script)
	return s.readUntil("END\n")
}

// check runs a script that must print nothing.
func (s *session) check(script string) {
	s.w.t.Helper()
	if got := s.do(script); got != "" {
		s.w.t.Error(got)
	}
}

// await repeats a script until it prints nothing.
func (s *session) await(script string) {
	s.w.t.Helper()
	eventually(s.w.t, func() string { return s.do(script) })
}

func (s *session) readUntil(mark string) string {
	s.w.t.Helper()
	var seen []byte
	for !bytes.HasSuffix(seen, []byte(mark)) {
		next, err := s.output.ReadByte()
		if err != nil {
			s.w.t.Fatalf("waiting for %q: %v after %q", mark, err, seen)
		}
		seen = append(seen, next)
	}
	return strings.TrimSuffix(string(seen), mark)
}

// eventually waits until complaint has none.
func eventually(t testing.TB, complaint func() string) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		if got := complaint(); got == "" {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(got)
		}
	}
}

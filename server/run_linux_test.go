package server_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"sandline/platform/platformtest"
)

const (
	requestCancelled jsonrpc2.Code = -32800
	requestFailed    jsonrpc2.Code = -32803
)

type exit struct {
	ExitCode int
	Signal   string
}

// startSandboxing is start for tests that run commands.
func startSandboxing(t testing.TB, s setup) *editor {
	e := start(t, s)
	if err := e.answer(e.send("sandline/run", object{"id": "probe", "command": "true"}), nil); err != nil {
		if os.Getenv("CI") == "true" || !strings.Contains(err.Error(), "bubblewrap") && !strings.Contains(err.Error(), "namespace") {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return e
}

func (e *editor) exit(request int64) (result exit) {
	e.t.Helper()
	e.must(e.answer(request, &result))
	return result
}

// run returns the status of a command, and its output of both kinds.
func (e *editor) run(params object) (int, string) {
	e.t.Helper()
	params["id"] = "once"
	status := e.exit(e.send("sandline/run", params)).ExitCode
	return status, e.takeOutput("once/stdout") + e.takeOutput("once/stderr")
}

func (e *editor) takeOutput(key string) (text string) {
	e.update(func() { text = string(e.output[key]); delete(e.output, key) })
	return text
}

func (e *editor) awaitOutput(key, text string) {
	e.t.Helper()
	e.await(func() string { return fmt.Sprintf("%q in %q", text, e.output[key]) }, func() bool { return bytes.Contains(e.output[key], []byte(text)) })
}

// processes lists those that have this editor's scratch folder in their command line.
func (e *editor) processes() (found []string) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range lines {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(e.root)) {
			found = append(found, string(line))
		}
	}
	return found
}

func (e *editor) expectNoProcesses() {
	e.t.Helper()
	if left := e.processes(); len(left) > 0 {
		e.t.Errorf("left behind: %q", left)
	}
}

func TestRunGivesOutputAndTrueStatus(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{files: files{"app/sub/file": ""}})
	result := e.exit(e.send("sandline/run", object{"id": 7, "command": `printf 'out\377'; echo err >&2; exit 143`}))
	if out, errs := e.takeOutput("7/stdout"), e.takeOutput("7/stderr"); result != (exit{143, ""}) || out != "out\xff" || errs != "err\n" {
		t.Errorf("got %v, %q, %q", result, out, errs)
	}
	if result := e.exit(e.send("sandline/run", object{"id": 7, "command": "kill -TERM $$"})); result != (exit{143, "SIGTERM"}) {
		t.Errorf("got %v", result)
	}
	_, out := e.run(object{"argv": []string{"sh", "-c", `echo "$0 $PWD $X"`, "a;b"}, "cwd": e.uri("app/sub"), "env": object{"X": "y"}})
	if want := "a;b " + e.path("app/sub") + " y\n"; out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func TestRunHoldsTheBoundary(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer web.Close()
	settings := `{"permissions": {"deny": ["Read(/sub/secret)"]}}`
	e := startSandboxing(t, setup{files: files{projectFile: settings, "outside/file": "kept", "app/sub/secret": "hidden"}})
	e.update(func() { e.choice = "Deny" })

	if status, out := e.run(object{"command": "echo made > inside"}); status != 0 || e.onDisk("app/inside") != "made\n" {
		t.Errorf("writing in the project: %d, %s", status, out)
	}
	for _, command := range []string{
		"echo lost > ../outside/file",
		"echo {} > .claude/settings.json",
		"curl -fsS --noproxy '*' " + web.URL,
		"curl -fsS --noproxy '' " + web.URL,
	} {
		if status, out := e.run(object{"command": command}); status == 0 || status == 127 {
			t.Errorf("%s: %d, %s", command, status, out)
		}
	}
	if e.onDisk("outside/file") != "kept" || e.onDisk(projectFile) != settings || requests.Load() != 0 {
		t.Error("a command got through")
	}
	if _, out := e.run(object{"command": "cat secret", "cwd": "sub"}); strings.Contains(out, "hidden") {
		t.Error("a run in a subfolder lost the project's rules")
	}
}

func TestAsAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	platformtest.RerunUnprivileged(t, "^Test(RunHoldsTheBoundary|EveryWayToEndARun|AnotherFileOnDisk)")
}

func TestOnlySavedAndTrustedSettingsWiden(t *testing.T) {
	t.Parallel()
	wide := func(e *editor) string {
		return fmt.Sprintf(`{"sandbox": {"filesystem": {"allowWrite": [%q]}}}`, e.path("outside"))
	}
	writes := func(e *editor, cwd string) bool {
		status, _ := e.run(object{"argv": []string{"touch", e.path("outside/new")}, "cwd": e.path(cwd)})
		return status == 0
	}
	scratch := files{"outside/file": "", "stranger/file": ""}

	e := startSandboxing(t, setup{files: scratch})
	e.save(projectFile, wide(e))
	if writes(e, "app") {
		t.Error("an untrusted folder widened the sandbox")
	}
	e.awaitMessage("sandline/note", "trust")

	e = startSandboxing(t, setup{files: scratch, links: files{"app/link": "stranger"}, options: object{"trusted": true}})
	e.openWith(projectFile, wide(e))
	if writes(e, "app") {
		t.Error("an unsaved buffer widened the sandbox")
	}
	e.save(projectFile, wide(e))
	if !writes(e, "app") {
		t.Error("saved settings in a trusted folder did not count")
	}
	e.save("stranger/.claude/settings.json", wide(e))
	if writes(e, "stranger") || writes(e, "app/link") {
		t.Error("trust reached beyond the workspace")
	}
}

func TestRunRefusals(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	for _, params := range []object{
		{"command": "true"},
		{"id": 1},
		{"id": 1, "command": "true", "argv": []string{"true"}},
		{"id": 1, "command": "true", "cwd": "missing"},
		{"id": 1, "command": "true", "cwd": "ssh://example.com/app"},
		{"id": 1, "command": "true", "env": object{"A=B": ""}},
		{"id": 1, "pty": object{"cols": 0, "rows": 24}},
	} {
		e.fails(e.send("sandline/run", params), jsonrpc2.InvalidParams)
	}

	first := e.send("sandline/run", object{"id": 1, "command": "cat"})
	e.fails(e.send("sandline/run", object{"id": 1, "command": "true"}), jsonrpc2.InvalidParams)
	e.notify("sandline/input", object{"id": 1, "eof": true})
	e.exit(first)

	e.save(projectFile, "{\n,")
	if reason := e.fails(e.send("sandline/run", object{"id": 1, "command": "touch ran"}), requestFailed); !strings.Contains(reason, "settings.json:2") {
		t.Errorf("the reason %q names no file and line", reason)
	}
	if _, err := os.Stat(e.path("app/ran")); err == nil {
		t.Error("the command ran under broken settings")
	}
}

func TestEveryWayToEndARunEndsItsTree(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(e *editor, request int64){
		"cancel": func(e *editor, request int64) {
			e.notify("$/cancelRequest", object{"id": request})
			e.fails(request, requestCancelled)
		},
		"shutdown": func(e *editor, _ int64) { e.call("shutdown", nil, nil) },
		"vanish":   func(e *editor, _ int64) { e.vanish() },
		"stop reading, then vanish": func(e *editor, _ int64) {
			e.reading.Lock()
			defer e.reading.Unlock()
			e.vanish()
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := startSandboxing(t, setup{})
			request := e.send("sandline/run", object{"id": 1, "command": `trap '' TERM HUP
				setsid sh -c 'echo started >&2; sleep 600; :' "$PWD" &
				yes "$PWD"`})
			e.awaitOutput("1/stderr", "started")
			if len(e.processes()) == 0 {
				t.Fatal("the test cannot see the command's processes")
			}
			end(e, request)
			e.expectNoProcesses()
		})
	}
}

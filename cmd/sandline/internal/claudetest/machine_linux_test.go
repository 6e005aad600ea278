package claudetest

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sandline/cmd/internal/dev/claudebox"
	"sandline/policy/conformance/claude"
)

// patience is how long a test waits before it calls something stuck.
const patience = 3 * time.Minute

// sandline is the real binary, since its main function is part of what is tested.
var sandline string

// install fetches Claude Code from npm, if need be, once for all the parallel tests.
var install = sync.OnceValues(func() (string, error) { return claude.Install(claude.Release) })

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "claudetest")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	sandline = filepath.Join(dir, "sandline")
	build := exec.Command("go", "build", "-o", sandline, "sandline/cmd/sandline")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, output))
	}
	m.Run()
}

type machine struct {
	*testing.T
	*claudebox.Machine
	ctx context.Context
}

type files = map[string]string

// need skips a test for want of something, except in CI.
func need(t *testing.T, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func newMachine(t *testing.T, contents files) *machine {
	for _, program := range []string{"bwrap", "git", "curl"} {
		_, err := exec.LookPath(program)
		need(t, err)
	}
	_, err := install()
	need(t, err)
	box, err := claudebox.New(sandline)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(box.Remove)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	m := &machine{t, box, ctx}
	m.check(box.Write(contents))
	return m
}

func (m *machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// serve makes a model the machine's API.
func (m *machine) serve(calls ...claude.Call) *claude.Model {
	model := &claude.Model{Calls: calls}
	server := httptest.NewServer(model)
	m.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	m.Use(server.URL)
	return model
}

// play runs one turn under "sandline claude", and gives what sandline printed. In the flags, "--"
// divides sandline's from Claude Code's.
func (m *machine) play(session *claude.Session, flags ...string) string {
	m.Helper()
	return m.playIn(project, session, flags...)
}

func (m *machine) playIn(dir string, session *claude.Session, flags ...string) string {
	m.Helper()
	at := slices.Index(flags, "--")
	cmd := m.Command(m.ctx, slices.Concat([]string{"env", "-C", dir, "sandline", "claude"}, flags[:at+1], claude.Arguments(), flags[at+1:])...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	m.check(session.Run(cmd))
	if !session.Started {
		m.Fatalf("Claude Code did not finish its turn: %s", &stderr)
	}
	return stderr.String()
}

// outside runs a script as the user would in another terminal.
func (m *machine) outside(script string) string {
	m.Helper()
	output, err := m.Command(m.ctx, "bash", "-ec", script).CombinedOutput()
	if err != nil {
		m.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// expect checks that a text has each part, and lacks each that starts with "!".
func (m *machine) expect(what, text string, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			m.Errorf("%s: want %q in:\n%s", what, part, text)
		}
	}
}

// await waits for a condition, and otherwise fails with what the function last saw.
func (m *machine) await(what string, met func() (seen string, ok bool)) {
	m.Helper()
	for {
		seen, ok := met()
		if ok {
			return
		}
		select {
		case <-m.ctx.Done():
			m.Fatalf("still waiting for %s:\n%s", what, seen)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func call(tool string, pairs ...any) claude.Call {
	input := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		input[pair[0].(string)] = pair[1]
	}
	return claude.Call{Tool: tool, Input: input}
}

func write(file string) claude.Call { return call("Write", "file_path", file, "content", "planted\n") }
func read(file string) claude.Call  { return call("Read", "file_path", file) }

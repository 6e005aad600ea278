package server_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sandline/platform"
	"sandline/policy"
	"sandline/server"
)

func TestMain(m *testing.M) {
	platform.Init()
	os.Exit(m.Run())
}

// Paths in tests are relative to a scratch machine.
const (
	projectFile = "app/.claude/settings.json"
	localFile   = "app/.claude/settings.local.json"
	userFile    = "home/.claude/settings.json"

	retryCheck = "unsandboxed-retry"
	askRule    = `{"permissions": {"ask": ["Bash(dangerouslyDisableSandbox:true)"]}}`
	risky      = `{
  "sandbox": {"enabled": true, "failIfUnavailable": true},
  "env": {"NOTE": "日本語 🙂"}, "permissions": {"allow": ["Bash(curl *)"]}
}
`
	sound = `{
  "sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}
}
`
	fullCapabilities = `{
		"window": {"showDocument": {"support": true}},
		"workspace": {"applyEdit": true, "codeLens": {"refreshSupport": true},
			"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]}},
		"textDocument": {
			"publishDiagnostics": {"relatedInformation": true},
			"hover": {"contentFormat": ["markdown"]},
			"completion": {"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"]}},
			"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}}`
)

type files = map[string]string

type setup struct {
	files        files
	links        files
	folders      []string // "app" by default
	capabilities string   // fullCapabilities by default
	options      object
	disk         fs.FS
	locale       string
	env          []string
}

// An editor plays the client against a server on a scratch machine.
type editor struct {
	*connection
	root    string
	machine policy.Input
	served  chan error
	utf8    bool

	// These are guarded by the connection's lock.
	buffers     map[string]*buffer
	diagnostics map[string]published
	received    map[string][]json.RawMessage // by method, for all but diagnostics and output
	output      map[string][]byte            // by "id/stream"
	outputSize  int
	logged      []string
	choice      string // the answer to prompts; with none they stay open
}

type (
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	location struct {
		URI   string
		Range span
	}
	diagnostic struct {
		Range                 span
		Severity              int
		Code, Source, Message string
		CodeDescription       struct{ Href string }
		RelatedInformation    []struct{ Location location }
	}
	published struct {
		URI         string
		Version     int
		Diagnostics []diagnostic
		count       int
	}
)

// launch starts a server that has not been initialized.
func launch(t testing.TB, s setup) *editor {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	e := &editor{
		root: root, served: make(chan error, 1), buffers: map[string]*buffer{}, diagnostics: map[string]published{},
		received: map[string][]json.RawMessage{}, output: map[string][]byte{},
	}
	ours, theirs := net.Pipe()
	e.connection = connect(t, ours, e.handle)
	for _, dir := range []string{"app", "home", "managed", "tmp"} {
		e.must(os.Mkdir(e.path(dir), 0o755))
	}
	for name, text := range s.files {
		e.save(name, text)
	}
	for name, target := range s.links {
		e.must(os.MkdirAll(filepath.Dir(e.path(name)), 0o755))
		e.must(os.Symlink(e.path(target), e.path(name)))
	}
	e.machine = policy.Input{
		Dir: e.path("app"), Home: e.path("home"), ManagedDir: e.path("managed"), TempDir: e.path("tmp"), OS: "linux",
		Env: []string{"HOME=" + e.path("home"), "PATH=/usr/local/bin:/usr/bin:/bin", "SHELL=/bin/bash"}, Disk: cmp.Or(s.disk, platform.Disk()),
	}
	e.machine.Env = append(e.machine.Env, s.env...)
	log := func(message string) { e.update(func() { e.logged = append(e.logged, message) }) }
	go e.read()
	go func() {
		e.served <- server.Serve(context.Background(), theirs, server.Options{Settings: e.machine, Version: "1.2.3", Log: log})
		close(e.served)
	}()
	t.Cleanup(func() {
		e.vanish()
		for _, message := range e.takeLog() {
			t.Errorf("the server logged: %s", message)
		}
	})
	return e
}

func start(t testing.TB, s setup) *editor {
	e := launch(t, s)
	if s.folders == nil {
		s.folders = []string{"app"}
	}
	var result struct {
		Capabilities struct{ PositionEncoding string }
	}
	e.call("initialize", object{
		"processId": nil, "locale": s.locale, "rootUri": nil, "workspaceFolders": e.folders(s.folders...), "initializationOptions": s.options,
		"capabilities": json.RawMessage(cmp.Or(s.capabilities, fullCapabilities)),
	}, &result)
	e.utf8 = result.Capabilities.PositionEncoding == "utf-8"
	e.notify("initialized", object{})
	return e
}

// vanish drops the connection and waits for the server to end.
func (e *editor) vanish() {
	e.pipe.Close()
	if err := <-e.served; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		e.t.Errorf("Serve: %v", err)
	}
}

func (e *editor) handle(method string, params []byte) (reply func() any) {
	switch method {
	case "textDocument/publishDiagnostics":
		latest := decode[published](params)
		name := e.name(latest.URI)
		latest.count = e.diagnostics[name].count + 1
		e.diagnostics[name] = latest
		return nil
	case "sandline/output":
		e.collectOutput(params)
		return nil
	case "workspace/applyEdit":
		edit := decode[struct{ Edit workspaceEdit }](params).Edit
		reply = func() any { return object{"applied": e.applyEdit(edit) == nil} }
	case "sandline/ask":
	case showMessageRequest:
		if choice := e.choice; choice != "" {
			reply = func() any { return object{"title": choice} }
		}
	default:
		reply = func() any { return object{"success": true} }
	}
	e.received[method] = append(e.received[method], slices.Clone(params))
	return reply
}

// awaitMessage returns the first message of a method that holds text.
func (e *editor) awaitMessage(method, text string) (found []byte) {
	e.t.Helper()
	e.await(func() string { return fmt.Sprintf("%s with %q among %s", method, text, e.received[method]) }, func() bool {
		i := slices.IndexFunc(e.received[method], func(params json.RawMessage) bool { return strings.Contains(string(params), text) })
		if i >= 0 {
			found = e.received[method][i]
		}
		return i >= 0
	})
	return found
}

func (e *editor) takeLog() (logged []string) {
	e.update(func() { logged, e.logged = e.logged, nil })
	return logged
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) path(name string) string { return filepath.Join(e.root, name) }

func (e *editor) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: e.path(name)}).String()
}

func (e *editor) name(uri string) string {
	path, _ := url.PathUnescape(strings.TrimPrefix(uri, "file://"))
	return strings.TrimPrefix(path, e.root+"/")
}

func (e *editor) folders(names ...string) []object {
	folders := []object{}
	for _, name := range names {
		folders = append(folders, object{"uri": e.uri(name), "name": name})
	}
	return folders
}

// save writes a file from outside the editor, by a rename as most programs do.
func (e *editor) save(name, text string) {
	e.t.Helper()
	e.must(os.MkdirAll(filepath.Dir(e.path(name)), 0o755))
	e.must(os.WriteFile(e.path(name)+"~", []byte(text), 0o644))
	e.must(os.Rename(e.path(name)+"~", e.path(name)))
}

func (e *editor) onDisk(name string) string {
	text, _ := os.ReadFile(e.path(name))
	return string(text)
}

// current returns the diagnostics of a file, unless they are for an older version.
func (e *editor) current(name string) ([]diagnostic, bool) {
	latest, version := e.diagnostics[name], 0
	if open := e.buffers[name]; open != nil {
		version = open.version
	}
	return latest.Diagnostics, latest.count > 0 && latest.Version == version
}

func (e *editor) awaitDiagnostic(name, check string) diagnostic {
	e.t.Helper()
	return *e.awaitCheck(name, check, true)
}

func (e *editor) awaitCleared(name, check string) {
	e.t.Helper()
	e.awaitCheck(name, check, false)
}

func (e *editor) awaitCheck(name, check string, present bool) (found *diagnostic) {
	e.t.Helper()
	e.await(func() string { return fmt.Sprintf("%s in %s to be %v; have %+v", check, name, present, e.diagnostics) }, func() bool {
		list, fresh := e.current(name)
		i := slices.IndexFunc(list, func(d diagnostic) bool { return d.Code == check })
		if i >= 0 {
			found = &list[i]
		}
		return fresh && (i >= 0) == present
	})
	return found
}

// collectOutput keeps only the start of a flood.
func (e *editor) collectOutput(params []byte) {
	piece := decode[struct {
		ID     any
		Stream string
		Data   []byte
	}](params)
	e.outputSize += len(piece.Data)
	if key := fmt.Sprint(piece.ID, "/", piece.Stream); len(e.output[key]) < 64<<10 {
		e.output[key] = append(e.output[key], piece.Data...)
	}
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sandline/cmd/internal/dev/lspclient"
)

// An editor has a workload's settings open in a language server.
type editor struct {
	*lspclient.Client
	*workload
	pid, version int
	path         string
}

// A call is one use of a method.
type call struct {
	// methods are the one that is called, and those that the server sends in answer.
	methods []string
	// prepare asks for whatever the call needs, and gives the part that is timed.
	prepare func(*editor) (timed func() error, err error)
}

func calls() []call {
	// onRule is inside the first allow rule.
	onRule := func(e *editor) object { return e.at("npm run task0") }
	return []call{
		{[]string{"textDocument/didChange"}, ready((*editor).edit)},
		request("textDocument/hover", onRule),
		request("textDocument/completion", onRule),
		request("textDocument/definition", onRule),
		request("textDocument/codeLens", onRule),
		request("textDocument/codeAction", onRule),
		{[]string{"codeAction/resolve"}, withAction(func(e *editor, action object) error { return e.Call("codeAction/resolve", action, new(any)) })},
		{[]string{"sandline.applyAction"}, withAction(func(e *editor, action object) error { return e.execute("sandline.applyAction", action["data"]) })},
		request("sandline/project", func(e *editor) object { return object{"path": e.path} }),
		request("sandline/access", (*editor).explorerPaths),
		request("sandline/boundary", func(*editor) object { return object{} }),
		request("sandline/checkpointFile", func(*editor) object { return object{"checkpoint": "2", "path": editedFile} }),
		command("sandline.explain", object{"command": "make && git-lfs"}),
		command("sandline.report", object{}),
		command("sandline.history", object{}),
		command("sandline.denyPath", object{"path": "package0"}),
		command("sandline.denyHost", object{"host": "example.net"}),
		command("sandline.allow", object{"action": "connect", "target": "example.net"}),
		command("sandline.deny", object{"action": "read", "target": "data29/"}),
		command("sandline.unblock", object{"action": "connect", "target": "example.net"}),
		command("sandline.init", object{}),
		command("sandline.harden", object{}),
		command("sandline.tidy", object{"merge": true}),
		command("sandline.afterDenial", object{"path": "package0"}),
		{[]string{"sandline.fixRow"}, (*editor).removeHost},
		command("sandline.run", object{"command": "true"}),
		{[]string{"sandline/run", "sandline/input", "sandline/output", "sandline/ack"}, ready((*editor).echo)},
		{[]string{"sandline/run", "sandline/event", "sandline/note"}, ready((*editor).meetBlocks)},
		command("sandline.clearBlocks", object{}),
		{[]string{"workspace/didChangeWatchedFiles", "sandline/status", "sandline/changed"}, ready((*editor).changeOnDisk)},
		{[]string{"sandline.takeBack", "sandline/review"}, (*editor).takeBack},
	}
}

// methods times each method of the language server on a small workload and on one ten times as large.
func (b bench) methods() error {
	workloads, err := b.bothWorkloads("methods")
	if err != nil {
		return err
	}
	err = growth("`serve`, to its first diagnostics", workloads, func(w *workload) (cost, error) {
		began := time.Now()
		e, err := w.openEditor()
		if err != nil {
			return cost{}, err
		}
		defer e.Close()
		return cost{time.Since(began), cpuTime(e.pid)}, nil
	})
	if err != nil {
		return err
	}
	var editors [2]*editor
	for i, w := range workloads {
		if editors[i], err = w.openEditor(); err != nil {
			return err
		}
		defer editors[i].Close()
	}
	for _, c := range calls() {
		err = errors.Join(err, growth("`"+strings.Join(c.methods, "`, `")+"`", editors, c.run))
	}
	return err
}

func (c call) run(e *editor) (cost, error) {
	timed, err := c.prepare(e)
	if err != nil {
		return cost{}, err
	}
	if err := e.awaitIdle(); err != nil {
		return cost{}, err
	}
	began, used := time.Now(), cpuTime(e.pid)
	err = timed()
	return cost{time.Since(began), cpuTime(e.pid) - used}, err
}

// awaitIdle keeps what an earlier call left the server to do out of the next one's time.
func (e *editor) awaitIdle() error {
	for {
		before := cpuTime(e.pid)
		// Any call reads what has been sent meanwhile. A server that waits on a full pipe only looks idle.
		err := e.Call("sandline/project", object{"path": e.path}, new(any))
		if time.Sleep(25 * time.Millisecond); err != nil || cpuTime(e.pid)-before < 3*time.Millisecond {
			return err
		}
	}
}

func (w *workload) openEditor() (*editor, error) {
	actions := object{
		"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{"quickfix"}}},
		"dataSupport":              true, "resolveSupport": object{"properties": []string{"edit"}},
	}
	capabilities := object{"textDocument": object{"codeAction": actions}, "workspace": object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true}}}
	server := w.command("serve")
	client, err := lspclient.StartWith(server, capabilities, object{"trusted": true, "status": true, "reviews": true})
	if err != nil {
		return nil, err
	}
	e := &editor{Client: client, workload: w, pid: server.Process.Pid, version: 1, path: w.Path(w.project + "/.claude/settings.json")}
	e.OnRequest = claimEdits
	if err = e.Open(e.path, e.text()); err == nil {
		_, err = e.Diagnostics(e.path, 0)
	}
	if err != nil {
		e.Close()
	}
	return e, err
}

// claimEdits says that each edit was applied, and applies none, so that every round does the same work.
func claimEdits(method string, _ json.RawMessage) any {
	if method == "workspace/applyEdit" {
		return object{"applied": true}
	}
	return nil
}

func ready(timed func(*editor) error) func(*editor) (func() error, error) {
	return func(e *editor) (func() error, error) { return func() error { return timed(e) }, nil }
}

func request(method string, params func(*editor) object) call {
	return call{[]string{method}, func(e *editor) (func() error, error) {
		params := params(e)
		return func() error { return e.Call(method, params, new(json.RawMessage)) }, nil
	}}
}

func command(name string, argument object) call {
	return call{[]string{name}, ready(func(e *editor) error { return e.execute(name, argument) })}
}

func (e *editor) execute(name string, arguments ...any) error {
	return e.Call("workspace/executeCommand", object{"command": name, "arguments": arguments}, new(json.RawMessage))
}

// text is the open document. Each edit has put a blank line before it.
func (e *editor) text() string {
	return strings.Repeat("\n", e.version-1) + e.settings[e.project+"/.claude/settings.json"]
}

// at gives the parameters of any request about the place where some words begin.
func (e *editor) at(words string) object {
	before, _, _ := strings.Cut(e.text(), words)
	position := lspclient.Position{Line: strings.Count(before, "\n"), Character: len(before) - strings.LastIndex(before, "\n") - 1}
	return object{
		"textDocument": object{"uri": lspclient.URI(e.path)}, "position": position,
		"range": lspclient.Range{Start: position, End: position}, "context": object{"diagnostics": []object{}},
	}
}

// explorerPaths are every source file, and ten files of a hidden folder.
func (e *editor) explorerPaths() object {
	return object{"paths": slices.AppendSeq(numbered("data0/part%d.csv", 10), maps.Keys(sourceTree(filesPerScale*e.scale)))}
}

func (e *editor) edit() error {
	e.version++
	if err := e.Change(e.path, e.version, lspclient.Range{}, "\n"); err != nil {
		return err
	}
	_, err := e.Diagnostics(e.path, e.version)
	return err
}

func withAction(use func(e *editor, action object) error) func(*editor) (func() error, error) {
	return func(e *editor) (func() error, error) {
		var actions []object
		err := e.Call("textDocument/codeAction", e.at("npm run task0"), &actions)
		i := slices.IndexFunc(actions, func(action object) bool { return action["data"] != nil })
		if err != nil || i < 0 {
			return nil, errors.Join(err, errors.New("no action was offered"))
		}
		return func() error { return use(e, actions[i]) }, nil
	}
}

// An offer is a command that the server hands out.
type offer struct {
	Command   string
	Arguments []any
}

func (e *editor) accept(o offer) func() error {
	return func() error { return e.execute(o.Command, o.Arguments...) }
}

func (e *editor) removeHost() (func() error, error) {
	var boundary struct {
		Sections []struct {
			Kind string
			Rows []struct{ Actions map[string]offer }
		}
	}
	err := e.Call("sandline/boundary", object{}, &boundary)
	for _, section := range boundary.Sections {
		for _, row := range section.Rows {
			if remove, found := row.Actions["remove"]; found && section.Kind == "hosts" {
				return e.accept(remove), nil
			}
		}
	}
	return nil, errors.Join(err, errors.New("no host can be removed"))
}

// echo passes a megabyte for each step of the scale through cat, a piece at a time.
func (e *editor) echo() (err error) {
	const piece = 50_000
	pieces, received := 20*e.scale, 0
	e.OnNotification = func(method string, params json.RawMessage) {
		var output struct{ Data []byte }
		if method != "sandline/output" || json.Unmarshal(params, &output) != nil {
			return
		}
		err = errors.Join(err, e.Notify("sandline/ack", object{"id": "echo", "bytes": len(output.Data)}))
		// The first output is echo's one byte, which says that the run has started.
		if received += len(output.Data); received%piece == 1 && received < pieces*piece {
			err = errors.Join(err, e.Notify("sandline/input", object{"id": "echo", "data": make([]byte, piece), "eof": received > (pieces-1)*piece}))
		}
	}
	defer func() { e.OnNotification = nil }()
	callErr := e.Call("sandline/run", object{"id": "echo", "command": "echo; cat", "window": 256 << 10}, new(any))
	if received != pieces*piece+1 {
		err = errors.Join(err, fmt.Errorf("%d bytes came back", received))
	}
	return errors.Join(err, callErr)
}

// meetBlocks tries to make ten files that the settings protect, for each step of the scale.
func (e *editor) meetBlocks() error {
	script := fmt.Sprintf("for i in $(seq %d); do touch deploy0/$i; done", 10*e.scale)
	return e.Call("sandline/run", object{"id": "blocks", "command": script}, new(any))
}

func (e *editor) changeOnDisk() error {
	changes := []object{{"uri": lspclient.URI(e.Path(e.project + "/.claude/settings.local.json")), "type": 2}}
	err := errors.Join(e.widen(fmt.Sprint("tool", time.Now().UnixNano())), e.Notify("workspace/didChangeWatchedFiles", object{"changes": changes}))
	for changed := new(struct{ Settings bool }); err == nil && !changed.Settings; {
		err = e.Await("sandline/changed", changed)
	}
	return err
}

// takeBack picks "Undo" in the notice of a change on disk.
func (e *editor) takeBack() (func() error, error) {
	e.OnRequest = func(string, json.RawMessage) any { return object{"title": "Undo"} }
	defer func() { e.OnRequest = claimEdits }()
	var undo offer
	err := e.changeOnDisk()
	if err == nil {
		err = e.Await("sandline/review", &undo)
	}
	return e.accept(undo), err
}

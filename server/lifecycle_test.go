package server_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"sandline/platform"
	"sandline/server"
)

func TestLifecycle(t *testing.T) {
	t.Parallel()
	e := launch(t, setup{files: files{projectFile: risky}})
	hover := e.at(projectFile, "sandbox")
	e.fails(e.send("textDocument/hover", hover), jsonrpc2.ServerNotInitialized)
	e.notify("textDocument/didClose", e.document(projectFile))
	e.fails(e.send("initialize", object{"initializationOptions": object{"trusted": "yes"}}), jsonrpc2.InvalidParams)

	var result struct {
		ServerInfo   struct{ Name, Version string }
		Capabilities struct {
			PositionEncoding       string
			ExecuteCommandProvider struct{ Commands []string }
		}
	}
	e.call("initialize", object{"rootUri": e.uri("app"), "capabilities": object{}, "initializationOptions": []int{}}, &result)
	if result.ServerInfo.Name != "sandline" || result.ServerInfo.Version != "1.2.3" || result.Capabilities.PositionEncoding != "utf-16" ||
		!slices.Contains(result.Capabilities.ExecuteCommandProvider.Commands, "sandline.run") {
		t.Errorf("initialize gave %+v", result)
	}
	e.fails(e.send("initialize", object{}), jsonrpc2.InvalidRequest)
	e.notify("initialized", nil)
	e.awaitDiagnostic(projectFile, retryCheck)

	e.call("shutdown", nil, nil)
	e.fails(e.send("textDocument/hover", hover), jsonrpc2.InvalidRequest)
	e.notify("exit", nil)
	e.must(<-e.served)
}

func TestExitWithoutShutdown(t *testing.T) {
	t.Parallel()
	e := start(t, setup{})
	e.notify("exit", nil)
	if err := <-e.served; !errors.Is(err, server.AbruptExitError{}) {
		t.Errorf("Serve returned %v", err)
	}
}

func TestBadMessagesLeaveTheServerWorking(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	e.notify("$/unheardOf", object{})
	e.notify("$/cancelRequest", object{"id": 999})
	e.notify("textDocument/didChange", e.document("app/never-opened.json"))
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:1", "text": "{"}})
	e.fails(e.send("textDocument/rename", object{}), jsonrpc2.MethodNotFound)
	e.fails(e.send("textDocument/hover", object{"position": "here"}), jsonrpc2.InvalidParams)
	for _, method := range []string{"hover", "completion", "definition", "codeLens", "codeAction"} {
		e.call("textDocument/"+method, nil, nil)
	}
	_, err := e.pipe.Write([]byte("Content-Length: 5\r\n\r\n{oops"))
	e.must(err)
	e.fails(0, jsonrpc2.ParseError)

	e.notify("textDocument/didOpen", object{"textDocument": 7})
	e.open(projectFile)
	e.awaitDiagnostic(projectFile, retryCheck)
	if logged := e.takeLog(); len(logged) != 1 || !strings.Contains(logged[0], "textDocument/didOpen") {
		t.Errorf("logged %q, want one line on the bad didOpen", logged)
	}
}

func TestABrokenHeaderEndsTheServerWithTheReason(t *testing.T) {
	t.Parallel()
	e := start(t, setup{})
	_, err := e.pipe.Write([]byte("Content-Length: 99999999999\r\n\r\n"))
	e.must(err)
	reply := e.fails(0, jsonrpc2.ParseError)
	if err := <-e.served; err == nil || !strings.Contains(err.Error(), reply) || !strings.Contains(reply, "64 MiB") {
		t.Errorf("replied %q and returned %v", reply, err)
	}
}

type faultyDisk struct{ broken atomic.Bool }

func (d *faultyDisk) Open(name string) (fs.File, error) {
	if d.broken.Load() {
		panic("a bug")
	}
	return platform.Disk().Open(name)
}

func TestPanicsAreContained(t *testing.T) {
	t.Parallel()
	var disk faultyDisk
	disk.broken.Store(true)
	e := start(t, setup{files: files{projectFile: risky}, disk: &disk})
	e.awaitMessage("window/showMessage", "could not be checked")
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri("app/main.go")}})
	e.fails(e.send("textDocument/hover", e.at(projectFile, "sandbox")), jsonrpc2.InternalError)

	disk.broken.Store(false)
	e.open(projectFile)
	e.awaitDiagnostic(projectFile, retryCheck)
	e.vanish() // the search for projects may log its own panic later than the checks do
	if logged := e.takeLog(); !strings.Contains(logged[0], "panic: a bug") {
		t.Errorf("logged %q", logged)
	}
}

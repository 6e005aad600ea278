package server_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestInputRightBehindTheRequestArrives(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	request := e.send("sandline/run", object{"id": "a", "command": "cat"})
	var want strings.Builder
	for i := range 200 {
		line := fmt.Appendf(nil, "line %d \xff\n", i)
		want.Write(line)
		e.notify("sandline/input", object{"id": "a", "data": line, "eof": i == 199})
	}
	e.exit(request)
	if got := e.takeOutput("a/stdout"); got != want.String() {
		t.Errorf("got %q", got)
	}
	e.call("sandline/input", object{"id": "a", "data": []byte("too late")}, nil)
}

func TestInputAsARequestGoesAtTheCommandsPace(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	request := e.send("sandline/run", object{"id": 1, "command": `trap 'exec wc -c' USR1; echo ready; while :; do sleep 0.02; done`})
	e.awaitOutput("1/stdout", "ready")
	input := e.send("sandline/input", object{"id": 1, "data": make([]byte, 4<<20), "eof": true})
	e.call("textDocument/codeLens", e.document(projectFile), nil)
	e.await("the input to be still unanswered", func() bool { return e.answers[input] == nil })
	e.notify("sandline/signal", object{"id": 1, "signal": "USR1"})
	e.must(e.answer(input, nil))
	e.exit(request)
	e.awaitOutput("1/stdout", "4194304")
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	request := e.send("sandline/run", object{"id": 1, "pty": object{"cols": 91, "rows": 17}})
	keys := func(text string) { e.notify("sandline/input", object{"id": 1, "data": []byte(text)}) }
	keys("echo $(stty size) $TERM\r")
	e.awaitOutput("1/stdout", "17 91 xterm-256color")

	e.notify("sandline/resize", object{"id": 1, "cols": 120, "rows": 40})
	keys(`sh -c 'until [ "$(stty size)" = "40 120" ]; do sleep 0.02; done; echo re""sized; exec sleep 600'` + "\r")
	e.awaitOutput("1/stdout", "resized")
	keys("\x03")
	e.awaitOutput("1/stdout", "^C")
	keys("exit $(($? - 100))\r")
	if result := e.exit(request); result.ExitCode != 30 {
		t.Errorf("got %v, want the status of an interrupted job less 100", result)
	}
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// This test is not parallel, since it measures the heap.
func TestEndlessOutputNeitherPilesUpNorStarvesDiagnostics(t *testing.T) {
	e := startSandboxing(t, setup{files: files{projectFile: risky}})
	e.open(projectFile)
	before := liveHeap()
	request := e.send("sandline/run", object{"id": 1, "command": "yes"})
	for i := range 5 {
		e.await("more output", func() bool { return e.outputSize > (i+1)<<23 })
		e.replace(projectFile, "curl", "curl")
		e.awaitDiagnostic(projectFile, retryCheck)
	}
	if grown := liveHeap() - before; grown > 16<<20 { // of 40 MiB that went through
		t.Errorf("the heap grew by %d bytes", grown)
	}

	// The cancellation must work even though the server cannot write.
	e.reading.Lock()
	e.send("sandline/run", object{"id": 2, "command": `yes "$PWD"`})
	e.notify("$/cancelRequest", object{"id": request + 1})
	e.notify("$/cancelRequest", object{"id": request})
	eventually(t, func() error {
		if left := e.processes(); len(left) > 0 {
			return errors.New("still running: " + left[0])
		}
		return nil
	})
	e.reading.Unlock()
	e.fails(request, requestCancelled)
}

func TestTheWindowHoldsOutputBack(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	request := e.send("sandline/run", object{"id": 1, "command": "head -c 2500 /dev/zero", "window": 1000})
	for _, want := range []int{1000, 2000, 2500} {
		e.await("a full window", func() bool { return e.outputSize >= want })
		e.call("textDocument/codeLens", e.document(projectFile), nil)
		e.await("no more than that", func() bool { return e.outputSize == want })
		e.notify("sandline/ack", object{"id": 1, "bytes": 1000})
	}
	e.exit(request)
}

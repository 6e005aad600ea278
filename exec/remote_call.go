package exec

import (
	"context"
	"fmt"
	"io"
	"os"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/hostcall"
	"sandline/policy/message"
)

// answerCall does a job for a program in the sandbox.
func (l *launch) answerCall(ctx context.Context, args []string, streams hostcall.Streams) int {
	switch args[0] {
	case "checkpoint":
		return l.checkpointLine(ctx, args[1:])
	}
	return ExitNoSandbox
}

// offerCalls tells the programs in the sandbox how to make those calls.
func (l *launch) offerCalls(env *environ.List, self string) {
	if l.undo.store != nil && l.program.isShell() {
		env.Set("SANDLINE_UNDO", self)
	}
}

// Called does this process's work if git or a shell in a sandbox started it to call the host.
func Called(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int, called bool) {
	if len(args) < 2 || args[0] != "call" {
		return 0, false
	}
	address := proxyOf(os.Environ())
	if address == nil {
		return 0, false
	}
	status, err := hostcall.Call(context.Background(), address, args[1:], hostcall.Streams{In: stdin, Out: stdout, Err: stderr})
	if err != nil {
		fmt.Fprintln(stderr, "sandline:", message.Escape(err.Error()))
		return ExitNoSandbox, true
	}
	return status, true
}

package remote

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"sandline/exec/internal/hostcall"
	"sandline/policy/message"
)

// An exitStatus is a failure that needs no more words.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// errNotOurs tells the client that no credential of the user's applies. It then runs the usual
// program inside the sandbox, as a test with keys of its own expects.
const errNotOurs = exitStatus(126)

// Answer is a [hostcall.Handler] for what [Called] sends.
func (l *Lender) Answer(ctx context.Context, args []string, streams hostcall.Streams) int {
	var err error = errNotOurs
	switch args[0] {
	case "check-ssh":
		err = l.checkSSH(ctx, args[1:], streams)
	case "run-ssh":
		err = l.runSSH(ctx, args[1:], streams)
	case "signer":
		err = l.runSigner(ctx, args[1:], streams)
	case "signing-key":
		err = l.printSigningKey(ctx, streams)
	}
	return statusOf(err, func(err error) { fmt.Fprintln(streams.Err, "sandline:", l.Words(message.Of(err))) })
}

// statusOf gives a program's own status, and reports any other failure.
func statusOf(err error, report func(error)) int {
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() > 0 {
		return exit.ExitCode()
	} else if status, plain := errors.AsType[exitStatus](err); plain {
		return int(status)
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		report(err)
		return 1
	}
	return 0
}

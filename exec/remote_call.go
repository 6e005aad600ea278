package exec

import (
	"context"
	"io"
	"os"
	"slices"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/hostcall"
	"sandline/exec/internal/remote"
)

// answerCall does a job for a program in the sandbox.
func (l *launch) answerCall(ctx context.Context, args []string, streams hostcall.Streams) int {
	if args[0] == "checkpoint" {
		return l.checkpointLine(ctx, args[1:])
	}
	return l.remotes().Answer(ctx, args, streams)
}

// offerCalls tells the programs in the sandbox how to make those calls.
func (l *launch) offerCalls(env *environ.List, self string) {
	if l.undo.store != nil && l.program.isShell() {
		env.Set("SANDLINE_UNDO", self)
	}
	remote.UseForSSH(env, self)
	uses := l.boundary.Settings().GitUses()
	if slices.ContainsFunc(uses.HTTPS, remote.IsOnLoopback) { // git must go by the proxy, which still finds servers inside
		env.Set("no_proxy", "")
		env.Set("NO_PROXY", "")
	}
	for _, key := range uses.LFSLogins {
		remote.Configure(env, key, "none")
	}
	if uses.Signing {
		remote.UseForSigning(env, self, uses.KeyCommand)
	}
}

// Called does this process's work if git or a shell in a sandbox started it to call the host.
func Called(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int, called bool) {
	address := proxyOf(os.Environ())
	if address == nil {
		return 0, false
	}
	return remote.Called(args, hostcall.Streams{In: stdin, Out: stdout, Err: stderr}, func(args []string, streams hostcall.Streams) (int, error) {
		return hostcall.Call(context.Background(), address, args, streams)
	})
}

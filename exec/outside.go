package exec

import (
	"context"
	"io"
	osexec "os/exec"

	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
)

// runOutside runs a program that a person has let out, with all of the user's rights. Only the
// targets of "never" entries stay closed to it.
func (r *running) runOutside(ctx context.Context, box *boundary.Sandbox) (Result, error) {
	p := box.Plan()
	closed := plan.Plan{Writable: p.Writable, Linux: plan.Linux{Bwrap: p.Linux.Bwrap}}
	for _, n := range box.Nevers() {
		switch target := (plan.Path{Path: n.Path, Glob: n.Glob}); {
		case n.Path == "":
		case n.Verb == "read":
			closed.DenyRead = append(closed.DenyRead, target)
		default:
			closed.DenyWrite = append(closed.DenyWrite, target)
		}
	}
	argv, err := platform.Unconfined(r.program.Argv, closed)
	if err != nil {
		return Result{}, &StartError{err}
	}
	// What it prints still goes to the model.
	l := &launch{running: r, boundary: box}
	secrets := l.newSecrets(&r.sessionSecrets, l.givenEnvironment())
	defer secrets.close()
	defer secrets.flush()
	watched := secrets.watch(r.program)
	cmd := osexec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.workDir(), r.program.Role.Env, watched.Stdout, watched.Stderr
	cmd.WaitDelay = strayTimeout // what it leaves running may keep its output open
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return Result{}, &StartError{err}
	}
	go func() {
		defer stdin.Close()
		r.input.feed(struct{ io.Writer }{stdin}, ctx.Done())
	}()
	exit, err := platform.RunGroup(cmd, r.program.Signals)
	if err != nil {
		return Result{}, &StartError{err}
	}
	return Result{exit.Code, exit.Signal}, ctx.Err()
}

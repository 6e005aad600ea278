//go:build linux

package pidone

import (
	"errors"
	"fmt"
	"os"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/internal/seccomp"
)

// start runs the command, and tells the host that it has.
func (s *supervisor) start(order link.Message) error {
	command, err := order.Start()
	if err != nil {
		return err
	}
	streams, err := openStreams(command)
	if err != nil {
		return err
	}
	confined := make(chan error)
	var execErr error
	go func() {
		err := s.confine(command, streams)
		if err == nil {
			s.command, execErr = execute(command, streams)
		}
		confined <- err
	}()
	if err := <-confined; err != nil {
		return err
	}
	if err := s.host.Send(link.Message{Kind: link.KindStarted, FDs: streams.master}); err != nil {
		return err
	}
	if execErr != nil {
		s.finish(link.Numbered(link.KindExited, explain(execErr, command.Argv[0], streams.fds[2])<<8))
	}
	streams.close()
	go s.reap(s.command)
	return nil
}

// confine gives the calling goroutine a thread with the command's limits.
func (s *supervisor) confine(command link.Start, streams streams) error {
	if err := s.mounts.enter(0); err != nil {
		return err
	}
	if command.Dir != "" {
		if err := os.Chdir(command.Dir); err != nil {
			return fmt.Errorf("the working folder is not there inside the sandbox: %w", err)
		}
	}
	filter := seccomp.Options{UnixSockets: s.setup.AllUnixSockets, UserNamespaces: s.setup.UserNamespaces}
	if !s.setup.Guard {
		_, err := seccomp.Install(filter)
		return err
	}
	granted := slices.Concat(s.keeper.Unguarded(), layout.PrivateDirs())
	limits := guard.Limits{Writable: granted, Outputs: streams.fds[1:], AllSockets: s.setup.AllUnixSockets}
	if len(s.setup.Frozen) > 0 {
		limits.Readable = append(guard.ReadableBeside(s.keeper.Layout(), s.setup.Frozen), layout.PrivateDirs()...)
	}
	if err := guard.Restrict(limits); err != nil {
		return err
	}
	// The guard judges each connect, but a datagram can be sent to a path without one.
	filter.UnixStreams, filter.UnixSockets, filter.Traps = true, filter.UnixSockets || guard.ConfinesSockets(), guard.Traps()
	if command.Divert != "" {
		filter.Traps = append(filter.Traps, guard.DivertTraps()...)
	}
	listener, err := seccomp.Install(filter)
	if err == nil {
		go s.guard(guard.Options{Listener: listener, Granted: granted, Divert: command.Divert, Sockets: s.sockets(command)})
	}
	return err
}

// execute starts the command as execvp would find it, in a process group of its own.
// Only a terminal needs a session of its own. The kernel shares the processor out by
// session first, and from another one the guard could not get ahead of the command.
func execute(command link.Start, streams streams) (pid int, err error) {
	program, err := lookPath(command.Argv[0], command.Env)
	if err != nil {
		return 0, err
	}
	if command.Divert != "" {
		// The forking thread waits for the guard and cannot be paused, so a collection would stop both for good.
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
	}
	attributes := &syscall.ProcAttr{
		Env:   command.Env,
		Files: []uintptr{uintptr(streams.fds[0]), uintptr(streams.fds[1]), uintptr(streams.fds[2])},
		Sys:   &syscall.SysProcAttr{Setpgid: !command.Terminal, Setsid: command.Terminal, Setctty: command.Terminal, Ctty: streams.terminal},
	}
	pid, err = syscall.ForkExec(program, command.Argv, attributes)
	if errors.Is(err, unix.ENOEXEC) {
		return syscall.ForkExec("/bin/sh", append([]string{"sh", program}, command.Argv[1:]...), attributes)
	}
	return pid, err
}

func lookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	folders := "/usr/local/bin:/usr/bin:/bin"
	for _, variable := range env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			folders = value
		}
	}
	for folder := range strings.SplitSeq(folders, ":") {
		program := path.Join(folder, name)
		if info, err := os.Stat(program); err == nil && !info.IsDir() && unix.Access(program, unix.X_OK) == nil {
			return program, nil
		}
	}
	return "", unix.ENOENT
}

// explain tells why a program did not start, and returns the code a shell would.
func explain(err error, program string, stderr int) int {
	code, reason := 126, err.Error()
	if errors.Is(err, unix.ENOENT) {
		code, reason = 127, "command not found"
	}
	_, _ = unix.Write(stderr, fmt.Appendf(nil, "sandline: %q: %s\n", program, reason)) // the code says it too
	return code
}

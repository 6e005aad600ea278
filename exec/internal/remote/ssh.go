package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/hostcall"
	"sandline/exec/internal/proxy"
	"sandline/policy/message"
)

// sshFailed is the status with which ssh itself fails.
const sshFailed = 255

// An sshCall is what git asks of ssh: [-o SendEnv=GIT_PROTOCOL] [-4|-6] [-p PORT] DESTINATION "SERVICE 'PATH'".
type sshCall struct {
	destination, port, command string
	version2                   bool
}

func parseSSHCall(args []string) (call sshCall, ok bool) {
	for len(args) > 2 {
		switch {
		case args[0] == "-4" || args[0] == "-6":
			args = args[1:]
		case args[0] == "-p":
			call.port, args = args[1], args[2:]
		case args[0] == "-o" && args[1] == "SendEnv=GIT_PROTOCOL":
			call.version2, args = true, args[2:]
		default:
			return call, false
		}
	}
	if len(args) != 2 {
		return call, false
	}
	call.destination, call.command = args[0], args[1]
	return call, true
}

func (c sshCall) isFor(r repository) bool {
	service, quoted, _ := strings.Cut(c.command, " ")
	return slices.Contains([]string{"git-upload-pack", "git-receive-pack", "git-upload-archive"}, service) &&
		r.destination != "" && c.destination == r.destination && c.port == r.port &&
		quoted == "'"+strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(r.path)+"'"
}

// findSSH gives the remote that git's arguments name. They must be just what git would send for it.
func (l *Lender) findSSH(ctx context.Context, args []string) (config, sshCall, repository, error) {
	call, ok := parseSSHCall(args)
	c, err := l.readConfig(ctx)
	if err != nil {
		return nil, call, repository{}, err
	}
	r, found := find(c.repositories(), call.isFor)
	switch {
	case strings.HasPrefix(call.command, "git-lfs-"):
		err = message.New("remote.lfs-over-ssh").Err()
	case !ok || !found:
		_, name, _ := strings.Cut(call.command, " ")
		err = message.New("remote.not-own", message.Text("repository", call.destination+":"+strings.Trim(name, "'"))).Err()
	}
	return c, call, r, err
}

// checkSSH tells the client whether ssh would run outside, and if not, why.
func (l *Lender) checkSSH(ctx context.Context, args []string, streams hostcall.Streams) error {
	_, _, _, err := l.findSSH(ctx, args)
	if err != nil {
		fmt.Fprintln(streams.Out, "sandline:", l.Words(message.Of(err)))
		return errNotOurs
	}
	return nil
}

func (l *Lender) runSSH(ctx context.Context, args []string, streams hostcall.Streams) error {
	c, call, r, err := l.findSSH(ctx, args)
	if err != nil {
		return err
	}
	ssh := cmp.Or(l.Host.Env.Get("GIT_SSH_COMMAND"), c.get("core.sshcommand"), "ssh")
	options := []string{"-T", "-a", "-x", "-o", "ClearAllForwardings=yes", "-o", "ControlMaster=no", "-o", "SendEnv=GIT_PROTOCOL"}
	if r.port != "" {
		options = append(options, "-p", r.port)
	}
	target, err := l.resolveSSH(ctx, ssh, options, r)
	if err != nil {
		return err
	}
	if r.target = target; l.Connect(ctx, target) != nil {
		return exitStatus(sshFailed) // the block has been explained
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd, err := l.Host.Shell(ctx, ssh, append(options, r.destination, call.command)...)
	if err != nil {
		return err
	}
	isPush, env := strings.HasPrefix(call.command, "git-receive-pack "), (*environ.List)(&cmd.Env)
	if env.Unset("GIT_PROTOCOL"); call.version2 && !isPush {
		env.Set("GIT_PROTOCOL", "version=2")
	}
	cmd.Stdout, cmd.Stderr = streams.Out, streams.Err
	toServer, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	l.Used(usedSSH, target)
	refused := make(chan string, 1)
	go func() {
		defer toServer.Close()
		if !isPush {
			_, _ = io.Copy(toServer, streams.In) // a failure shows in ssh's status
		} else if rejection, isRefused := l.relayPush(ctx, r, streams.In, toServer); isRefused {
			refused <- rejection
			stop()
		}
	}()
	err = cmd.Wait()
	select {
	case rejection := <-refused:
		_, err = io.WriteString(streams.Out, rejection)
		_, _ = io.Copy(io.Discard, streams.In) // git reads the answer only once it has sent its pack
	default:
		if cmd.ProcessState.ExitCode() == sshFailed {
			l.Note(message.New("remote.ssh-failed", message.Text("repository", r.shown)))
		}
	}
	return err
}

// relayPush passes a push on if it is approved. Otherwise it gives the answer for the client.
func (l *Lender) relayPush(ctx context.Context, r repository, in io.Reader, toServer io.Writer) (rejection string, isRefused bool) {
	p, err := readPush(in, r)
	switch {
	case errors.Is(err, io.EOF) && p.Updates == nil:
		return "", false
	case err != nil:
		return packet("ERR " + l.Words(message.Of(errBadPush()))), true
	case len(p.Updates) == 0:
		_, _ = io.WriteString(toServer, flushPacket)
		return "", false
	}
	if err := l.approve(ctx, p); err != nil {
		return p.rejection(l.Words(message.Of(err))), true
	}
	_, _ = io.Copy(toServer, io.MultiReader(bytes.NewReader(p.head), in))
	return "", false
}

// resolveSSH asks ssh where it would connect, since the name in a URL may be an alias.
func (l *Lender) resolveSSH(ctx context.Context, ssh string, options []string, r repository) (proxy.Target, error) {
	cmd, err := l.Host.Shell(ctx, ssh, slices.Concat(options, []string{"-G", r.destination})...)
	if err != nil {
		return proxy.Target{}, err
	}
	output, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return proxy.Target{}, err
	}
	found := map[string]string{"hostname": r.destination[strings.LastIndexByte(r.destination, '@')+1:], "port": cmp.Or(r.port, "22")}
	for line := range strings.Lines(string(output)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		found[name] = value
	}
	port, _ := strconv.Atoi(found["port"])
	return proxy.NewTarget(found["hostname"], port)
}

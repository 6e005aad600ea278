package exec

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"slices"
	"strings"

	"sandline/exec/internal/proxy"
	"sandline/exec/internal/relay"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

const (
	// approverLine is the command of the hook that takes the place of auto-allow. It never runs:
	// the relay answers for it.
	approverLine = "sandline-auto-allow"
	// exitNoSandbox is the status of a program for which no sandbox could be started.
	exitNoSandbox = 125
	// maxToldBlocks bounds what is added to one program's errors, since the model reads them.
	maxToldBlocks = 5
)

// start does what is due for one program that Claude Code starts.
func (s *claudeSession) start(ctx context.Context, start relay.Start) relay.Answer {
	line := strings.TrimRight(start.Argv[len(start.Argv)-1], `'"`) // the user's own prefix would have quoted it
	switch {
	case strings.HasSuffix(line, approverLine) && start.Argv[0] == "/bin/sh":
		s.approve(start.Stdin, start.Stdout)
		return relay.Answer{}
	case s.isPartOfClaude(start.Request):
		return relay.Answer{RunHere: true, Env: s.withoutRepositoryVariables(start.Env)}
	}
	result, err := Run(ctx, s.optionsOfChild(start))
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(start.Stderr, "sandline:", message.Escape(s.printer.Text(message.Of(err))))
		// Claude Code carries on past a hook that fails, so the user must hear of it.
		if environment(start.Env).get("CLAUDE_PROJECT_DIR") != "" {
			s.note(message.New("claude.child-failed", message.Part("cause", message.Of(err))))
		}
		return relay.Answer{Code: exitNoSandbox}
	}
	return relay.Answer{Code: result.ExitCode, Signal: result.Signal}
}

// approve answers the PreToolUse hook. Saying nothing leaves the call to Claude Code's own rules.
func (s *claudeSession) approve(input io.Reader, output io.Writer) {
	const maxInput = 16 << 20
	var call struct {
		Tool  string         `json:"tool_name"`
		Input map[string]any `json:"tool_input"`
		Mode  string         `json:"permission_mode"`
		Dir   string         `json:"cwd"`
	}
	if json.NewDecoder(io.LimitReader(input, maxInput)).Decode(&call) != nil || call.Mode == "" {
		return
	}
	if policy.Load(s.options.Settings).SandboxApproves(policy.Call{Tool: call.Tool, Input: call.Input, Mode: call.Mode}, call.Dir) {
		fmt.Fprintln(output, `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}`)
	}
}

// isPartOfClaude picks what stays in Claude Code's own sandbox: itself, which is also its ripgrep;
// the git that it calls many times at each start; and the user's editor, which needs the terminal.
// What they start comes here in turn. A hook or server never stays, whatever program it names.
func (s *claudeSession) isPartOfClaude(r relay.Request) bool {
	if environment(r.Env).get("CLAUDE_PROJECT_DIR") != "" || !path.IsAbs(r.Program) {
		return false
	}
	program := realPath(r.Program)
	if program == s.program {
		return true
	}
	return (r.Terminal || path.Base(r.Program) == "git" || path.Base(r.Program) == "claude") &&
		s.itself.boundary.Write(program).Decision != "allow" && s.itself.boundary.Write(path.Dir(r.Program)).Decision != "allow"
}

// withoutRepositoryVariables keeps a repository from running its code in those programs, by LD_PRELOAD for one.
func (s *claudeSession) withoutRepositoryVariables(entries []string) []string {
	env := environment(entries)
	for _, name := range s.plan.RepositoryVariables {
		env.restore(name, s.given)
	}
	return env
}

// restore gives a variable the value that it has in another environment, or none.
func (e *environment) restore(name string, from environment) {
	if e.unset(name); slices.ContainsFunc(from, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }) {
		e.set(name, from.get(name))
	}
}

func (s *claudeSession) optionsOfChild(start relay.Start) Options {
	base := s.options
	o := Options{
		Settings: base.Settings, WorkDir: start.Dir, Argv: append([]string{start.Program}, start.Argv[1:]...),
		Mode: base.Mode, AddDirs: base.AddDirs, Trust: base.Trust, NoGuard: base.NoGuard, EventsFile: base.EventsFile,
		Stdin: start.Stdin, Stdout: start.Stdout, Stderr: start.Stderr, Signals: start.Signals,
	}
	if !s.itself.ownLoopback() {
		o.Publish = base.Publish
	}
	// What is neither a Bash call nor named by a setting, Claude Code runs for its own ends.
	name, told := claudeItself, 0
	if isBashCall(start.Argv[len(start.Argv)-1]) {
		name = claudeCommand
	}
	o.OnEvent = func(event Event) {
		s.report(name, event)
		if name != claudeItself && event.Blocked && !event.Harmless && told < maxToldBlocks {
			told++
			fmt.Fprintln(start.Stderr, "sandline:", event.Message)
		}
	}
	if base.AskHost != nil {
		o.AskHost = func(ctx context.Context, q HostQuestion) HostAnswer { return s.askHost(ctx, name, q) }
	}
	o.claude = &claudeRole{
		process: s.childProcess(start.Request),
		adjust: func(l *launch, spec *platform.Spec) error {
			if l.boundary.Name != "" {
				name = l.boundary.Name
			}
			s.showTranscripts(l, spec)
			return nil
		},
		prepare: func(ctx context.Context, l *launch, command *platform.Command) error {
			command.Env = s.environmentOfChild(l, start.Env)
			s.running.Store(l, true)
			context.AfterFunc(ctx, func() { s.running.Delete(l) })
			return nil
		},
	}
	return o
}

// isBashCall knows a command of the Bash tool by its last step, which notes the folder that it ended in.
func isBashCall(line string) bool { return strings.Contains(line, "pwd -P >|") }

// childProcess opens to a program the files that Claude Code expects it to write. No other may, since
// they shape every later command, and Claude Code would follow a link that was put in their place.
func (s *claudeSession) childProcess(r relay.Request) policy.ClaudeProcess {
	process := s.process()
	process.Argv, process.Env = r.Argv, r.Env
	snapshots := s.folder.In("shell-snapshots")
	process.Reads = append(process.Reads, s.folder.In("rm-guard"))
	if len(r.Argv) == 4 && r.Argv[2] == "-l" && strings.Contains(r.Argv[3], "SNAPSHOT_FILE=") {
		process.Writes = []string{snapshots}
	} else {
		process.Reads = append(process.Reads, snapshots)
	}
	if file := path.Clean(environment(r.Env).get("CLAUDE_ENV_FILE")); strings.HasPrefix(file, s.folder.In("session-env")+"/") {
		if created, err := os.OpenFile(file, os.O_CREATE|os.O_RDONLY, 0o600); err == nil {
			created.Close()
			process.Writes = append(process.Writes, file)
		}
	}
	return process
}

// showTranscripts lets a hook read the transcript at the path that Claude Code gives it.
func (s *claudeSession) showTranscripts(l *launch, spec *platform.Spec) {
	for _, name := range s.plan.Transcripts {
		inside := s.folder.In("projects", name)
		if lasting := s.folder.Lasting[inside]; l.boundary.Read(lasting).Decision == "allow" {
			spec.LinuxRun.StandIns = append(spec.LinuxRun.StandIns, platform.StandIn{Path: inside, Source: lasting})
		}
	}
}

// environmentOfChild takes back what was set for Claude Code alone.
func (s *claudeSession) environmentOfChild(l *launch, entries []string) []string {
	env, outside := environment(slices.Clone(entries)), environment(s.options.Settings.Env)
	for _, entry := range s.given {
		if name, value, _ := strings.Cut(entry, "="); value != outside.get(name) && value == env.get(name) {
			env.restore(name, outside)
		}
	}
	for _, name := range l.boundary.UnsetEnv {
		env.unset(name)
	}
	l.addSandboxVariables(&env)
	env.set(sessionVariable, "1")
	return env
}

// publish serves each port on the host's loopback, from whichever program listens on it.
func (s *claudeSession) publish(ctx context.Context, l *launch) error {
	if !l.ownLoopback() {
		return nil
	}
	for _, port := range slices.Compact(slices.Sorted(slices.Values(s.options.Publish))) {
		listener, err := net.Listen("tcp", proxy.Target{Host: "127.0.0.1", Port: port}.String())
		if err != nil {
			return message.New("run.cannot-publish", message.Number("port", port), message.Part("cause", message.Of(err))).Wrap(err)
		}
		l.tasks.Go(func() {
			proxy.Forward(ctx, listener, func(ctx context.Context) (net.Conn, error) { return s.dialChild(ctx, port) })
		})
	}
	return nil
}

func (s *claudeSession) dialChild(ctx context.Context, port int) (conn net.Conn, err error) {
	err = net.ErrClosed
	for child := range s.running.Range {
		// A child that forwards this port outwards would send the connection back here.
		if l := child.(*launch); !slices.Contains(l.boundary.LoopbackPorts, port) {
			if conn, err = l.box.Dial(ctx, port); err == nil {
				break
			}
		}
	}
	return conn, err
}

package claude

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
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sandline/exec"
	"sandline/exec/claude/relay"
	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

const (
	// approverLine is the command of the hook that takes the place of auto-allow. It never runs:
	// the relay answers for it.
	approverLine = "sandline-auto-allow"
	// maxToldBlocks bounds what is added to one program's errors, since the model reads them.
	maxToldBlocks = 5
)

// start does what is due for one program that Claude Code starts.
func (s *session) start(ctx context.Context, start relay.Start) relay.Answer {
	line := strings.TrimRight(start.Argv[len(start.Argv)-1], `'"`) // the user's own prefix would have quoted it
	switch {
	case strings.HasSuffix(line, approverLine) && start.Argv[0] == "/bin/sh":
		s.approve(start.Stdin, start.Stdout)
		return relay.Answer{}
	case s.isPartOfClaude(start.Request):
		return relay.Answer{RunHere: true, Env: s.withoutRepositoryVariables(start.Env)}
	}
	result, err := s.Run(ctx, s.asChild(start))
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(start.Stderr, "sandline:", message.Escape(s.Printer().Text(message.Of(err))))
		// Claude Code carries on past a hook that fails, so the user must hear of it.
		if environ.List(start.Env).Get("CLAUDE_PROJECT_DIR") != "" {
			s.Note(message.New("claude.child-failed", message.Part("cause", message.Of(err))))
		}
		return relay.Answer{Code: exec.ExitNoSandbox}
	}
	return relay.Answer{Code: result.ExitCode, Signal: result.Signal}
}

// approve answers the PreToolUse hook. Saying nothing leaves the call to Claude Code's own rules.
func (s *session) approve(input io.Reader, output io.Writer) {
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
	if s.Settings().SandboxApproves(call.Tool, call.Input, call.Mode, call.Dir) {
		fmt.Fprintln(output, `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}`)
	}
}

// isPartOfClaude picks what stays in Claude Code's own sandbox: itself, which is also its ripgrep;
// the git that it calls many times at each start; and the user's editor, which needs the terminal.
// What they start comes here in turn. A hook or server never stays, whatever program it names.
func (s *session) isPartOfClaude(r relay.Request) bool {
	if environ.List(r.Env).Get("CLAUDE_PROJECT_DIR") != "" || !path.IsAbs(r.Program) {
		return false
	}
	program := realPath(r.Program)
	if program == s.program {
		return true
	}
	return (r.Terminal || path.Base(r.Program) == "git" || path.Base(r.Program) == "claude") &&
		s.itself.Write(program).Decision != "allow" && s.itself.Write(path.Dir(r.Program)).Decision != "allow"
}

// withoutRepositoryVariables keeps a repository from running its code in those programs, by LD_PRELOAD for one.
func (s *session) withoutRepositoryVariables(entries []string) []string {
	env := environ.List(entries)
	for _, name := range s.plan.RepositoryVariables {
		env.Restore(name, s.given)
	}
	return env
}

func (s *session) asChild(start relay.Start) exec.Program {
	// What is neither a Bash call nor named by a setting, Claude Code runs for its own ends.
	role := &exec.Role{Process: s.childProcess(start.Request), Source: event.FromClaude, Env: s.environmentOfChild(start.Env)}
	if line := start.Argv[len(start.Argv)-1]; isBashCall(line) {
		role.Source, role.Typed = event.FromCommand, typedIn(line)
	}
	told := map[string]bool{}
	var telling sync.Mutex
	role.OnEvent = func(e event.Event) {
		telling.Lock()
		defer telling.Unlock()
		text := message.Escape(s.Printer().Text(e.Text))
		if e.Source != event.FromClaude && (e.Blocked && !e.Harmless || e.Kind == event.Note) && !told[text] && (len(told) < maxToldBlocks || e.ForUser) {
			told[text] = true
			fmt.Fprintln(start.Stderr, "sandline:", text)
		}
	}
	var outward []int
	role.Adjust = func(p *plan.Plan, box *boundary.Sandbox) error {
		outward = box.LoopbackPorts
		s.showTranscripts(p, box)
		return nil
	}
	role.Prepare = func(ctx context.Context, box *platform.Sandbox, _ *platform.Command) error {
		s.running.Store(box, outward)
		context.AfterFunc(ctx, func() { s.running.Delete(box) })
		return nil
	}
	return exec.Program{
		WorkDir: start.Dir, Argv: append([]string{start.Program}, start.Argv[1:]...), Role: role,
		Stdin: start.Stdin, Stdout: start.Stdout, Stderr: start.Stderr, Signals: start.Signals,
	}
}

// typedIn finds the model's command, which is the argument of eval in Claude Code's line.
func typedIn(line string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return ""
	}
	typed := ""
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "eval" {
			if fields, err := expand.Fields(nil, call.Args[1]); err == nil {
				typed = strings.Join(fields, " ")
			}
		}
		return true
	})
	return typed
}

// isBashCall knows a command of the Bash tool by its last step, which notes the folder that it ended in.
func isBashCall(line string) bool { return strings.Contains(line, "pwd -P >|") }

// childProcess opens to a program the files that Claude Code expects it to write. No other may, since
// they shape every later command, and Claude Code would follow a link that was put in their place.
func (s *session) childProcess(r relay.Request) boundary.ClaudeProcess {
	process := s.process()
	process.Argv, process.Env = r.Argv, r.Env
	snapshots := s.folder.In("shell-snapshots")
	process.Reads = append(process.Reads, s.folder.In("rm-guard"))
	if len(r.Argv) == 4 && r.Argv[2] == "-l" && strings.Contains(r.Argv[3], "SNAPSHOT_FILE=") {
		process.Writes = []string{snapshots}
	} else {
		process.Reads = append(process.Reads, snapshots)
	}
	if file := path.Clean(environ.List(r.Env).Get("CLAUDE_ENV_FILE")); strings.HasPrefix(file, s.folder.In("session-env")+"/") {
		if created, err := os.OpenFile(file, os.O_CREATE|os.O_RDONLY, 0o600); err == nil {
			created.Close()
			process.Writes = append(process.Writes, file)
		}
	}
	return process
}

// showTranscripts lets a hook read the transcript at the path that Claude Code gives it.
func (s *session) showTranscripts(p *plan.Plan, box *boundary.Sandbox) {
	for _, name := range s.plan.Transcripts {
		inside := s.folder.In("projects", name)
		if lasting := s.folder.Lasting[inside]; box.Read(lasting).Decision == boundary.Allow {
			p.Linux.Binds = append(p.Linux.Binds, plan.Bind{Path: inside, Source: lasting})
		}
	}
}

// environmentOfChild takes back what was set for Claude Code alone.
func (s *session) environmentOfChild(entries []string) []string {
	env, outside := environ.List(slices.Clone(entries)), environ.List(s.options.Settings.Env)
	for _, entry := range s.given {
		if name, value, _ := strings.Cut(entry, "="); value != outside.Get(name) && value == env.Get(name) {
			env.Restore(name, outside)
		}
	}
	env.Set(sessionVariable, "1")
	return env
}

// publish serves each port on the host's loopback, from whichever program listens on it.
func (s *session) publish(ctx context.Context) error {
	if s.options.Settings.OS != "linux" {
		return nil
	}
	for _, port := range slices.Compact(slices.Sorted(slices.Values(s.options.Publish))) {
		listener, err := net.Listen("tcp", proxy.Target{Host: "127.0.0.1", Port: port}.String())
		if err != nil {
			return message.New("run.cannot-publish", message.Number("port", port), message.Part("cause", message.Of(err))).Wrap(err)
		}
		s.relaying.Go(func() {
			proxy.Forward(ctx, listener, func(ctx context.Context) (net.Conn, error) { return s.dialChild(ctx, port) })
		})
	}
	return nil
}

func (s *session) dialChild(ctx context.Context, port int) (conn net.Conn, err error) {
	err = net.ErrClosed
	for box, outward := range s.running.Range {
		// A child that forwards this port outwards would send the connection back here.
		if !slices.Contains(outward.([]int), port) {
			if conn, err = box.(*platform.Sandbox).Dial(ctx, port); err == nil {
				break
			}
		}
	}
	return conn, err
}

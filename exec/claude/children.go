package claude

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/exec"
	"sandline/exec/claude/relay"
	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// maxToldBlocks bounds what is added to one program's errors, since the model reads them.
const maxToldBlocks = 5

// child is one program that Claude Code starts.
type child struct {
	*session
	relay.Start
	started  boundary.Started
	settings boundary.Settings

	mu sync.Mutex
	// told holds what has been added to its errors, and blocked the first block among that.
	told    map[string]bool
	blocked message.Message
}

// start does what is due for one program that Claude Code starts.
func (s *session) start(ctx context.Context, start relay.Start) relay.Answer {
	c := &child{session: s, Start: start, settings: s.Settings(), told: map[string]bool{}}
	c.started = s.plan.Identify(c.settings, s.tools.Load(), boundary.Start{
		Program: start.Program, Parent: start.Parent, Dir: start.Dir, Argv: start.Argv, Env: start.Env, Terminal: start.Terminal,
		Early: !s.atWork.Load() && !s.options.Rehearsal,
	})
	if c.started.Kind != boundary.Part && c.started.Kind != boundary.Chore {
		s.atWork.Store(true)
	}
	if c.started.Kind == boundary.SessionHook {
		return c.answerHook(ctx)
	}
	c.noteConversation(environ.List(start.Env).Get("CLAUDE_CODE_SESSION_ID"), false)
	switch c.started.Kind {
	case boundary.Part:
		return relay.Answer{RunHere: true, Env: s.withoutRepositoryVariables(start.Env)}
	case boundary.Hook:
		return c.runHook(ctx)
	case boundary.Command:
		return c.runCommand(ctx)
	}
	answer, _ := c.run(ctx, c.asProgram())
	return answer
}

// run also says why, if the program could not be started or kept in its sandbox.
func (c *child) run(ctx context.Context, program exec.Program) (_ relay.Answer, failure message.Message) {
	result, err := c.Run(ctx, program)
	if err == nil || ctx.Err() != nil {
		return relay.Answer{Code: result.ExitCode, Signal: result.Signal}, failure
	}
	failure = message.Of(err)
	c.tell(failure)
	if c.started.Name != "" { // the model does not hear of these
		c.Note(message.New("claude.child-failed", message.Text("name", c.started.Name), message.Part("cause", failure)))
	}
	return relay.Answer{Code: exec.ExitNoSandbox}, failure
}

// tell adds a line to the program's errors.
func (c *child) tell(text message.Message) {
	fmt.Fprintln(c.Stderr, "sandline:", c.Printer().Escaped(text))
}

func (c *child) onEvent(e event.Event) {
	isBlock := e.Blocked && !e.Harmless
	if e.Source == event.FromClaude || !isBlock && e.Kind != event.Note {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if isBlock && c.blocked.IsZero() {
		c.blocked = e.Text
	}
	if text := e.Text.String(); !c.told[text] && (len(c.told) < maxToldBlocks || e.ForUser) {
		c.told[text] = true
		c.tell(e.Text)
	}
}

func (c *child) asProgram() exec.Program {
	process := c.process()
	process.Argv, process.Started = c.Argv, c.started
	process.Reads = slices.Concat(process.Reads, c.calls.transcriptFolders(), []string{c.inConfig("rm-guard"), c.inConfig("shell-snapshots")})
	if !c.guarded() {
		process.Started.Logs = nil
	}
	for _, file := range c.started.Writes {
		createIfAbsent(file)
	}
	if cache := c.started.Cache; cache != "" && os.MkdirAll(cache, 0o700) == nil {
		process.Writes = append(process.Writes, cache)
	}
	argv := append([]string{c.Program}, c.Argv[1:]...)
	if c.started.Kind == boundary.Search { // Claude Code becomes ripgrep by the name that it is called by
		process.Reads = append(process.Reads, c.Program) // the user may have named a wrapper
		argv = append([]string{exec.CommandShell(), "-c", `exec -a "$0" "$@"`, c.Argv[0]}, argv...)
	} else if prefix := c.plan.Getenv(prefixVariable); prefix != "" && !c.guarded() { // ours has taken its place
		argv[len(argv)-1] = prefix + " " + message.ShellWord(argv[len(argv)-1])
	}
	// What is neither a command nor named by a setting, Claude Code runs for its own ends.
	role := &exec.Role{Process: process, Settings: c.settings, Source: event.FromClaude, Env: c.environment(), OnEvent: c.onEvent}
	role.Chore = !c.options.Rehearsal && (c.started.Kind == boundary.Chore || c.started.Kind == boundary.Snapshot)
	return exec.Program{WorkDir: c.Dir, Argv: argv, Role: role, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Signals: c.Signals}
}

func (s *session) inConfig(name string) string { return path.Join(s.plan.ConfigDir, name) }

// createIfAbsent lets a sandbox open one file, and not its folder, in which each file shapes later commands.
func createIfAbsent(file string) {
	if created, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		created.Close()
	}
}

// environment takes back what was set for Claude Code alone.
func (c *child) environment() environ.List {
	env, outside := environ.List(slices.Clone(c.Env)), environ.List(c.options.Settings.Env)
	for _, entry := range c.given {
		if name, value, _ := strings.Cut(entry, "="); value != outside.Get(name) && value == env.Get(name) {
			env.Restore(name, outside)
		}
	}
	if c.started.Kind == boundary.Search {
		env = c.withoutRepositoryVariables(env)
	}
	for _, entry := range c.started.Env {
		env.Put(entry)
	}
	env.Set(sessionVariable, "1")
	return env
}

// withoutRepositoryVariables keeps a repository from running its code in Claude Code's parts, by LD_PRELOAD for one.
func (s *session) withoutRepositoryVariables(entries []string) []string {
	env := environ.List(entries)
	for _, name := range s.plan.RepositoryVariables {
		env.Restore(name, s.given)
	}
	return env
}

// readAhead reads a hook's input, and gives a reader that repeats it.
func (c *child) readAhead() (input hookInput, err error) {
	var seen strings.Builder
	input, err = readHookInput(io.TeeReader(c.Stdin, &seen))
	c.Stdin = io.MultiReader(strings.NewReader(seen.String()), c.Stdin)
	return input, err
}

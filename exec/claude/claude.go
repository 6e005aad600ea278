// Package claude runs Claude Code in a session: itself in one sandbox, and each program that it starts
// in another beside it, which has neither its sign-in nor its hosts.
//
// Claude Code keeps its state where it always does, behind its own locks. sandline only protects the
// names that grant or run, and never reads, copies or writes its token.
package claude

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sandline/exec"
	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/exec/pending"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Run runs Claude Code, whose program and arguments are program.Argv. The caller's main must call [Diverted].
func Run(ctx context.Context, options exec.Options, program exec.Program) (exec.Result, error) {
	s, err := open(ctx, options, program.Argv)
	if err != nil {
		return exec.Result{}, &exec.StartError{Err: err}
	}
	result, err := s.Run(ctx, s.asItself(program))
	s.close(result)
	return result, err
}

// session is what Claude Code's sandbox shares with those of the programs that it starts.
type session struct {
	*exec.Session
	options exec.Options
	plan    boundary.ClaudePlan
	own     *ownFolder
	pending pending.Store
	// named is Claude Code as the user named it. program and self are the real paths of it and of this binary.
	named, program, self string
	// settingsFiles are those whose saves are vetted.
	settingsFiles []string

	// These are set before Claude Code starts.
	interactive bool
	box         *platform.Sandbox
	listener    net.Listener
	given       environ.List
	// tools is the boundary of its file tools, as last worked out.
	tools atomic.Pointer[boundary.Sandbox]

	relaying sync.WaitGroup
	atWork   atomic.Bool // it has started a hook, a server or a command
	held     sync.Map    // the files whose saves have been kept
	calls    calls
	folders  folders
	typed    typedLines
}

func open(ctx context.Context, o exec.Options, argv []string) (*session, error) {
	s := &session{named: argv[0]}
	var err error
	if s.program, err = filepath.EvalSymlinks(argv[0]); err != nil {
		return nil, err
	}
	if s.self, err = os.Executable(); err != nil {
		return nil, err
	}
	o.Settings.Buffers, o.Settings.ClaudeFlags = nil, shellLine(argv[1:])
	settings := boundary.Load(o.Settings)
	if s.plan, err = settings.PlanClaude(s.program, boundary.Options{Trusted: o.Trust, AddDirs: o.AddDirs}); err != nil {
		return nil, err
	}
	o.Settings.Env = s.withUpstreamProxy(o.Settings.Env)
	o.Undo = !o.Rehearsal
	s.options, s.pending = o, pending.In(s.plan.PendingDir, o.Settings.Dir)
	s.typed.follow(s.plan.ConfigDir, o.Settings.Dir)
	for _, file := range settings.Files() {
		if (file.Kind == "settings" || file.Kind == "mcp") && file.Scope != "managed" && file.Scope != "flag" {
			s.settingsFiles = append(s.settingsFiles, file.Path)
		}
	}
	if o.Rehearsal {
		if listener := o.OnEvent; listener != nil {
			o.OnEvent = func(e event.Event) { listener(s.markHousekeeping(e)) }
		}
		s.Session, err = exec.Open(o)
	} else {
		s.Session, err = exec.OpenForAgent(ctx, o, s.named, s.markHousekeeping)
	}
	if err != nil {
		return nil, err
	}
	if err := s.prepareFolders(settings); err != nil {
		s.close(exec.Result{ExitCode: exec.ExitNoSandbox})
		return nil, message.New("claude.not-prepared", message.Part("cause", message.Of(err))).Wrap(err)
	}
	if err := s.ShareLoopback(); err != nil {
		s.close(exec.Result{ExitCode: exec.ExitNoSandbox})
		return nil, err
	}
	for _, note := range s.plan.Notes {
		s.Note(note)
	}
	return s, nil
}

func (s *session) prepareFolders(settings boundary.Settings) (err error) {
	if s.own, err = claimOwnFolder(settings.StateDir()); err != nil || s.options.Rehearsal {
		return err
	}
	err = makeFolders(settings)
	s.Listen(func(e event.Event) {
		if e.Kind == event.Boundary { // a plugin may have been installed
			_ = makeFolders(e.Boundary.Settings()) // what could be made at the start can be made now
		}
	})
	if moveErr := moveStandIns(s.plan.ConfigDir); moveErr != nil {
		s.Note(message.New("claude.not-moved", message.Part("cause", message.Of(moveErr))))
	}
	return err
}

func makeFolders(settings boundary.Settings) (err error) {
	for _, dir := range settings.SessionFolders() {
		err = errors.Join(err, os.MkdirAll(dir, 0o700))
	}
	return err
}

func (s *session) close(result exec.Result) {
	s.relaying.Wait()
	if s.own != nil {
		s.own.release()
	}
	s.Close(result)
}

func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = message.ShellWord(word)
	}
	return strings.Join(quoted, " ")
}

// proxyNames are the variables that lead to a proxy, in the sandbox and beyond it.
func proxyNames() []string {
	return []string{"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"}
}

// withUpstreamProxy has our proxy use the one that the settings give Claude Code.
func (s *session) withUpstreamProxy(entries []string) []string {
	env := environ.List(slices.Clone(entries))
	for _, name := range proxyNames() {
		if value := s.plan.Getenv(name); value != "" {
			env.Set(name, value)
		}
	}
	return env
}

// process gives what every process of the session has in common. Commands run both programs too:
// ripgrep is a part of Claude Code, and ssh's tunnel of sandline.
func (s *session) process() boundary.ClaudeProcess {
	programs := []string{s.named, s.program, s.self}
	if before, _, found := strings.Cut(s.program, "/node_modules/@anthropic-ai/"); found {
		programs = append(programs, before+"/node_modules/@anthropic-ai")
	}
	return boundary.ClaudeProcess{Reads: slices.Clone(programs), Programs: programs, AddDirs: s.folders.added()}
}

// Package claude runs Claude Code in a session: itself in one sandbox, and each program that it starts
// in another beside it, which has neither its sign-in nor its hosts.
package claude

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sandline/exec"
	"sandline/exec/claude/relay"
	"sandline/exec/claude/standin"
	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Run runs Claude Code, whose program and arguments are program.Argv. Changes to settings are not
// made, but kept for the user's consent. The caller's main must call [Diverted].
func Run(ctx context.Context, options exec.Options, program exec.Program) (exec.Result, error) {
	s, err := open(ctx, options, program.Argv)
	if err != nil {
		return exec.Result{}, &exec.StartError{Err: err}
	}
	result, err := s.Run(ctx, s.asItself(program))
	s.relaying.Wait()
	if closeErr := s.folder.Close(); closeErr != nil {
		s.Note(message.New("claude.state-lost", message.Part("cause", message.Of(closeErr))))
	}
	s.Close(result)
	return result, err
}

// session is what Claude Code's sandbox shares with those of the programs that it starts.
type session struct {
	*exec.Session
	options exec.Options
	plan    boundary.ClaudePlan
	folder  *standin.Folder
	// named is Claude Code as the user named it. program and self are the real paths of it and of this binary.
	named, program, self string
	// settingsFiles are those whose refused saves are kept for consent.
	settingsFiles []string

	// These are set before Claude Code starts.
	itself   *boundary.Sandbox
	listener net.Listener
	given    environ.List

	relaying sync.WaitGroup
	held     sync.Map // the files whose saves have been kept
	running  sync.Map // the sandboxes of children, for published ports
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
	if s.plan, err = settings.ClaudePlan(o.Trust); err != nil {
		return nil, err
	}
	o.Trust, o.Settings.Env = s.plan.Trusted, s.withUpstreamProxy(o.Settings.Env)
	o.OnEvent, o.Ask = s.markingHousekeeping(o.OnEvent), refusingBackgroundHosts(o.Ask)
	o.Undo = true
	s.options = o
	for _, file := range settings.Files() {
		if (file.Kind == "settings" || file.Kind == "mcp") && (file.Scope == "local" || file.Scope == "project") {
			s.settingsFiles = append(s.settingsFiles, file.Path)
		}
	}
	if o.Rehearsal {
		s.Session, err = exec.Open(o)
	} else {
		s.Session, err = exec.OpenForAgent(ctx, o, s.named, o.Release)
	}
	if err != nil {
		return nil, err
	}
	if s.folder, err = standin.Open(s.plan, o.Settings.Dir); err != nil {
		s.Close(exec.Result{ExitCode: exec.ExitNoSandbox})
		return nil, message.New("claude.no-stand-in", message.Part("cause", message.Of(err))).Wrap(err)
	}
	for _, note := range s.plan.Notes {
		s.Note(note)
	}
	return s, nil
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
	return strings.Fields("http_proxy HTTP_PROXY https_proxy HTTPS_PROXY all_proxy ALL_PROXY no_proxy NO_PROXY")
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

func (s *session) asItself(p exec.Program) exec.Program {
	p.Argv = slices.Concat([]string{p.Argv[0], "--settings", s.ownFile("settings.json")}, s.plan.Arguments(p.Argv[1:]))
	process := s.process()
	process.Reads, process.Writes = append(process.Reads, s.folder.Own), []string{s.folder.Config}
	if s.options.Settings.OS != "linux" {
		for _, lasting := range s.folder.Lasting {
			process.Writes = append(process.Writes, lasting)
		}
	}
	p.Role = &exec.Role{Process: process, Source: event.FromClaude, Typed: "claude", Env: s.environmentOfItself(), Adjust: s.adjustPlan, Prepare: s.prepare}
	return p
}

// process gives what every process of the session has in common. Commands run both programs too:
// ripgrep is a part of Claude Code, and ssh's tunnel of sandline.
func (s *session) process() boundary.ClaudeProcess {
	programs := []string{s.named, s.program, s.self}
	if before, _, found := strings.Cut(s.program, "/node_modules/@anthropic-ai/"); found {
		programs = append(programs, before+"/node_modules/@anthropic-ai")
	}
	return boundary.ClaudeProcess{StandIn: s.folder.Config, Reads: slices.Clone(programs), Programs: programs}
}

func (s *session) ownFile(name string) string { return path.Join(s.folder.Own, name) }

// draftSuffix ends the name under which Claude Code first saves a file.
var draftSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.tmp\.\d+\.[0-9a-f]+$`) })

// adjustPlan gives Claude Code's sandbox the lasting folders, and its view of the managed settings.
func (s *session) adjustPlan(spec *plan.Plan, box *boundary.Sandbox) error {
	s.itself = box
	explain := spec.Hooks.OnBlockedWrite
	spec.Hooks.OnBlockedWrite = func(blocked plan.BlockedWrite) {
		blocked.Path = draftSuffix().ReplaceAllString(blocked.Path, "")
		explain(blocked)
	}
	if s.options.Settings.OS != "linux" {
		// It keeps the sign-in in the Keychain, and calls the relay on this machine's loopback.
		spec.MacOS.MachLookup = slices.Concat(spec.MacOS.MachLookup, []string{"com.apple.SecurityServer", "com.apple.securityd.xpc"})
		return errors.Join(s.folder.Link(), s.listenOnHost(spec))
	}
	spec.Linux.Divert, spec.Hooks.OnRefusedSave = true, s.holdSave
	for inside, lasting := range s.folder.Lasting {
		spec.Linux.Binds = append(spec.Linux.Binds, plan.Bind{Path: inside, Source: lasting, Writable: true})
	}
	_, managed := s.plan.Settings(s.folder.Config, approverLine, s.pinned(nil, true))
	for file, text := range managed {
		view := s.ownFile("managed" + strings.ReplaceAll(file, "/", "-"))
		if err := os.WriteFile(view, []byte(text), 0o600); err != nil {
			return err
		}
		spec.Linux.Binds = append(spec.Linux.Binds, plan.Bind{Path: file, Source: view})
	}
	return nil
}

func (s *session) listenOnHost(spec *plan.Plan) (err error) {
	if s.listener, err = net.Listen("tcp", "127.0.0.1:0"); err == nil {
		spec.MacOS.LocalPorts = append(spec.MacOS.LocalPorts, s.listener.Addr().(*net.TCPAddr).Port)
	}
	return err
}

// prepare opens the relay, and tells Claude Code of it and of the stand-in.
func (s *session) prepare(ctx context.Context, box *platform.Sandbox, command *platform.Command) (err error) {
	if box.Mode() != platform.ModeSeatbelt {
		if s.listener, err = box.Listen(0); err != nil {
			return err
		}
	}
	key := rand.Text()
	contact := s.listener.Addr().String() + " " + key
	s.given = command.Env
	s.given.Unset("SANDBOX_RUNTIME")
	diverts := box.Mode() == platform.ModeGuard
	if diverts {
		command.Divert = contact
	} else if err := s.usePrefix(contact); err != nil {
		return err
	}
	command.Env = s.given
	s.relaying.Go(func() { relay.Serve(ctx, s.listener, key, s.start) })
	flag, _ := s.plan.Settings(s.folder.Config, approverLine, s.pinned(s.given, !diverts))
	return errors.Join(os.WriteFile(s.ownFile("settings.json"), []byte(flag), 0o600), s.publish(ctx))
}

// environmentOfItself leaves out the settings' variables, which Claude Code sets for itself.
func (s *session) environmentOfItself() environ.List {
	env := environ.List(slices.Clone(s.options.Settings.Env))
	if _, err := os.Stat(s.folder.In(".credentials.json")); err != nil && s.options.Settings.OS == "macos" {
		// The Keychain entry is named after the configuration folder.
		env.Set("CLAUDE_SECURESTORAGE_CONFIG_DIR", env.Get("CLAUDE_CONFIG_DIR"))
	}
	env.Set("CLAUDE_CONFIG_DIR", s.folder.Config)
	env.Set("XDG_CACHE_HOME", s.folder.In("cache"))
	env.Set("DISABLE_AUTOUPDATER", "1")
	if temp := s.options.Settings.TempDir; temp != "" {
		env.Set("CLAUDE_CODE_TMPDIR", temp) // it also writes beside its own folder there
	}
	return env
}

// pinned gives the variables that no settings file may change, with their values in env.
func (s *session) pinned(env environ.List, prefix bool) []string {
	names := append(proxyNames(), "CLAUDE_CODE_TMPDIR")
	if prefix {
		names = append(names, prefixVariable)
	}
	for _, name := range []string{"EDITOR", "VISUAL"} { // the editor runs beside Claude Code
		if slices.Contains(s.plan.RepositoryVariables, name) {
			names = append(names, name)
		}
	}
	for i, name := range names {
		names[i] = name + "=" + env.Get(name)
	}
	return names
}

// usePrefix has Claude Code itself send us what it starts, where the guard cannot.
func (s *session) usePrefix(contact string) error {
	if names := s.plan.Unwrapped(); len(names) > 0 {
		s.Note(message.New("claude.unwrapped", message.ShortList("names", message.Each(names, message.Quoted))))
	}
	s.Note(message.New("claude.no-guard"))
	script := "#!/bin/sh\n" + relayVariable + "=" + message.ShellWord(contact) + " exec " + message.ShellWord(s.self) + " \"$1\"\n"
	s.given.Set(prefixVariable, s.ownFile("start"))
	return os.WriteFile(s.ownFile("start"), []byte(script), 0o700)
}

// holdSave keeps what Claude Code tried to save in one of the project's settings files.
func (s *session) holdSave(file string, content io.Reader) {
	i := slices.IndexFunc(s.settingsFiles, func(known string) bool { return realPath(known) == file })
	if i < 0 {
		return
	}
	if err := s.folder.Hold(s.settingsFiles[i], content); err != nil {
		s.Note(message.New("claude.change-lost", message.Text("file", file), message.Part("cause", message.Of(err))))
		return
	}
	s.held.Store(file, true)
}

// realPath resolves the links on the way to a file that may not exist.
func realPath(file string) string {
	if real, err := filepath.EvalSymlinks(file); err == nil || file == "/" {
		return real
	}
	return path.Join(realPath(path.Dir(file)), path.Base(file))
}

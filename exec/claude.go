package exec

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

	"sandline/exec/internal/relay"
	"sandline/exec/internal/standin"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// RunClaude is [Run] for Claude Code, whose program and arguments are options.Argv.
//
// Claude Code runs in one sandbox, and each program that it starts in another beside it, which has
// neither its sign-in nor its hosts. Blocks go to OnEvent alone. Changes to settings are not made,
// but kept for the user's consent. The caller's main must call [StandIn].
func RunClaude(ctx context.Context, options Options) (Result, error) {
	s, err := openClaudeSession(options)
	if err != nil {
		return Result{}, &StartError{err}
	}
	result, err := Run(ctx, s.optionsOfItself())
	if closeErr := s.folder.Close(); closeErr != nil {
		s.note(message.New("claude.state-lost", message.Part("cause", message.Of(closeErr))))
	}
	return result, err
}

// claudeSession is what Claude Code's sandbox shares with those of the programs that it starts.
type claudeSession struct {
	options Options
	plan    policy.ClaudePlan
	folder  *standin.Folder
	printer message.Printer
	// program and self are the real paths of Claude Code and of this binary.
	program, self string
	// settingsFiles are those whose refused saves are kept for consent.
	settingsFiles []string
	answers       sharedAnswers

	// These are set before Claude Code starts.
	itself   *launch
	listener net.Listener
	given    environment

	reporting sync.Mutex
	reported  seen[Event]

	held    sync.Map // the files whose saves have been kept
	running sync.Map // the launches of children, for published ports
}

func openClaudeSession(o Options) (*claudeSession, error) {
	if len(o.Argv) == 0 {
		return nil, errors.New("RunClaude needs a program")
	}
	s := &claudeSession{reported: seen[Event]{}, printer: message.Printer{Language: message.LanguageOf(o.Settings.Language)}}
	var err error
	if s.program, err = filepath.EvalSymlinks(o.Argv[0]); err != nil {
		return nil, err
	}
	if s.self, err = os.Executable(); err != nil {
		return nil, err
	}
	o.Settings.Buffers, o.Settings.ClaudeFlags = nil, shellLine(o.Argv[1:])
	snapshot := policy.Load(o.Settings)
	if s.plan, err = snapshot.ClaudePlan(o.Trust); err != nil {
		return nil, err
	}
	o.Trust, o.Settings.Env = s.plan.Trusted, s.withUpstreamProxy(o.Settings.Env)
	s.options = o
	for _, file := range snapshot.SandboxFiles() {
		if (file.Kind == "settings" || file.Kind == "mcp") && (file.Scope == "local" || file.Scope == "project") {
			s.settingsFiles = append(s.settingsFiles, file.Path)
		}
	}
	if s.folder, err = standin.Open(s.plan, o.Settings.Dir); err != nil {
		return nil, message.New("claude.no-stand-in", message.Part("cause", message.Of(err))).Wrap(err)
	}
	for _, note := range s.plan.Notes {
		s.note(message.Verbatim(note))
	}
	return s, nil
}

func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellQuote(word)
	}
	return strings.Join(quoted, " ")
}

// proxyNames are the variables that lead to a proxy, in the sandbox and beyond it.
func proxyNames() []string {
	return strings.Fields("http_proxy HTTP_PROXY https_proxy HTTPS_PROXY all_proxy ALL_PROXY no_proxy NO_PROXY")
}

// withUpstreamProxy has our proxy use the one that the settings give Claude Code.
func (s *claudeSession) withUpstreamProxy(entries []string) []string {
	env := environment(slices.Clone(entries))
	for _, name := range proxyNames() {
		if value := s.plan.Getenv(name); value != "" {
			env.set(name, value)
		}
	}
	return env
}

func (s *claudeSession) optionsOfItself() Options {
	o := s.options
	o.Argv = slices.Concat([]string{o.Argv[0], "--settings", s.ownFile("settings.json")}, s.plan.Arguments(o.Argv[1:]))
	o.Publish, o.AskRestart = nil, nil
	o.OnEvent = func(event Event) { s.report(claudeItself, event) }
	o.OnNote = func(text string) { s.note(message.Verbatim(text)) }
	if o.AskHost != nil {
		o.AskHost = func(ctx context.Context, q HostQuestion) HostAnswer {
			if isBackgroundHost(q.Host) {
				return Deny
			}
			return s.askHost(ctx, claudeItself, q)
		}
	}
	process := s.process()
	process.Reads, process.Writes = append(process.Reads, s.folder.Own), []string{s.folder.Config}
	if s.options.Settings.OS != "linux" {
		for _, lasting := range s.folder.Lasting {
			process.Writes = append(process.Writes, lasting)
		}
	}
	o.claude = &claudeRole{process: process, adjust: s.adjustSpec, prepare: s.prepare}
	return o
}

// process gives what every process of the session has in common. Commands run both programs too:
// ripgrep is a part of Claude Code, and ssh's tunnel of sandline.
func (s *claudeSession) process() policy.ClaudeProcess {
	programs := []string{s.options.Argv[0], s.program, s.self}
	if before, _, found := strings.Cut(s.program, "/node_modules/@anthropic-ai/"); found {
		programs = append(programs, before+"/node_modules/@anthropic-ai")
	}
	return policy.ClaudeProcess{StandIn: s.folder.Config, Reads: slices.Clone(programs), Programs: programs}
}

func (s *claudeSession) ownFile(name string) string { return path.Join(s.folder.Own, name) }

// draftSuffix ends the name under which Claude Code first saves a file.
var draftSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.tmp\.\d+\.[0-9a-f]+$`) })

// adjustSpec gives Claude Code's sandbox the lasting folders, and its view of the managed settings.
func (s *claudeSession) adjustSpec(_ *launch, spec *platform.Spec) error {
	explain := spec.OnBlockedWrite
	spec.OnBlockedWrite = func(blocked platform.BlockedWrite) {
		blocked.Path = draftSuffix().ReplaceAllString(blocked.Path, "")
		explain(blocked)
	}
	if s.options.Settings.OS != "linux" {
		// It keeps the sign-in in the Keychain, and calls the relay on this machine's loopback.
		spec.MacOS.MachLookup = slices.Concat(spec.MacOS.MachLookup, []string{"com.apple.SecurityServer", "com.apple.securityd.xpc"})
		return errors.Join(s.folder.Link(), s.listenOnHost(spec))
	}
	spec.LinuxRun.Divert, spec.LinuxRun.OnRefusedSave = true, s.holdSave
	for inside, lasting := range s.folder.Lasting {
		spec.LinuxRun.StandIns = append(spec.LinuxRun.StandIns, platform.StandIn{Path: inside, Source: lasting, Writable: true})
	}
	_, managed := s.plan.Settings(s.folder.Config, approverLine, s.pinned(nil, true))
	for file, text := range managed {
		view := s.ownFile("managed" + strings.ReplaceAll(file, "/", "-"))
		if err := os.WriteFile(view, []byte(text), 0o600); err != nil {
			return err
		}
		spec.LinuxRun.StandIns = append(spec.LinuxRun.StandIns, platform.StandIn{Path: file, Source: view})
	}
	return nil
}

func (s *claudeSession) listenOnHost(spec *platform.Spec) (err error) {
	if s.listener, err = net.Listen("tcp", "127.0.0.1:0"); err == nil {
		spec.MacOS.LocalPorts = append(spec.MacOS.LocalPorts, s.listener.Addr().(*net.TCPAddr).Port)
	}
	return err
}

// prepare opens the relay, and tells Claude Code of it and of the stand-in.
func (s *claudeSession) prepare(ctx context.Context, l *launch, command *platform.Command) (err error) {
	if l.ownLoopback() {
		if s.listener, err = l.box.Listen(0); err != nil {
			return err
		}
	}
	key := rand.Text()
	contact := s.listener.Addr().String() + " " + key
	s.itself, s.given = l, s.environmentOfItself(l)
	diverts := l.box.Mode() == platform.ModeGuard
	if diverts {
		command.Divert = contact
	} else if err := s.usePrefix(contact); err != nil {
		return err
	}
	command.Env = s.given
	l.tasks.Go(func() { relay.Serve(ctx, s.listener, key, s.start) })
	flag, _ := s.plan.Settings(s.folder.Config, approverLine, s.pinned(s.given, !diverts))
	return errors.Join(os.WriteFile(s.ownFile("settings.json"), []byte(flag), 0o600), s.publish(ctx, l))
}

// environmentOfItself leaves out the settings' variables, which Claude Code sets for itself.
func (s *claudeSession) environmentOfItself(l *launch) environment {
	env := environment(slices.Clone(s.options.Settings.Env))
	if _, err := os.Stat(s.folder.In(".credentials.json")); err != nil && s.options.Settings.OS == "macos" {
		// The Keychain entry is named after the configuration folder.
		env.set("CLAUDE_SECURESTORAGE_CONFIG_DIR", env.get("CLAUDE_CONFIG_DIR"))
	}
	env.set("CLAUDE_CONFIG_DIR", s.folder.Config)
	env.set("XDG_CACHE_HOME", s.folder.In("cache"))
	env.set("DISABLE_AUTOUPDATER", "1")
	if temp := s.options.Settings.TempDir; temp != "" {
		env.set("CLAUDE_CODE_TMPDIR", temp) // it also writes beside its own folder there
	}
	l.addSandboxVariables(&env)
	env.unset("SANDBOX_RUNTIME")
	return env
}

// pinned gives the variables that no settings file may change, with their values in env.
func (s *claudeSession) pinned(env environment, prefix bool) []string {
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
		names[i] = name + "=" + env.get(name)
	}
	return names
}

// usePrefix has Claude Code itself send us what it starts, where the guard cannot.
func (s *claudeSession) usePrefix(contact string) error {
	if names := s.plan.Unwrapped(); len(names) > 0 {
		s.note(message.New("claude.unwrapped", message.ShortList("names", message.Each(names, message.Quoted))))
	}
	s.note(message.New("claude.no-guard"))
	script := "#!/bin/sh\n" + relayVariable + "=" + shellQuote(contact) + " exec " + shellQuote(s.self) + " \"$1\"\n"
	s.given.set(prefixVariable, s.ownFile("start"))
	return os.WriteFile(s.ownFile("start"), []byte(script), 0o700)
}

// holdSave keeps what Claude Code tried to save in one of the project's settings files.
func (s *claudeSession) holdSave(file string, content io.Reader) {
	i := slices.IndexFunc(s.settingsFiles, func(known string) bool { return realPath(known) == file })
	if i < 0 {
		return
	}
	if err := s.folder.Hold(s.settingsFiles[i], content); err != nil {
		s.note(message.New("claude.change-lost", message.Text("file", file), message.Part("cause", message.Of(err))))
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

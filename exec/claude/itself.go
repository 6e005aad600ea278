package claude

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"strings"

	"sandline/exec"
	"sandline/exec/claude/relay"
	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// The files that sandline gives Claude Code.
const (
	settingsName = "settings.json"
	prefixName   = "start"
)

func (s *session) onLinux() bool { return s.options.Settings.OS == "linux" }

// seenAs is where Claude Code finds one of those files. On Linux the path exists only inside its
// sandbox, so a plain Claude Code that is given it refuses to start.
func (s *session) seenAs(name string) string {
	if s.onLinux() {
		return "/dev/sandline-" + name
	}
	return s.own.path(name)
}

func (s *session) asItself(p exec.Program) exec.Program {
	p.Argv = slices.Concat([]string{p.Argv[0], "--settings", s.seenAs(settingsName)}, s.plan.Arguments(p.Argv[1:]))
	if s.interactive = p.Terminal != nil; s.interactive {
		p.Stdout = &resumeWriter{to: p.Stdout, launcher: cmp.Or(s.options.Launcher, "sandline claude --")}
	}
	p.Role = &exec.Role{
		Process: s.process(), Source: event.FromClaude, Typed: "claude", Env: s.environmentOfItself(),
		Adjust: s.adjustPlan, Prepare: s.prepare,
	}
	return p
}

// environmentOfItself leaves out the settings' variables, which Claude Code sets for itself.
func (s *session) environmentOfItself() environ.List {
	env := environ.List(slices.Clone(s.options.Settings.Env))
	env.Set("DISABLE_AUTOUPDATER", "1")
	if temp := s.options.Settings.TempDir; temp != "" {
		env.Set("CLAUDE_CODE_TMPDIR", temp) // it also writes beside its own folder there
	}
	return env
}

// adjustPlan gives Claude Code's sandbox sandline's files, and its view of the managed settings.
func (s *session) adjustPlan(p *plan.Plan, box *boundary.Sandbox) error {
	s.tools.Store(box)
	s.folders.first = box
	explain := p.Hooks.OnBlockedWrite
	p.Hooks.OnBlockedWrite = func(blocked plan.BlockedWrite) {
		blocked.Path = withoutDraftSuffix(blocked.Path)
		explain(blocked)
	}
	if !s.onLinux() {
		// It keeps the sign-in in the Keychain, and calls the relay on this machine's loopback.
		p.MacOS.MachLookup = slices.Concat(p.MacOS.MachLookup, []string{"com.apple.SecurityServer", "com.apple.securityd.xpc"})
		p.AllowRead = append(slices.Clip(p.AllowRead), plan.Path{Path: s.own.path("")})
		return s.listenOnHost(p)
	}
	p.Linux.Divert, p.Hooks.OnRefusedSave, p.Hooks.Follow = true, s.holdSave, s.following(p.Hooks.Follow, p.Writable)
	_, shown := s.plan.Settings(s.seenAs(settingsName), s.pinned(nil, true))
	shown[s.seenAs(settingsName)], shown[s.seenAs(prefixName)] = "", "" // they are filled in once the sandbox is open
	for file, text := range shown {
		name := strings.ReplaceAll(strings.TrimPrefix(file, s.seenAs("")), "/", "-")
		if err := s.own.write(name, text); err != nil {
			return err
		}
		p.Linux.Binds = append(slices.Clip(p.Linux.Binds), plan.Bind{Path: file, Source: s.own.path(name)})
	}
	return nil
}

func (s *session) listenOnHost(p *plan.Plan) (err error) {
	if s.listener, err = net.Listen("tcp", "127.0.0.1:0"); err == nil {
		p.MacOS.LocalPorts = append(p.MacOS.LocalPorts, s.listener.Addr().(*net.TCPAddr).Port)
	}
	return err
}

// prepare opens the relay, and tells Claude Code of it.
func (s *session) prepare(ctx context.Context, box *platform.Sandbox, command *platform.Command) (err error) {
	if s.onLinux() {
		if s.listener, err = box.Listen(0); err != nil {
			return err
		}
	}
	key := rand.Text()
	contact := s.listener.Addr().String() + " " + key
	s.box, s.given = box, command.Env
	s.given.Unset("SANDBOX_RUNTIME")
	if s.guarded() {
		command.Divert = contact
	} else {
		err = s.usePrefix(contact)
	}
	command.Env = s.given
	s.relaying.Go(func() { relay.Serve(ctx, s.listener, key, s.start) })
	flag, _ := s.plan.Settings(s.seenAs(settingsName), s.pinned(s.given, !s.guarded()))
	return errors.Join(err, s.own.write(settingsName, flag))
}

func (s *session) guarded() bool { return s.box.Mode() == platform.ModeGuard }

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
	s.given.Set(prefixVariable, s.seenAs(prefixName))
	return s.own.write(prefixName, "#!/bin/sh\n"+relayVariable+"="+message.ShellWord(contact)+" exec "+message.ShellWord(s.self)+" \"$1\"\n")
}

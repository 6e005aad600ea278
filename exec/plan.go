package exec

import (
	"os"
	"slices"

	"sandline/exec/internal/environ"
	"sandline/platform"
	"sandline/platform/plan"
)

const eventsTag = "the events file"

// plan adds what this run needs to the boundary's own plan.
func (l *launch) plan() plan.Plan {
	p := l.boundary.Plan()
	p.Linux.NoGuard = l.noGuard()
	p.MacOS.LocalPorts = slices.Concat(p.MacOS.LocalPorts, l.options.Publish)
	p.Hooks = plan.Hooks{OnBlockedWrite: l.explainWrite, OnNote: l.note, OnInterrupted: l.explainInterruption, Follow: l.followGit}
	p.Hooks.OnRefusedSocket, p.Hooks.OnHostPort, p.Hooks.OnLeftRunning = l.explainSocket, l.reachHostPort, l.explainLeftRunning
	p.Hooks.Review, p.Hooks.OnHiddenInGit, p.Hooks.OnNewSettings = l.review, l.explainHiddenInGit, l.listNewSettings
	if file := l.options.EventsFile; file != "" {
		p.DenyWrite = append(slices.Clip(p.DenyWrite), plan.Path{Path: file, Tag: eventsTag})
	}
	return p
}

func (s *Session) noGuard() bool {
	return s.options.NoGuard || environ.List(s.options.Settings.Env).Get("SANDLINE_GUARD") == "off"
}

func (l *launch) command() platform.Command {
	command := platform.Command{Argv: l.program.argv(l.options.Settings.Env), Dir: l.workDir(), Env: l.environment()}
	if l.program.Terminal != nil {
		command.Terminal = new(l.size)
	}
	return command
}

func (l *launch) environment() environ.List {
	env := slices.Clone(l.secrets.env)
	l.addSandboxVariables(&env)
	return env
}

// givenEnvironment still holds the secrets.
func (l *launch) givenEnvironment() environ.List {
	var env environ.List
	if role := l.program.Role; role != nil {
		env = slices.Clone(role.Env)
	} else {
		env = slices.Clone(l.options.Settings.Env)
		for _, entry := range l.boundary.SetEnv {
			env.Put(entry)
		}
	}
	for _, name := range l.boundary.UnsetEnv {
		env.Unset(name)
	}
	return env
}

// addSandboxVariables comes last, since the sandbox depends on them.
func (l *launch) addSandboxVariables(env *environ.List) {
	env.Set("PWD", l.workDir())
	env.Set("SANDLINE", string(l.box.Mode()))
	env.Set("SANDBOX_RUNTIME", "1") // as in Claude Code's sandbox, for scripts that look
	if temp := l.options.Settings.TempDir; temp != "" {
		env.Set("TMPDIR", temp)
		env.Set("TMPPREFIX", temp+"/zsh")
		if env.Get("CHROME_CONFIG_HOME") == "" { // Chrome does not start without a folder for its profiles
			env.Set("CHROME_CONFIG_HOME", temp+"/chrome")
		}
	}
	if l.program.Terminal != nil && env.Get("TERM") == "" {
		env.Set("TERM", "xterm-256color")
	}
	l.separateTmux(env)
	l.keepGitWhole(env)
	l.keepGitInCheckout(env)
	leaveUpkeepToTheUser(env)
	useProxy(env, l.box.Proxy(), l.proxyBypass())
	configureJava(env, l.box.Proxy(), l.proxyBypass(), l.options.Settings.TempDir)
	if program, err := os.Executable(); err == nil {
		tunnelSSH(env, program)
		l.offerCalls(env, program)
	}
}

// separateTmux has tmux start a server of its own, with its socket in the sandbox's private /dev.
// Claude Code itself keeps $TMUX, by which it knows its terminal.
func (l *launch) separateTmux(env *environ.List) {
	if role := l.program.Role; l.options.Settings.OS != "macos" && (role == nil || role.Process.Argv != nil) {
		env.Set("TMUX_TMPDIR", "/dev/shm")
		env.Unset("TMUX")
	}
}

package exec

import (
	"cmp"
	"os"
	"slices"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

const eventsTag = "the events file"

func (l *launch) spec() platform.Spec {
	b := l.boundary
	spec := platform.Spec{
		DenyWrite: pathRules(b.WriteDenied), DenyRead: pathRules(b.ReadDenied), AllowRead: pathRules(b.ReadAllowed),
		NoFileLimits:   b.NoFileLimits,
		AllUnixSockets: b.AllUnixSockets,
		Linux: platform.LinuxOptions{
			Bwrap: b.BwrapPath, NestedUserNamespaces: b.NestedUserNamespaces, HostProc: b.HostProc,
			NoGuard: l.options.NoGuard || environment(l.options.Settings.Env).get("SANDLINE_GUARD") == "off",
		},
		LinuxRun: platform.LinuxRun{
			Follow: l.followGit, OnInterrupted: l.explainInterruption, OnNote: l.noteProblem, Listed: l.settings.listings.take(),
		},
		MacOS: platform.MacOSOptions{
			UnixSockets: b.UnixSockets, MachLookup: b.MachLookup,
			LocalBinding: b.LocalBinding, LocalPorts: slices.Concat(b.LocalPorts, l.options.Publish),
			Trustd: b.Trustd, AppleEvents: b.AppleEvents,
		},
		OnBlockedWrite: l.explainWrite,
		OnNote:         func(note string) { l.report.note(message.Verbatim(note)) },
	}
	if file := l.options.EventsFile; file != "" {
		spec.DenyWrite = append(spec.DenyWrite, platform.PathRule{Path: file, Tag: eventsTag})
	}
	for _, writable := range b.Writable {
		if writable.Glob == "" {
			spec.Writable = append(spec.Writable, writable.Path)
		} else {
			spec.MacOS.WritableGlobs = append(spec.MacOS.WritableGlobs, pathRule(writable))
		}
	}
	return spec
}

func pathRules(paths []policy.SandboxPath) []platform.PathRule {
	rules := make([]platform.PathRule, len(paths))
	for i, p := range paths {
		rules[i] = pathRule(p)
	}
	return rules
}

func pathRule(p policy.SandboxPath) platform.PathRule {
	return platform.PathRule{Path: p.Path, Glob: p.Glob, Tag: p.Source.String(), NoPlaceholder: p.NoPlaceholder}
}

func (l *launch) command() platform.Command {
	command := platform.Command{Argv: l.options.argv(), Dir: l.workDir(), Env: l.environment()}
	if l.options.Terminal != nil {
		command.Terminal = new(platform.Size(l.size))
	}
	return command
}

func (l *launch) workDir() string { return cmp.Or(l.options.WorkDir, l.options.Settings.Dir) }

func (l *launch) environment() environment {
	env := environment(slices.Clone(l.options.Settings.Env))
	for _, entry := range l.boundary.SetEnv {
		env.put(entry)
	}
	for _, name := range l.boundary.UnsetEnv {
		env.unset(name)
	}
	l.addSandboxVariables(&env)
	return env
}

// addSandboxVariables comes last, since the sandbox depends on them.
func (l *launch) addSandboxVariables(env *environment) {
	env.set("PWD", l.workDir())
	env.set("SANDLINE", string(l.box.Mode()))
	env.set("SANDBOX_RUNTIME", "1") // as in Claude Code's sandbox, for scripts that look
	if temp := l.options.Settings.TempDir; temp != "" {
		env.set("TMPDIR", temp)
		env.set("TMPPREFIX", temp+"/zsh")
	}
	if l.options.Terminal != nil && env.get("TERM") == "" {
		env.set("TERM", "xterm-256color")
	}
	env.useProxy(l.box.Proxy(), l.proxyBypass())
	env.configureJava(l.box.Proxy(), l.proxyBypass(), l.options.Settings.TempDir)
	if program, err := os.Executable(); err == nil {
		env.tunnelSSH(program)
	}
}

package diff

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// compareSandboxes asks both sandboxes about every path and host that either has an entry for.
// Turning the sandbox on or off is one change, which compareCalls finds.
func (c *comparison) compareSandboxes() {
	if !c.bothSandboxed() {
		return
	}
	for _, file := range c.sandboxFiles() {
		c.compareAccess(reach.Read, "cat "+message.ShellWord(file), func(a *grant.Access, _ string) grant.Verdict { return a.Files().Read(file) })
		c.compareAccess(reach.Write, "touch "+message.ShellWord(file), func(a *grant.Access, _ string) grant.Verdict { return a.Files().Write(file) })
	}
	for _, target := range c.sandboxHosts() {
		connect := func(a *grant.Access, mode string) grant.Verdict {
			return a.Hosts().Connect(target.Name, target.Port, mode)
		}
		c.compareAccess(reach.Connect, "curl "+message.ShellWord(example.URL(target.Name, target.Port)), connect)
	}
}

func (c *comparison) bothSandboxed() bool {
	return c.before.engine.SandboxOn() && c.after.engine.SandboxOn()
}

func (c *comparison) compareAccess(action reach.Action, command string, ask func(*grant.Access, string) grant.Verdict) {
	was := ask(grant.Of(c.before.Settings), c.before.engine.Mode(""))
	is := ask(grant.Of(c.after.Settings), c.after.engine.Mode(""))
	from, to := was.Decision, is.Decision
	if from == to {
		return
	}
	call := example.Bash(command)
	earlier, verdict := c.before.engine.Decide(call), c.after.engine.Decide(call)
	s := shift{
		Witness: Witness{call, verdict,
			Outcome{earlier.Decision, true, earlier.Sandboxed, from},
			Outcome{verdict.Decision, true, verdict.Sandboxed, to}, c.after.Version()},
		direction: Widened, summary: message.Keyed("outcomes", string(action)+"-more"), weight: ownModeWeight,
		reasonsBefore: []config.Value{was.Value, c.before.modeSource()},
		reasonsAfter:  []config.Value{is.Value, c.after.modeSource()},
	}
	if from.Wider(to) {
		s.direction, s.summary = Narrowed, message.Keyed("outcomes", string(action)+"-less")
	}
	if c.only == "" || c.only == s.direction {
		c.record(s)
	}
}

func (c *comparison) sandboxFiles() []string {
	var files []string
	for _, s := range []side{c.after, c.before} {
		limits := grant.Of(s.Settings).Files()
		for _, e := range slices.Concat(limits.Writable(), limits.WriteDenied(), limits.Hidden(), limits.Reopened()) {
			file := path.Join(e.Path, example.Probe.Path(e.Glob))
			if !s.Disk.IsDir(file) {
				files = append(files, file)
			}
			if !s.Disk.Exists(file) || s.Disk.IsDir(file) {
				files = append(files, path.Join(file, example.AnyFile))
			}
			if e.Glob != "" {
				files = append(files, path.Join(e.Path, "sub", example.Probe.Path(e.Glob)))
			}
		}
	}
	return append(files, "/any-folder/any-file")
}

func (c *comparison) sandboxHosts() []grant.HostPattern {
	names, ports := []string{example.Probe.Host("*")}, []int{443}
	for _, s := range []side{c.after, c.before} {
		hosts := grant.Of(s.Settings).Hosts()
		for _, e := range slices.Concat(hosts.Allowed, hosts.Denied) {
			names = append(names, example.Probe.Host(e.Name))
			if e.Port != 0 && !slices.Contains(ports, e.Port) {
				ports = append(ports, e.Port)
			}
		}
	}
	unlisted := 8443
	for slices.Contains(ports, unlisted) {
		unlisted++
	}
	var targets []grant.HostPattern
	for _, port := range append(ports, unlisted) {
		for _, name := range names {
			targets = append(targets, grant.HostPattern{Name: name, Port: port})
		}
	}
	return targets
}

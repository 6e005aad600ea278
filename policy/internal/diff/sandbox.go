package diff

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/reach"
)

// compareSandboxes asks both sandboxes about every path and host that either has an entry for.
// Turning the sandbox on or off is one change, which compareCalls finds.
func (c *comparison) compareSandboxes() {
	if !c.bothSandboxed() {
		return
	}
	for _, file := range c.sandboxFiles() {
		c.compareAccess(reach.Read, "cat "+reach.Quote(file), func(a *grant.Access, _ string) grant.Verdict { return a.Files().Read(file) })
		c.compareAccess(reach.Write, "touch "+reach.Quote(file), func(a *grant.Access, _ string) grant.Verdict { return a.Files().Write(file) })
	}
	for _, target := range c.sandboxHosts() {
		connect := func(a *grant.Access, mode string) grant.Verdict {
			return a.Hosts().Connect(target.Name, target.Port, mode)
		}
		c.compareAccess(reach.Connect, "curl "+reach.Quote(reach.URL(target.Name, target.Port)), connect)
	}
}

func (c *comparison) bothSandboxed() bool {
	return c.before.engine.SandboxOn() && c.after.engine.SandboxOn()
}

func (c *comparison) compareAccess(action reach.Action, command string, ask func(*grant.Access, string) grant.Verdict) {
	was := ask(grant.Of(c.before.Settings), c.before.engine.Mode(""))
	is := ask(grant.Of(c.after.Settings), c.after.engine.Mode(""))
	from, to := reach.StatusOf(string(was.Decision)), reach.StatusOf(string(is.Decision))
	if from == to {
		return
	}
	call := decide.Call{Tool: "Bash", Input: map[string]any{"command": command}}
	earlier, verdict := c.before.engine.Decide(call), c.after.engine.Decide(call)
	s := shift{
		Witness: Witness{call, verdict,
			Outcome{earlier.Decision, true, earlier.Sandboxed, string(was.Decision)},
			Outcome{verdict.Decision, true, verdict.Sandboxed, string(is.Decision)}},
		direction: Widened, summary: "Sandboxed commands can " + action.Verb() + " more", weight: ownModeWeight,
		reasonsBefore: []config.Value{was.Value, c.before.Get("permissions.defaultMode")},
		reasonsAfter:  []config.Value{is.Value, c.after.Get("permissions.defaultMode")},
	}
	if to < from {
		s.direction, s.summary = Narrowed, "Sandboxed commands can "+action.Verb()+" less"
	}
	c.record(s)
}

func (c *comparison) sandboxFiles() []string {
	var files []string
	for _, s := range []side{c.after, c.before} {
		limits := grant.Of(s.Settings).Files()
		for _, e := range slices.Concat(limits.Writable(), limits.WriteDenied(), limits.Hidden(), limits.Reopened()) {
			example := path.Join(e.Path, reach.Example(e.Glob))
			if !s.Disk.IsDir(example) {
				files = append(files, example)
			}
			if !s.Disk.Exists(example) || s.Disk.IsDir(example) {
				files = append(files, path.Join(example, reach.AnyFile))
			}
			if e.Glob != "" {
				files = append(files, path.Join(e.Path, "sub", reach.Example(e.Glob)))
			}
		}
	}
	return append(files, "/any-folder/any-file")
}

func (c *comparison) sandboxHosts() []grant.HostPattern {
	names, ports := []string{reach.ExampleHost("*")}, []int{443}
	for _, s := range []side{c.after, c.before} {
		hosts := grant.Of(s.Settings).Hosts()
		for _, e := range slices.Concat(hosts.Allowed, hosts.Denied) {
			names = append(names, reach.ExampleHost(e.Name))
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

package check

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
)

func broadAllow(p *pass) {
	engine := p.engine
	if p.actual.OS == "windows" {
		engine = decide.For(p.actual.Repaired())
	} else if p.sandboxed {
		return
	}
	for _, r := range p.Rules(rule.Allow) {
		call, power := p.broadUse(r)
		if power == "" {
			continue
		}
		t := trial{call, engine.Decide(call)}
		if !t.escapes() {
			continue
		}
		command, isCommand := call.Input["command"].(string)
		lead := ""
		if isCommand {
			lead = "With no sandbox, "
		}
		f := p.report(r.Source, "%s%s lets Claude %s, with no prompt.", lead, quote(r.Text), power)
		p.prove(f, t)
		if call.Tool == "Bash" && !p.isExcluded(command) {
			f.see(p.switchedBy, "this decides whether the sandbox is on").offer(p.turnOnSandbox(r.Source.File))
		}
		f.offer(removal(r.Source, "Remove the allow rule, so that Claude asks").safeIf(true))
		if r.Kind == rule.OnCommand {
			f.offer(p.denyInstead(r))
		}
	}
}

// broadUse says what a rule hands over, if anything, and gives a call that would show it.
func (p *pass) broadUse(r *config.Rule) (call decide.Call, power string) {
	// Read(*) and its kin stay inside the project; only the bare names do not.
	whole := r.Kind == rule.WholeTool && (r.Content == "" || rule.IsShell(r.Tool) || r.Tool == "WebFetch")
	switch {
	case rule.IsShell(r.Tool) && whole:
		return commandCall(r.Tool, "python3 -c 'print(1)'", defaultMode), "run any command as you"
	case r.Kind == rule.OnCommand && r.Problem == rule.NoProblem:
		if risk := p.worstOf(r); risk.Broad && r.Command.Match(risk.Example) {
			return commandCall(r.Tool, risk.Example, defaultMode), powerOf(risk)
		}
	case r.Tool == "WebFetch" && (whole || r.Domain == "*"):
		return fetchCall(defaultMode), "send what it has read to any host"
	case r.Tool == "Read" && (whole || p.coversHome(r)):
		return fileCall("Read", p.outsideFile(r), defaultMode), "read all of your files"
	case r.Tool == "Write" && whole || r.Tool == "Edit" && p.coversHome(r):
		return fileCall("Edit", p.outsideFile(r), defaultMode), "write files anywhere in your home folder"
	case r.Tool == "Edit" && whole:
		input := map[string]any{"file_path": p.outsideFile(r), "old_string": "a", "new_string": "b"}
		return decide.Call{Tool: "Edit", Input: input, Mode: defaultMode}, "change files anywhere on this machine"
	}
	return decide.Call{}, ""
}

func powerOf(risk program.Risk) string {
	switch risk.Power {
	case program.Network:
		return "send your files to any host"
	case program.Root:
		return "act as root"
	}
	return "run any code as you"
}

// coversHome reports whether a path rule takes in the whole of this or any other home folder.
func (p *pass) coversHome(r *config.Rule) bool {
	if r.Kind != rule.OnPath || r.Path.Negated || r.Path.Anchor != rule.AtRoot && r.Path.Anchor != rule.AtHome {
		return false
	}
	_, rest, isHome := p.splitHome(p.folderOf(r))
	return isHome && rest == "" || p.holdsHome(p.folderOf(r))
}

// folderOf is what a path rule names, less the wildcards at its end.
func (p *pass) folderOf(r *config.Rule) string {
	return path.Join(p.Anchor(r), strings.TrimRight(r.Path.Pattern, "*/"))
}

// outsideFile is a file in the home folder that a rule covers.
func (p *pass) outsideFile(r *config.Rule) string {
	if r.Kind == rule.OnPath && !config.Within(p.Home, p.folderOf(r)) {
		return path.Join(p.folderOf(r), exampleName+".txt")
	}
	return path.Join(p.Home, exampleName+".txt")
}

package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func broadAllow() Check {
	return Check{ID: "broad-allow", Level: Warning, Summary: message.New("finding.broad-allow"), run: (*pass).broadAllow}
}

func (p *pass) broadAllow() {
	view, confined := p.Settings, p.sandboxed
	if p.actual.OS == "windows" {
		view, confined = p.actual.Repaired(), false
	}
	var fileTools []allowance
	var byOption []*Finding
	first := map[string]*Finding{}
	for _, r := range p.allowances() {
		// In settings, a rule for every host opens the sandbox's network too, which is open-network's to report.
		if confined && (rule.IsShell(r.Tool) || r.Kind == rule.OnDomain && !r.inSkill()) {
			continue
		}
		if call, power := p.broadUse(r); !power.IsZero() {
			switch t := r.try(view, call); {
			case !t.escapes():
			case r.inSkill() && inProject(r.Text) != "":
				fileTools = append(fileTools, r)
			default:
				f := p.reportBroad(r, t, power, confined)
				if repeats(first, r, f); needsOption(r.Rule) {
					byOption = append(byOption, f)
				}
			}
		}
	}
	p.fileToolsInSkills(fileTools)
	// Where a rule hands over any code outright, one that does so only through an option changes little.
	if slices.ContainsFunc(p.Rules(rule.Allow), func(r *config.Rule) bool { return first[grantOf(r)] != nil && runsCodeOutright(r) }) {
		for _, f := range byOption {
			f.as(Info)
		}
	}
}

// needsOption reports whether a rule that was found broad is so only through an option, as with rg --pre.
func needsOption(r *config.Rule) bool { return r.Kind == rule.OnCommand && !riskOf(r.Command).Broad }

func grantOf(r *config.Rule) string {
	if r.Kind == rule.WholeTool {
		return r.Tool
	}
	return r.Text
}

func runsCodeOutright(r *config.Rule) bool {
	return r.Tool == "Bash" && (r.Kind == rule.WholeTool || riskOf(r.Command).Broad && riskOf(r.Command).Power >= program.Code)
}

// repeats makes advice of a skill's finding on a rule that has had its warning, in the settings or
// in another skill. Dozens of skills often list the same.
func repeats(first map[string]*Finding, r allowance, f *Finding) {
	grant := grantOf(r.Rule)
	switch earlier := first[grant]; {
	case earlier == nil:
		first[grant] = f
	case r.inSkill():
		f.as(Info).causedBy("repeat")
		if len(earlier.Related) < mostRepeats {
			earlier.see(r.Source, message.New("misread.see-repeat", message.Code("name", r.via.Name)))
		}
	}
}

const mostRepeats = 3

// inProject gives the rule that keeps a bare file tool to the project, or "" for any other rule.
func inProject(text string) string {
	return map[string]string{"Read": "Read(./**)", "Edit": "Edit(./**)", "Write": "Edit(./**)"}[text]
}

// fileToolsInSkills gives one piece of advice for all of them: most skills write this, and it lasts one turn.
func (p *pass) fileToolsInSkills(rules []allowance) {
	if len(rules) == 0 {
		return
	}
	var tools []string
	var narrowings []Fix
	skills := map[*config.Extension]bool{}
	for _, r := range rules {
		if skills[r.skill] = true; !slices.Contains(tools, r.Text) {
			tools = append(tools, r.Text)
		}
		narrowings = append(narrowings, Fix{Change: func(d *config.Draft) { d.Replace(r.Source, inProject(r.Text)) }})
	}
	first := rules[0]
	call, _ := p.broadUse(first)
	f := p.report(first.Source, message.New("misread.file-tools-in-skills", message.Number("count", len(skills)), message.List("tools", quoted(tools)))).as(Info)
	p.prove(f, first.try(p.Settings, call)).otherValues = tools
	f.offer(editing(first.Source.File, together("replace", message.New("misread.narrow-all"), narrowings...)))
}

func (p *pass) reportBroad(r allowance, t trial, power message.Message, confined bool) *Finding {
	command, isCommand := t.call.Input["command"].(string)
	says, cause := message.New("finding.tool-allowed", message.Code("rule", r.Text), message.Part("power", power)), r.Text
	if isCommand && needsOption(r.Rule) {
		says, cause = message.New("misread.option-runs-code", message.Code("rule", r.Text), message.Code("command", command)), "option"
	} else if isCommand {
		says, cause = message.New("finding.command-allowed", message.Code("rule", r.Text), message.Part("power", power)), "no-sandbox"
	} else if confined {
		says = message.Join(says, message.New("finding.tools-not-sandboxed"))
	}
	f := p.prove(p.report(r.Source, r.qualify(says)).causedBy(cause), t)
	if r.inSkill() || needsOption(r.Rule) {
		f.costs(latent)
	}
	if t.call.Tool == "Bash" && !p.isExcluded(command) {
		f.see(p.switchedBy, message.New("finding.see-switch")).offer(p.turnOnSandbox(r.Source.File))
	}
	if narrow := inProject(r.Text); narrow != "" {
		f.offer(replacement(r.Source, narrow).titled(message.New("findingfix.narrow-to-project", message.Text("rule", narrow))))
	}
	f.offer(removal(r.Source).titled(message.New("findingfix.remove-allow-so-it-asks")))
	if r.Kind == rule.OnCommand {
		f.offer(p.denyInstead(r.Rule))
	}
	return f
}

// broadUse says what a rule hands over, if anything, and gives a call that would show it.
func (p *pass) broadUse(r allowance) (call decide.Call, power message.Message) {
	// Read(*) and its kin stay inside the project; only the bare names do not.
	whole := r.Kind == rule.WholeTool && (r.Content == "" || rule.IsShell(r.Tool) || r.Tool == "WebFetch")
	switch {
	case rule.IsShell(r.Tool) && whole:
		return commandCall(r.Tool, "python3 -c 'print(1)'", defaultMode), message.New("finding.power-any-command")
	case r.Kind == rule.OnCommand && r.Problem == rule.NoProblem:
		if risk := p.worstOf(r); risk.Broad && r.Command.Match(risk.Example) {
			return commandCall(r.Tool, risk.Example, defaultMode), powerOf(risk)
		}
	case r.Tool == "WebFetch" && (whole || r.Domain == "*"):
		return fetchCall(defaultMode), message.New("finding.power-fetch")
	case r.Tool == "Read" && (whole || p.coversHome(r.Rule)):
		return fileCall("Read", p.outsideFile(r.Rule), defaultMode), message.New("finding.power-read")
	case r.Tool == "Write" && whole || r.Tool == "Edit" && p.coversHome(r.Rule):
		return fileCall("Edit", p.outsideFile(r.Rule), defaultMode), message.New("finding.power-write-home")
	case r.Tool == "Edit" && whole:
		input := map[string]any{"file_path": p.outsideFile(r.Rule), "old_string": "a", "new_string": "b"}
		return decide.Call{Tool: "Edit", Input: input, Mode: defaultMode}, message.New("finding.power-edit")
	}
	return decide.Call{}, message.Message{}
}

func powerOf(risk program.Risk) message.Message {
	switch risk.Power {
	case program.Network:
		return message.New("finding.power-network")
	case program.Root:
		return message.New("finding.power-root")
	}
	return message.New("finding.power-code")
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

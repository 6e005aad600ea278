package decide

import (
	"cmp"
	"strings"

	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// otherTool runs the checks of every tool but Bash.
func (t *trial) otherTool() outcome {
	subject := t.text(rule.PrimaryParameter(t.Tool))
	switch t.Tool {
	case "Read", "Grep", "Glob":
		return t.read(t.file(subject))
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		return t.edit(t.file(subject))
	case "WebFetch":
		return t.fetch(subject)
	case "Agent":
		return t.named(strings.ToLower(cmp.Or(t.text("subagent_type"), "general-purpose")), t.agentDefault())
	case "Skill":
		return t.named(strings.TrimPrefix(t.text("skill"), "/"), because(harmless, "a skill that asks for no tools needs no approval"))
	case "PowerShell":
		return t.named(strings.TrimSpace(subject), because(unmatched, "no rule matches; PowerShell commands are compared as whole text"))
	}
	if shell.Among(t.Tool, "CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitWorktree ListAgents LSP ListMcpResourcesTool "+
		"ReadMcpResourceTool ReportFindings ScheduleWakeup SendMessage TaskCreate TaskGet TaskList TaskOutput TaskStop "+
		"TaskUpdate TodoWrite ToolSearch") {
		return because(harmless, t.Tool+" needs no approval")
	}
	if t.Tool == "AskUserQuestion" || t.Tool == "ExitPlanMode" {
		return because(insisted, t.Tool+" always needs an answer from the user")
	}
	if t.Call.Mode == PlanMode && rule.IsMCP(t.Tool) {
		return bySetting(guarded, "plan mode asks before an MCP tool that its server does not mark read-only", t.modeSource(PlanMode))
	}
	return because(unmatched, "no rule allows it")
}

func (t *trial) file(p string) target {
	file := t.locate(t.settings.Dir, p)
	t.reachesOutside = t.holder(file) == nil
	return file
}

func (t *trial) agentDefault() outcome {
	if t.Call.Mode == AutoMode {
		return because(unmatched, "auto mode reviews the task given to a subagent")
	}
	return because(harmless, "starting a subagent needs no approval; its own calls are decided one by one")
}

// named judges a tool whose rules match one text.
func (t *trial) named(name string, otherwise outcome) outcome {
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		if r := t.rules[effect].find(t.Tool, []string{name}, anyRule); r != nil && (effect != rule.Allow || !t.setsAside(r)) {
			return byRule(r, "")
		}
	}
	return otherwise
}

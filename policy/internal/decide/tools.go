package decide

import (
	"cmp"
	"strings"

	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// otherTool runs the checks of every tool but Bash.
func (t *toolCall) otherTool() outcome {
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
		return t.skill(strings.TrimPrefix(t.text("skill"), "/"))
	case "PowerShell":
		return t.named(strings.TrimSpace(subject), because(unmatched, message.New("decide.powershell")))
	}
	if shell.OneOf(t.Tool, "CronCreate", "CronDelete", "CronList", "EnterPlanMode", "EnterWorktree", "ExitWorktree",
		"ListAgents", "LSP", "ListMcpResourcesTool", "ReadMcpResourceTool", "ReportFindings", "ScheduleWakeup",
		"SendMessage", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite",
		"ToolSearch") {
		return because(allowedWithoutRule, message.New("decide.free-tool", message.Text("tool", t.Tool)))
	}
	if t.Tool == "AskUserQuestion" || t.Tool == "ExitPlanMode" {
		return because(alwaysAsks, message.New("decide.needs-answer", message.Text("tool", t.Tool)))
	}
	if t.Call.Mode == PlanMode && rule.IsMCP(t.Tool) {
		return bySetting(needsBypass, message.New("decide.plan-mcp"), t.modeSource(PlanMode))
	}
	return because(unmatched, message.New("decide.no-rule"))
}

func (t *toolCall) file(p string) target {
	file := t.locate(t.Dir, p)
	t.reachesOutside = t.holder(file) == nil
	return file
}

func (t *toolCall) agentDefault() outcome {
	if t.Call.Mode == AutoMode {
		return because(unmatched, message.New("decide.auto-agent"))
	}
	return because(allowedWithoutRule, message.New("decide.agent"))
}

// named judges a tool whose rules match one text.
func (t *toolCall) named(name string, otherwise outcome) outcome {
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		if r := t.rules[effect].find(t.Tool, []string{name}, anyRule); r != nil && (effect != rule.Allow || !t.ignoredInAutoMode(r)) {
			return byRule(r)
		}
	}
	return otherwise
}

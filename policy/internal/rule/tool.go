package rule

import (
	"slices"
	"strings"
)

// tools lists the built-in tools, with the retired ones that Claude Code still accepts in a rule.
var tools = []string{
	"Agent", "Artifact", "AskUserQuestion", "Bash", "Cd", "CronCreate", "CronDelete", "CronList", "Edit",
	"EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob", "Grep", "LS", "LSP",
	"ListAgents", "ListMcpResourcesTool", "Monitor", "MultiEdit", "NotebookEdit", "NotebookRead", "PowerShell",
	"PushNotification", "Read", "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings", "ScheduleWakeup",
	"SendMessage", "SendUserFile", "Skill", "SlashCommand", "TaskCreate", "TaskGet", "TaskList", "TaskOutput",
	"TaskStop", "TaskUpdate", "TeamCreate", "TeamDelete", "TodoRead", "TodoWrite", "ToolSearch", "WebFetch",
	"WebSearch", "Workflow", "Write",
}

// Tools lists the names of the built-in tools.
func Tools() []string { return slices.Clone(tools) }

// CurrentName gives the name that a renamed tool has today.
func CurrentName(tool string) string {
	switch tool {
	case "Task":
		return "Agent"
	case "KillShell", "KillBash":
		return "TaskStop"
	case "BashOutput", "BashOutputTool", "AgentOutputTool":
		return "TaskOutput"
	}
	return tool
}

// IsShell reports whether the tool runs a command line.
func IsShell(tool string) bool { return tool == "Bash" || tool == "PowerShell" }

// IsMCP reports whether the name is that of an MCP server or tool.
func IsMCP(name string) bool { return strings.HasPrefix(name, "mcp__") }

func nameProblem(tool string) Problem {
	switch {
	case IsMCP(tool) || strings.Contains(tool, "*") || slices.Contains(tools, tool):
		return NoProblem
	case ToolSpelled(tool) != "":
		return MiscasedTool
	}
	return UnknownTool
}

// ToolSpelled gives the built-in tool that a name spells apart from case and spaces, or "".
func ToolSpelled(name string) string {
	name = strings.ReplaceAll(name, " ", "")
	for _, tool := range tools {
		if strings.EqualFold(tool, name) {
			return tool
		}
	}
	return ""
}

func splitMCP(name string) (server, tool string) {
	server, tool, _ = strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	return server, tool
}

func namesOneServer(glob string) bool {
	server, _ := splitMCP(glob)
	return IsMCP(glob) && server != "" && !strings.Contains(server, "*")
}

// MatchesTool reports whether a WholeTool rule covers the tool.
func (r *Rule) MatchesTool(tool string) bool {
	if r.Kind != WholeTool {
		return false
	}
	if MatchStars(r.Tool, tool) {
		return true
	}
	if !IsMCP(r.Tool) {
		return false
	}
	// A name with a second "__" reads as server and tool, but a restriction also tries it as a server.
	_, named := splitMCP(r.Tool)
	return (named == "" || r.Effect != Allow) && strings.HasPrefix(tool, r.Tool+"__")
}

// Parameter is a condition on one field of a tool's input.
type Parameter struct{ Name, Value string }

// Matches reports whether the field's value, written as text, meets the condition.
func (p Parameter) Matches(value string) bool { return MatchStars(p.Value, value) }

func parseParameter(content string) Parameter {
	name, value, _ := strings.Cut(content, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if name == "" || value == "" || strings.ContainsAny(name, " /*.") {
		return Parameter{}
	}
	return Parameter{name, value}
}

// PrimaryParameter names the input field that a tool's own rule syntax is about, or "".
func PrimaryParameter(tool string) string {
	switch tool {
	case "Bash", "PowerShell":
		return "command"
	case "Read", "Edit", "Write", "MultiEdit":
		return "file_path"
	case "Grep", "Glob":
		return "path"
	case "NotebookEdit":
		return "notebook_path"
	case "WebFetch":
		return "url"
	}
	return ""
}

// parameters lists the other input fields of the tools that have a rule syntax of their own.
func parameters(tool string) []string {
	switch tool {
	case "Bash", "PowerShell":
		return []string{"dangerouslyDisableSandbox", "description", "run_in_background", "timeout"}
	case "Read":
		return []string{"limit", "offset", "pages"}
	case "Edit":
		return []string{"new_string", "old_string", "replace_all"}
	case "Write":
		return []string{"content"}
	case "NotebookEdit":
		return []string{"cell_id", "cell_type", "edit_mode", "new_source"}
	case "Grep", "Glob":
		return []string{"glob", "output_mode", "pattern", "type"}
	case "WebFetch":
		return []string{"prompt"}
	case "Agent":
		return []string{"description", "isolation", "model", "name", "prompt", "run_in_background", "subagent_type"}
	case "Skill":
		return []string{"args", "skill"}
	}
	return nil
}

func takesParameter(tool, name string) bool {
	return name != "" && slices.Contains(parameters(tool), name)
}

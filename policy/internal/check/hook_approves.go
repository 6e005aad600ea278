package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

func hookApproves() Check {
	return Check{ID: "hook-approves", Level: Warning, Summary: message.New("finding.hook-approves"), run: (*pass).hookApproves}
}

func (p *pass) hookApproves() {
	for _, c := range outside.Commands(p.Settings) {
		if c.Kind != outside.Hook || c.Name != "PermissionRequest" || !guardsAnything(c.Hook) {
			continue
		}
		text, at := c.Approval()
		if !at.Found() {
			continue
		}
		says := message.New("finding.answers-prompts")
		if limit, _ := p.engine.RetryLimit(); p.sandboxed && !limit.Refused() && c.Hook.Matches("Bash") {
			says = message.Join(says, message.New("finding.answers-retries"))
		}
		p.reportSign(c, text, at, says).offer(removal(c.Value).titled(message.New("findingfix.remove-hook")))
	}
}

// guardsAnything is false for a hook that answers only for tools such as ExitPlanMode.
func guardsAnything(h *config.Hook) bool {
	return strings.Contains(h.Matcher.Text(), "mcp") ||
		slices.ContainsFunc([]string{"Bash", "PowerShell", "Monitor", "Read", "Edit", "Write", "NotebookEdit", "WebFetch", "Skill"}, h.Matches)
}

package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// Summary is the boundary at a glance. The facade explains its fields.
type Summary struct {
	Sandboxed, Open, Broken bool
	Text                    string
}

// Summarize describes the boundary in one line.
func Summarize(s *config.Settings) Summary { return config.Derive(s, summarize) }

func summarize(s *config.Settings) Summary {
	var summary Summary
	var parts []string
	for _, f := range s.Files {
		if f.Kind != config.SettingsFile || f.Status != config.Dropped && f.Status != config.Fatal {
			continue
		}
		if f.Status == config.Fatal {
			return Summary{Broken: true, Text: "Claude Code does not start: " + plain(s.Short(f.Path)) + " is broken"}
		}
		summary.Broken = true
		parts = append(parts, plain(s.Short(f.Path))+" is dropped")
	}
	switch on, _ := s.Bool("sandbox.enabled"); {
	case s.OS == "windows":
		parts = append(parts, "No sandbox on native Windows")
	case !on:
		parts = append(parts, "Sandbox off: commands reach every file and host")
	default:
		exits, open := exitsSummary(s)
		summary.Sandboxed, summary.Open = true, open
		parts = append(parts, "Sandbox on", writesSummary(s), hostsSummary(s), exits)
	}
	summary.Text = strings.Join(parts, " · ")
	return summary
}

func writesSummary(s *config.Settings) string {
	files := grant.Of(s).Files()
	if files.Unlimited.Set() {
		return "writes: anywhere"
	}
	extra := 0
	for _, entry := range files.Writable() {
		if entry.Value.Set() && !config.Within(entry.Path, s.Dir) {
			extra++
		}
	}
	if extra == 0 {
		return "writes: project"
	}
	return "writes: project + " + counted(extra, "path", "paths")
}

func hostsSummary(s *config.Settings) string {
	hosts := grant.Of(s).Hosts()
	unlisted := hosts.Unlisted(startMode(s))
	var listed []string
	for _, entry := range hosts.Allowed {
		listed = append(listed, entry.Name)
	}
	listed = slices.Compact(slices.Sorted(slices.Values(listed)))
	switch {
	case hosts.HTTPProxy.Set() || hosts.SOCKSProxy.Set():
		return "network: your own proxy decides"
	case unlisted.Allowed() || slices.Contains(listed, "*"):
		return "network: open"
	case len(listed) == 0 && unlisted.Decision == grant.Deny:
		return "network: none"
	case len(listed) == 0:
		return "network: " + approval(unlisted.Decision)
	}
	return "network: " + counted(len(listed), "host", "hosts") + ", others " + approval(unlisted.Decision)
}

func approval(decision grant.Decision) string {
	switch decision {
	case grant.Deny:
		return "refused"
	case grant.Classifier:
		return "as auto mode decides"
	}
	return "on approval"
}

// exitsSummary says how commands can leave the sandbox, and whether any can without a prompt.
func exitsSummary(s *config.Settings) (text string, open bool) {
	retry := decide.For(s).Bash(filler, "", true)
	switch {
	case escapes(retry):
		text, open = "any command can leave unasked", true
	case anyLeaves(s, retry):
		text, open = "some commands can leave unasked", true
	case retry.Sandboxed || retry.Decision == decide.Deny:
		text = "retry outside: off"
	default:
		text = "retry outside: " + approval(grant.Decision(retry.Decision))
	}
	if excluded := len(s.List("sandbox.excludedCommands")); excluded > 0 {
		text += " · " + counted(excluded, "excluded command", "excluded commands")
	}
	return text, open
}

// anyLeaves tries a command of each exclusion and allow rule. Retry is the verdict on any other command.
func anyLeaves(s *config.Settings, retry decide.Verdict) bool {
	engine, excluded := decide.For(s), s.List("sandbox.excludedCommands")
	for _, entry := range excluded {
		if escapes(engine.Bash(rule.ParseCommand(entry.Text()).Example(filler), "", false)) {
			return true
		}
	}
	if by := retry.Rule(); len(excluded) == 0 && (retry.Sandboxed || by != nil && by.Text == retryRule) {
		return false
	}
	return slices.ContainsFunc(s.Rules(rule.Allow), func(r *config.Rule) bool {
		call, found := exampleCall(s, r)
		return found && r.Tool == "Bash" &&
			(escapes(engine.Bash(call.subject, "", true)) || len(excluded) > 0 && escapes(engine.Bash(call.subject, "", false)))
	})
}

package report

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/document"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// language renders the report's messages.
type language struct{ printer message.Printer }

func (l language) say(m message.Message) string { return l.printer.Text(m) }

func (l language) line(m message.Message) document.Line { return document.Say(l.printer, m) }

func (l language) title() string {
	return l.say(message.New("report.title"))
}

func (l language) status(status string) (document.Tone, string) {
	switch status {
	case reach.Status(decision.Allow):
		return document.Danger, l.say(message.New("report.no-prompt"))
	case reach.Status(decision.Classifier):
		return document.Caution, l.say(message.New("report.model-decides"))
	case reach.Status(decision.Ask):
		return document.Caution, l.say(message.New("report.asks-first"))
	case reach.Status(decision.Deny):
		return document.Good, l.say(message.New("report.blocked"))
	}
	return document.Neutral, l.say(message.New("report.unknown"))
}

func (l language) route(kind string) string {
	switch reach.Kind(kind) {
	case reach.FileTool:
		return l.say(message.New("report.file-tools"))
	case reach.WebFetch:
		return "WebFetch"
	case reach.Sandboxed:
		return l.say(message.New("report.route-sandboxed"))
	case reach.Retry:
		return l.say(message.New("report.retry"))
	case reach.Excluded:
		return l.say(message.New("report.route-excluded"))
	case reach.Inline:
		return l.say(message.New("report.route-inline"))
	case reach.Reference:
		return l.say(message.New("report.route-reference"))
	case reach.Confined:
		return l.say(message.New("report.route-confined"))
	case reach.GitCopy:
		return l.say(message.New("report.route-git-copy"))
	case reach.NoSandbox:
		return l.say(message.New("report.route-no-sandbox"))
	}
	return ""
}

func (l language) action(action string) string {
	switch reach.Action(action) {
	case reach.Read:
		return l.say(message.New("report.read"))
	case reach.Write:
		return l.say(message.New("report.write"))
	}
	return l.say(message.New("report.connect-to"))
}

func (l language) outsiderKind(kind string) string {
	switch outside.Kind(kind) {
	case outside.Hook:
		return l.say(message.New("report.hook"))
	case outside.Server:
		return l.say(message.New("report.mcp-server"))
	case outside.Plugin:
		return l.say(message.New("report.plugin"))
	}
	return l.say(message.New("report.helper"))
}

func (l language) extensionKind(kind string) message.Message {
	switch kind {
	case config.SkillFile.String():
		return message.New("report.skill")
	case config.CommandFile.String():
		return message.New("report.command")
	case config.AgentFile.String():
		return message.New("report.subagent")
	}
	return message.New("report.ci-job")
}

func (l language) gate(takes string) document.Line {
	switch takes {
	case reach.NoPrompt.String():
		return document.Badge(document.Granted, l.say(message.New("report.no-prompt")))
	case reach.SkillApproval.String():
		return document.Badge(document.Caution, l.say(message.New("report.one-approval")))
	case reach.TypedCommand.String():
		return document.Badge(document.Caution, l.say(message.New("report.once-typed")))
	}
	return document.Code(takes)
}

func (l language) scope(scope string) string {
	switch scope {
	case "managed":
		return l.say(message.New("report.scope-managed"))
	case "user":
		return l.say(message.New("report.scope-user"))
	case "flag":
		return l.say(message.New("report.scope-flag"))
	case "local":
		return l.say(message.New("report.scope-local"))
	}
	return l.say(message.New("report.the-project"))
}

func (l language) severity(severity string) document.Line {
	switch severity {
	case "error":
		return document.Badge(document.Danger, l.say(message.New("report.error")))
	case "warning":
		return document.Badge(document.Caution, l.say(message.New("report.warning")))
	}
	return document.Badge(document.Neutral, l.say(message.New("report.advice")))
}

func (l language) defaultDescription(reason grant.Default) string {
	switch reason {
	case grant.WorkingDirectory:
		return l.say(message.New("report.the-project"))
	case grant.TempFolder, grant.ToolFolder:
		return l.say(message.New("report.temporary-files"))
	case grant.SharedGitFolder:
		return l.say(message.New("report.shared-git-folder"))
	case grant.ProtectedPath:
		return l.say(message.New("report.protected-paths"))
	case grant.CredentialStore:
		return l.say(message.New("report.credential-stores"))
	case grant.ClaudeState:
		return l.say(message.New("report.claude-state"))
	case grant.PublicSSHFile:
		return l.say(message.New("report.public-ssh-files"))
	case grant.NeededByTools:
		return l.say(message.New("report.needed-by-tools"))
	}
	return l.say(grant.Origin{Default: reason}.Message())
}

func (l language) modeDescription(name string) string {
	switch name {
	case decide.AcceptEditsMode:
		return l.say(message.New("report.mode-accept-edits"))
	case decide.PlanMode:
		return l.say(message.New("report.mode-plan"))
	case decide.DontAskMode:
		return l.say(message.New("report.mode-dont-ask"))
	case decide.AutoMode:
		return l.say(message.New("report.mode-auto"))
	case decide.BypassMode:
		return l.say(message.New("report.mode-bypass"))
	}
	return l.say(message.New("report.mode-default"))
}

func (g gatherer) limits() []string {
	limits := []string{
		g.say(message.New("report.limit-provider")),
		g.say(message.New("report.limit-no-certificate")),
		g.say(message.New("report.limit-reasoned", message.Text("release", string(g.Version())))),
		g.say(message.New("report.limit-prompts")),
		g.say(message.New("report.limit-copies")),
		g.say(message.New("report.limit-later")),
		g.say(message.New("report.limit-not-seen")),
	}
	if g.RepoOnly {
		limits = append(limits, g.say(message.New("report.limit-repo-only")))
	}
	if g.OS == "macos" && g.sandboxed() {
		limits = append(limits, g.say(message.New("reach.keychain")))
	}
	if g.OS != "linux" {
		limits = append(limits, g.say(message.New("report.limit-other-os")))
	}
	return append(limits, g.secretLimits()...)
}

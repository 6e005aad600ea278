package decide

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// subagent gives the subagent that makes the calls, or nil.
func (e *Engine) subagent() *config.Extension {
	if via := e.settings.Via; via != nil && via.Kind == config.AgentFile {
		return via
	}
	return nil
}

// missingTool says why the model is not offered a tool at all, if it is not.
func (e *Engine) missingTool(tool string) (Reason, bool) {
	agent := e.subagent()
	if agent == nil {
		agent = e.mainAgent()
	}
	if agent != nil {
		if by := withheldBy(agent, tool); by.Set() {
			return Reason{Message: message.New("decide.agent-lacks", message.Text("agent", agent.Name), message.Text("tool", tool)), Source: by}, true
		}
	}
	if rule.IsMCP(tool) {
		by := e.serverOffBy(tool)
		return Reason{Message: message.New("decide.server-off"), Source: by}, by.Set()
	}
	if by := e.flagWithout(tool); by.Set() {
		return Reason{Message: message.New("decide.flag-lacks", message.Text("tool", tool)), Source: by}, true
	}
	return Reason{}, false
}

// namesTool reports whether an entry of a list of tools names this one. Its scope counts for nothing.
func namesTool(tool string) func(config.Value) bool {
	return func(entry config.Value) bool {
		name, _, _ := strings.Cut(entry.Text(), "(")
		r := rule.Parse(name, rule.Deny)
		return r.MatchesTool(tool)
	}
}

func withheldBy(agent *config.Extension, tool string) config.Value {
	if i := slices.IndexFunc(agent.DisallowedTools, namesTool(tool)); i >= 0 {
		return agent.DisallowedTools[i]
	}
	forMemory := agent.Fields.At("memory").Set() && shell.OneOf(tool, "Read", "Write", "Edit")
	if forMemory || slices.ContainsFunc(agent.Tools, namesTool(tool)) {
		return config.Value{}
	}
	return agent.ToolsField
}

// flagWithout gives the flag that leaves a built-in tool out.
func (e *Engine) flagWithout(tool string) config.Value {
	switch flags := &e.settings.Flags; {
	case flags.Bare.Set() && !shell.OneOf(tool, "Bash", "PowerShell", "Read", "Edit"):
		return flags.Bare
	case slices.ContainsFunc(flags.Tools, namesTool(tool)):
		return config.Value{}
	case shell.OneOf(tool, "Bash", "PowerShell", "Monitor", "WebFetch"):
		return cmp.Or(flags.ToolsFlag, flags.Restricted)
	}
	return e.settings.Flags.ToolsFlag
}

// serverOffBy gives what keeps the tool's server from starting. A server that is written nowhere
// is taken to exist, since it may be a connector of the user's account.
func (e *Engine) serverOffBy(tool string) (by config.Value) {
	for _, server := range e.settings.WrittenServers() {
		if !strings.HasPrefix(tool, server.Tools()+"__") {
			continue
		}
		if by = server.OffBy; !by.Set() {
			return by
		}
	}
	for _, switched := range e.settings.Effective().EnabledPlugins {
		plugin, _, _ := strings.Cut(switched.Name(), "@")
		if switched.Is(jsontree.Bool) && !switched.Bool && strings.HasPrefix(tool, "mcp__plugin_"+plugin+"_") {
			return switched
		}
	}
	return by
}

package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// Via names what a call is made under. The zero Via is the main conversation.
type Via struct{ Kind, Name string }

// The kinds of Via.
const (
	// ViaSkill is a skill or command that the model invokes with the Skill tool.
	ViaSkill = "skill"
	// ViaCommand is a skill or command that the user types.
	ViaCommand = "command"
	ViaAgent   = "agent"
)

// ParseVia reads "KIND:NAME".
func ParseVia(text string) (Via, bool) {
	kind, name, _ := strings.Cut(text, ":")
	via := Via{kind, strings.TrimPrefix(name, "/")}
	return via, via.Name != "" && (kind == ViaSkill || kind == ViaCommand || kind == ViaAgent)
}

// Entry is the call with which the model gets under a skill or subagent.
func (via Via) Entry(mode string) Call {
	if via.Kind == ViaAgent {
		return Call{Tool: "Agent", Input: map[string]any{"subagent_type": via.Name}, Mode: mode}
	}
	return Call{Tool: "Skill", Input: map[string]any{"skill": via.Name}, Mode: mode}
}

// decideVia adds to the verdict what it takes to get under the skill, command or subagent.
func (e *Engine) decideVia(call Call) Verdict {
	via := call.Via
	call.Via = Via{}
	var active *config.Extension
	var how Reason
	if via.Kind == ViaAgent {
		if launch := e.Decide(via.Entry(call.Mode)); launch.Decision.Refused() {
			return launch
		}
		if isReadOnlyAgent(via.Name) && e.settings.Agent(via.Name) == nil && isEditTool(call.Tool) {
			why := message.New("decide.read-only-agent", message.Text("agent", via.Name))
			return Verdict{Decision: Deny, Mode: e.Mode(call.Mode), Because: []Reason{{Message: why}}}
		}
		active, how = e.enterAgent(via.Name)
	} else {
		active, how = e.enterSkill(via, call.Mode)
	}
	v := For(e.settings.Within(active)).Decide(call)
	v.Active, v.Because = active, append(slices.Clip(v.Because), how)
	if active != nil && len(active.Allow) > 0 && active.GrantsCancelledBy.Set() {
		v.Because = append(v.Because, Reason{Message: message.New("decide.grants-cancelled"), Source: active.GrantsCancelledBy})
	}
	return v
}

func isReadOnlyAgent(name string) bool { return name == "Explore" || name == "Plan" }

func isEditTool(tool string) bool {
	return shell.OneOf(tool, "Edit", "Write", "MultiEdit", "NotebookEdit")
}

func (e *Engine) enterAgent(name string) (*config.Extension, Reason) {
	how := Reason{Message: message.New("decide.via-agent", message.Text("name", name))}
	if agent := e.settings.Agent(name); agent != nil {
		how.Source = agent.At()
		return agent, how
	}
	if isReadOnlyAgent(name) || name == "general-purpose" {
		return nil, how
	}
	return nil, e.notLoaded(name, true)
}

func (e *Engine) enterSkill(via Via, mode string) (*config.Extension, Reason) {
	skill := e.findSkill(via.Name)
	switch {
	case skill == nil:
		return nil, e.notLoaded(via.Name, false)
	case via.Kind == ViaCommand && skill.NotForUser.Set():
		return nil, Reason{Message: message.New("decide.not-for-user", message.Text("name", via.Name)), Source: skill.NotForUser}
	}
	if command, v := e.Aborts(skill, mode); command.Set() {
		return nil, Reason{Source: command, Message: message.New("skills.aborts", message.Text("name", via.Name), message.Code("command", command.Str), message.Part("cause", v.Because[0].Message))}
	}
	if via.Kind == ViaCommand {
		return skill, Reason{Message: message.New("decide.via-command", message.Text("name", via.Name)), Source: skill.At()}
	}
	switch entry := e.Decide(via.Entry(mode)); {
	case entry.Decision.Refused():
		why := entry.Because[len(entry.Because)-1]
		why.Message = message.New("decide.not-invoked", message.Text("name", via.Name), message.Part("cause", why.Message))
		return nil, Reason{Message: why.Message, Source: why.Source}
	case entry.Decision == Ask:
		return skill, Reason{Message: message.New("decide.via-approved-skill", message.Text("name", via.Name)), Source: skill.At()}
	}
	return skill, Reason{Message: message.New("decide.via-skill", message.Text("name", via.Name)), Source: skill.At()}
}

// Aborts gives the inline command, if any, that ends a skill before it has granted anything, and the
// verdict on it. Claude Code never prompts for one. Auto mode goes on where its model would decide.
func (e *Engine) Aborts(skill *config.Extension, mode string) (config.Value, Verdict) {
	if len(skill.Commands) == 0 {
		return config.Value{}, Verdict{}
	}
	within := For(e.settings.Within(skill))
	for _, command := range skill.Commands {
		line := skill.Expand(e.settings, command.Str)
		if takesArguments(line) {
			continue // whoever invokes the skill may choose some that are allowed
		}
		v := within.Decide(Call{Tool: "Bash", Input: map[string]any{"command": line}, Mode: mode, Later: true})
		if v.Decision == Ask || v.Decision == Deny {
			return command, v
		}
	}
	return config.Value{}, Verdict{}
}

// takesArguments reports whether Claude Code fills something into an inline command.
func takesArguments(line string) bool {
	return slices.ContainsFunc(strings.Split(line, "$")[1:], func(name string) bool {
		return strings.HasPrefix(name, "ARGUMENTS") || strings.HasPrefix(name, "{CLAUDE_") || name != "" && '0' <= name[0] && name[0] <= '9'
	})
}

func (e *Engine) notLoaded(name string, agent bool) Reason {
	for _, written := range e.settings.WrittenExtensions() {
		if written.Name == name && (written.Kind == config.AgentFile) == agent {
			return Reason{Message: message.New("decide.not-loaded", message.Text("name", name), message.Part("cause", written.Off)), Source: written.At()}
		}
	}
	return Reason{Message: message.New("decide.not-found", message.Text("name", name))}
}

// findSkill also takes a plugin's skill by its short name.
func (e *Engine) findSkill(name string) *config.Extension {
	if skill := e.settings.Skill(name); skill != nil {
		return skill
	}
	for _, plugin := range e.settings.Plugins() {
		if skill := e.settings.Skill(plugin.Name + ":" + name); skill != nil {
			return skill
		}
	}
	return nil
}

// skill judges the Skill tool. A deny rule meets a skill by any of its names.
func (t *toolCall) skill(name string) outcome {
	skill := t.findSkill(name)
	if skill == nil {
		return t.named(name, because(allowedWithoutRule, message.New("decide.plain-skill")))
	}
	names := []string{skill.Name, skill.Alias}
	if skill.Plugin != nil {
		names = append(names, strings.TrimPrefix(skill.Name, skill.Plugin.Name+":"))
	}
	switch r := t.rules[rule.Deny].find(t.Tool, names, anyRule); {
	case r != nil:
		return byRule(r)
	case skill.NotForModel.Set():
		return bySetting(denied, message.New("decide.not-for-model"), skill.NotForModel)
	case skill.AsksFirst:
		return t.named(name, bySetting(unmatched, message.New("decide.skill-asks"), skill.At()))
	}
	return t.named(name, bySetting(allowedWithoutRule, message.New("decide.plain-skill"), skill.At()))
}

package reach

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/message"
)

// A Gate is what it takes before a skill, command or subagent is active. Later ones take more.
type Gate uint8

const (
	// NoPrompt means that the model can start it by itself.
	NoPrompt Gate = iota
	// SkillApproval is one yes to the skill as a whole.
	SkillApproval
	// TypedCommand means that only a person can start it, by typing its name.
	TypedCommand
	// Unusable means that nobody can.
	Unusable
)

func (g Gate) String() string {
	return [...]string{"no-prompt", "skill-approval", "typed-command", "unusable"}[g]
}

// GateOf says what it takes to use an extension in a permission mode. Nil stands for the session itself.
func GateOf(s *config.Settings, e *config.Extension, mode string) Gate {
	if e == nil {
		return NoPrompt
	}
	decideOn := func(tool string) decision.Decision {
		return decide.For(s.Session()).Decide(example.In(mode, example.Named(tool, e.Name))).Decision
	}
	if e.Kind == config.AgentFile {
		if main, _ := s.MainAgent(); main != e && decideOn("Agent").Refused() {
			return Unusable
		}
		return NoPrompt
	}
	switch d := decideOn("Skill"); {
	case e.NotForModel.Set() || d.Refused():
	case d.Unattended():
		return NoPrompt
	default:
		return SkillApproval
	}
	if e.NotForUser.Set() {
		return Unusable
	}
	return TypedCommand
}

// InlineGate is GateOf for a skill's inline commands, which a subagent that preloads the skill runs
// with no prompt. It also gives that subagent, or else the skill.
func InlineGate(s *config.Settings, skill *config.Extension, mode string) (Gate, *config.Extension) {
	if agent := config.Derive(s.Session(), findPreloads)[skill]; agent != nil {
		return NoPrompt, agent
	}
	return GateOf(s, skill, mode), skill
}

type preloads map[*config.Extension]*config.Extension

func findPreloads(s *config.Settings) preloads {
	by := preloads{}
	for _, agent := range s.Extensions() {
		for _, name := range agent.Preloads {
			if GateOf(s, agent, "") == NoPrompt {
				by[s.Skill(name.Text())] = agent
			}
		}
	}
	return by
}

// Via names an extension as explain's --via does, as in "skill:deploy". Nil gives "".
func Via(e *config.Extension) string {
	if e == nil {
		return ""
	}
	return e.Kind.String() + ":" + e.Name
}

// Under says what it takes for an extension to be active. Nil gives no message.
func Under(e *config.Extension, gate Gate) message.Message {
	switch {
	case e == nil || gate == Unusable:
		return message.Message{}
	case gate == TypedCommand:
		return message.New("reach.once-typed", message.Code("command", "/"+e.Name))
	case gate == SkillApproval:
		return message.New("reach.once-approved", message.Part("extension", Named(e)))
	}
	return message.New("reach.needs-no-approval", message.Part("extension", Named(e)))
}

// Named gives an extension as a noun phrase.
func Named(e *config.Extension) message.Message {
	return message.Keyed("extensions", e.Kind.String(), message.Code("name", e.Name))
}

// A Grantor is an extension under which more may be allowed than in the session itself.
type Grantor struct {
	*config.Extension
	// View is the settings while it is active.
	View *config.Settings
}

// gateIn is GateOf for what a grantor allows, which it does not in a mode where it aborts.
func (g Grantor) gateIn(s *config.Settings, mode string) Gate {
	if command, _ := decide.For(s.Session()).Aborts(g.Extension, mode); command.Set() {
		return Unusable
	}
	return GateOf(s, g.Extension, mode)
}

// Grantors lists the skills and commands with allow rules, the subagents with a mode of their own,
// and whatever brings a hook that approves.
func Grantors(s *config.Settings) []Grantor {
	return config.Derive(s.Session(), func(s *config.Settings) (all []Grantor) {
		for _, e := range s.Extensions() {
			if len(e.Allow) > 0 && !e.GrantsCancelledBy.Set() || e.Mode.Set() || hasApprover(s, e) {
				all = append(all, Grantor{e, s.Within(e)})
			}
		}
		return all
	})
}

// ViewOf gives the settings under an extension, sharing them with Grantors where it can.
func ViewOf(s *config.Settings, e *config.Extension) *config.Settings {
	if i := slices.IndexFunc(Grantors(s), func(g Grantor) bool { return g.Extension == e }); i >= 0 {
		return Grantors(s)[i].View
	}
	return s.Within(e)
}

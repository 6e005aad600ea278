package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// An allowance is an allow rule of the settings, or one that holds while a skill or command is in use.
type allowance struct {
	*config.Rule
	via   decide.Via
	skill *config.Extension
}

// allowances lists them all, those of the settings first.
func (p *pass) allowances() []allowance {
	return config.Derive(p.Settings, func(s *config.Settings) []allowance {
		all := make([]allowance, 0, len(s.Rules(rule.Allow)))
		for _, r := range s.Rules(rule.Allow) {
			all = append(all, allowance{Rule: r})
		}
		for _, e := range s.Extensions() {
			if len(e.Allow) == 0 || e.GrantsCancelledBy.Set() {
				continue
			}
			via := viaOf(e, reach.GateOf(s, e, defaultMode))
			for _, r := range e.Allow {
				all = append(all, allowance{r, via, e})
			}
		}
		return all
	})
}

func viaOf(e *config.Extension, gate reach.Gate) decide.Via {
	switch {
	case e == nil:
		return decide.Via{}
	case e.Kind == config.AgentFile:
		return decide.Via{Kind: decide.ViaAgent, Name: e.Name}
	case gate == reach.TypedCommand:
		return decide.Via{Kind: decide.ViaCommand, Name: e.Name}
	}
	return decide.Via{Kind: decide.ViaSkill, Name: e.Name}
}

func (a allowance) inSkill() bool { return a.via.Name != "" }

// under gives a call as made while the rule holds.
func (a allowance) under(call decide.Call) decide.Call {
	call.Via = a.via
	return call
}

// try judges a call made while the rule holds.
//
// An engine for each skill would cost more than all the checks together. So it first asks one that
// has the rules of every skill: what that refuses, each skill's refuses too, and what it allows by a
// rule that this skill or the settings have, this skill's allows too.
func (a allowance) try(s *config.Settings, call decide.Call) trial {
	if a.inSkill() && len(a.skill.Deny) == 0 && !a.skill.NotForUser.Set() {
		v := decide.For(withEverySkill(s)).Decide(call)
		by := v.Rule()
		isOwn := by != nil && (by.Source.File.Kind == config.SettingsFile || slices.ContainsFunc(a.skill.Allow, func(r *config.Rule) bool { return r.Text == by.Text }))
		if v.Decision != decide.Allow || isOwn {
			return trial{a.under(call), v}
		}
	}
	// A skill that aborts in this mode still grants in auto mode, or once its command is allowed.
	if a.inSkill() && aborts(s, a.via, call.Mode) {
		return trial{a.under(call), decide.For(reach.ViewOf(s, a.skill)).Decide(call)}
	}
	return trial{a.under(call), decide.For(s).Decide(a.under(call))}
}

func aborts(s *config.Settings, via decide.Via, mode string) bool {
	if via.Name == "" || s.Skill(via.Name) == nil {
		return false
	}
	command, _ := decide.For(s).Aborts(s.Skill(via.Name), mode)
	return command.Set()
}

func withEverySkill(s *config.Settings) *config.Settings {
	type view struct{ *config.Settings }
	return config.Derive(s, func(s *config.Settings) view {
		all, seen := &config.Extension{Kind: config.SkillFile}, map[string]bool{}
		for _, e := range s.Extensions() {
			for _, r := range e.Allow {
				if !seen[r.Text] {
					seen[r.Text], all.File, all.Allow = true, e.File, append(all.Allow, r)
				}
			}
		}
		return view{s.Within(all)}
	}).Settings
}

// qualify adds to a finding's message when the rule holds, if not always.
func (a allowance) qualify(says message.Message) message.Message {
	switch {
	case !a.inSkill():
		return says
	case a.via.Kind == decide.ViaCommand:
		return message.Join(says, message.New("finding.once-typed", message.Code("command", "/"+a.via.Name)))
	}
	return message.Join(says, message.New("finding.once-invoked", message.Code("name", a.via.Name)))
}

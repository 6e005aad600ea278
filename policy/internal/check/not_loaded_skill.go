package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// abortedSkill reports a skill or command that stops at an inline command which nothing allows.
func (p *pass) abortedSkill(e *config.Extension) {
	if !e.Loaded() {
		return
	}
	command, verdict := p.engine.Aborts(e, p.engine.Mode(""))
	if !command.Set() {
		return
	}
	f := p.report(command, message.New("skills.never-loads", message.Code("name", e.Name), message.Part("cause", verdict.Because[0].Message))).alike().costs(convenience)
	if inTerminal, _ := p.engine.Aborts(e, p.engine.StartMode()); !inTerminal.Set() {
		f.as(Info).Message = message.Join(f.Message, message.New("skills.loads-in-auto"))
	}
	f.see(verdict.Because[0].Source, message.New("skills.see-rule")).Value = e.Name
}

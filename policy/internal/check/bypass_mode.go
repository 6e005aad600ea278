package check

import (
	"path"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

func bypassMode() Check {
	return Check{ID: "bypass-mode", Level: Warning, Summary: message.New("finding.bypass-mode"), run: (*pass).bypassMode}
}

func (p *pass) bypassMode() {
	if p.engine.Mode("") != bypass {
		return
	}
	mode, noBypass := p.modeSource(), p.Effective().Permissions.NoBypass
	f := p.report(mode, message.New("finding.starts-in-bypass"))
	file := path.Join(p.Home, exampleName+".txt")
	if t := p.try(fileCall("Edit", file, bypass)); t.allowed() && !p.try(fileCall("Edit", file, defaultMode)).allowed() {
		p.prove(f, t)
	}
	f.offer(together("disable-bypass", message.New("findingfix.disable-bypass"),
		replacement(mode, defaultMode), p.setting(mode.File, noBypass.Setting, noBypass.Value, "disable")))
}

// modeSource is the value that chooses the mode that sessions start in.
func (p *pass) modeSource() config.Value {
	_, source := p.engine.ChosenMode()
	return source
}

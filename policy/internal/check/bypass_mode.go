package check

import "path"

func bypassMode(p *pass) {
	if p.engine.Mode("") != bypass {
		return
	}
	mode := p.Get("permissions.defaultMode")
	f := p.report(mode, "Every session starts in bypass mode, where each call runs without a prompt unless a deny or ask rule stops it.")
	file := path.Join(p.Home, exampleName+".txt")
	if t := p.try(fileCall("Edit", file, bypass)); t.allowed() && !p.try(fileCall("Edit", file, defaultMode)).allowed() {
		p.prove(f, t)
	}
	f.offer(together("Start in the default mode, and disable bypass mode",
		replacement(mode, defaultMode), p.setting(mode.File, "permissions.disableBypassPermissionsMode", "disable")).safeIf(true))
}

package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func writableHelper() Check {
	return Check{ID: "writable-helper", Level: Warning, Summary: message.New("finding.writable-helper"), run: (*pass).writableHelper}
}

func (p *pass) writableHelper() {
	if !p.sandboxed {
		return
	}
	p.writableByGit()
	for _, h := range outside.Commands(p.Settings) {
		seen := map[string]bool{}
		run := slices.Clip(h.Files)
		for _, code := range h.Code() {
			if code.Nested && code.File.Status != config.Absent {
				run = append(run, code.How)
			}
		}
		for _, file := range run {
			if seen[file.Path] || file.Implied && !p.Disk.Exists(file.Path) {
				continue
			}
			seen[file.Path] = true
			files := grant.Of(p.Settings).Files()
			verdict := files.Write(file.Path)
			if !verdict.Allowed() || files.Unlimited.Set() {
				continue
			}
			f := p.reportCommand(h, wordWith(h, path.Base(file.Path)),
				message.New("finding.script-writable", message.Part("helper", titleOf(h)), message.Code("script", p.Short(file.Path)))).alike()
			// Freezing a file such as package.json gets in the way of ordinary work.
			f.see(verdict.Value, message.New("finding.see-writable")).offer(p.freeze(h.Line.File, file.Path).safeIf(!file.Implied && file.Path != p.Dir))
		}
	}
}

// freeze adds an Edit rule, which binds both the file tools and the sandbox.
func (p *pass) freeze(near *config.File, target string) Fix {
	file := p.settingsNear(near)
	if file == nil || strings.ContainsAny(target, wildcards) {
		return Fix{}
	}
	return p.newRules(near, rule.Deny, "Edit("+p.rulePath(file, target)+")")
}

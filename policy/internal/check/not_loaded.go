package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/frontmatter"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

func notLoaded() Check {
	return Check{ID: "not-loaded", Level: Warning, Summary: message.New("finding.not-loaded"), run: (*pass).notLoaded}
}

func (p *pass) notLoaded() {
	p.ignoreLists()
	p.strayFiles()
	for _, loss := range reach.ParentLosses(p.Settings) {
		p.parentSettings(loss)
	}
	for _, e := range p.WrittenExtensions() {
		if page := e.File.Page; page != nil && page.Lost != nil {
			p.lostFrontMatter(e, page.Lost)
		}
		p.misnamedFields(e)
		p.abortedSkill(e)
	}
}

func (p *pass) lostFrontMatter(e *config.Extension, loss *frontmatter.Loss) {
	var lost []string
	for _, field := range loss.Meant.Members() {
		if shell.OneOf(field.Name(), "allowed-tools", "disallowed-tools", "disable-model-invocation", "hooks", "tools",
			"disallowedTools", "permissionMode", "mcpServers") {
			lost = append(lost, field.Name())
		}
	}
	if len(lost) == 0 {
		return // names and descriptions are no part of the boundary
	}
	var fix Fix
	cause := message.New("finding.yaml-invalid")
	switch loss.Reason {
	case frontmatter.NotFirst:
		cause = message.New("finding.yaml-not-first")
		fix = editing(e.File, Fix{ID: "repair", Title: message.New("findingfix.remove-blank-start"), Change: func(d *config.Draft) {
			d.Splice(e.File, 0, loss.End-len("---"), "")
		}})
		fix.Safe = !slices.ContainsFunc(lost, func(name string) bool {
			return shell.OneOf(name, "allowed-tools", "hooks", "permissionMode", "mcpServers")
		})
	case frontmatter.Unclosed:
		cause = message.New("finding.yaml-unclosed")
	}
	cost := message.New("finding.fields-lost", message.Code("name", e.Name), message.ShortList("fields", quoted(lost)))
	if !e.Loaded() {
		cost = message.New("finding.agent-lost", message.Code("name", e.Name))
	}
	p.reportAt(Span{e.File, loss.Start, loss.End}, message.Join(cause, cost)).causedBy(cause.ID).offer(fix).Value = e.Name
}

// misnamedFields reports the lists of tools that a skill spells as a subagent does, and the reverse.
func (p *pass) misnamedFields(e *config.Extension) {
	if !e.Loaded() || e.File.Page == nil {
		return
	}
	for _, member := range e.Fields.Members() {
		v, name := within(e.Fields, member), strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(member.Name(), "-", ""), "_", ""))
		var meant string
		switch isAgent := e.Kind == config.AgentFile; {
		case name == "disallowedtools" && isAgent:
			meant = "disallowedTools"
		case name == "disallowedtools":
			meant = "disallowed-tools"
		case name == "disablemodelinvocation" && !isAgent:
			meant = "disable-model-invocation"
		case name == "allowedtools" && isAgent && !e.Fields.At("tools").Set():
			meant = "tools"
		case isAgent && e.Plugin != nil && member.Name() == "hooks":
			p.reportAt(keySpan(v), message.New("finding.plugin-agent-hooks")).alike().Value = e.Name
		}
		if meant != "" && meant != member.Name() && !v.Is(jsontree.Null) {
			says := message.New("finding.field-misnamed", message.Code("key", member.Name()), message.Code("meant", meant))
			p.reportAt(keySpan(v), says).causedBy(meant).offer(renameInPlace(v, meant).safeIf(meant != "tools" && !strings.Contains(jsontree.Format(v.Node), "("))).Value = e.Name
		}
	}
}

// parentSettings reports the protections of a folder above, which a start down here leaves out.
func (p *pass) parentSettings(loss reach.ParentLoss) {
	folder := p.Dir[len(strings.TrimSuffix(path.Dir(path.Dir(loss.At.File.Path)), "/"))+1:]
	f := p.reportAt(keySpan(loss.At), message.New("finding.parent-not-loaded", message.Code("folder", folder), message.ShortList("lost", loss.Names)))
	f.Value = folder
	here := p.Main(config.SettingsFile, config.Project)
	if loss.Other || here == nil {
		return
	}
	var steps []Fix
	if loss.Sandbox {
		steps = append(steps, p.turnOnSandbox(here))
	}
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask} {
		if len(loss.Rules[effect]) > 0 {
			steps = append(steps, p.newRules(here, effect, loss.Rules[effect]...))
		}
	}
	f.offer(together("copy-here", message.New("findingfix.copy-here", message.Text("file", path.Join(folder, ".claude/settings.json"))), steps...))
}

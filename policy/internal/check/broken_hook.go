package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

func brokenHook() Check {
	return Check{ID: "broken-hook", Level: Warning, Summary: message.New("finding.broken-hook"), run: (*pass).brokenHook}
}

func (p *pass) brokenHook() {
	for _, c := range outside.Commands(p.Settings) {
		if c.Kind != outside.Hook {
			continue
		}
		p.splitFolder(c)
		if !p.scriptCannotStart(c) {
			texts := c.Texts()
			p.inventedVariable(c, texts)
			p.refusalWithoutEffect(c, texts)
		}
	}
	p.malformedHooks()
}

// failing adds what a hook's failure costs, where the hook is a guard.
func failing(c outside.Command, says message.Message) message.Message {
	if c.Name != "PreToolUse" {
		return says
	}
	return message.Join(says, message.New("finding.guard-fails-open"))
}

func (p *pass) setsVariable(name string) bool {
	return slices.ContainsFunc(p.Effective().Variables, func(v config.Value) bool { return v.Name() == name })
}

// inventedVariable reports a hook that looks for the call in its environment, and nowhere else.
func (p *pass) inventedVariable(c outside.Command, texts []outside.Text) {
	if slices.ContainsFunc(texts, func(text outside.Text) bool { return text.ReadsInput }) {
		return
	}
	for _, text := range texts {
		for _, use := range text.Invented {
			if name := text.Source[use.Start:use.End]; !p.setsVariable(name) && !strings.Contains(texts[0].Source, name+"=") {
				says := message.New("finding.variable-never-set", message.Code("variable", name))
				p.reportSign(c, text, use, says).causedBy(name)
				return
			}
		}
	}
}

// refusalWithoutEffect reports a guard whose only way to say no is one that Claude Code does not obey.
func (p *pass) refusalWithoutEffect(c outside.Command, texts []outside.Text) {
	refuses := func(text outside.Text) bool { return text.Refuses }
	namesEvent := func(text outside.Text) bool { return text.NamesEvent }
	if c.Name != "PreToolUse" && c.Name != "UserPromptSubmit" || slices.ContainsFunc(texts, refuses) || c.Value.Get("async").Value() == true {
		return
	}
	for _, text := range texts {
		exit := text.RefusingExit
		if text.Script == nil && c.Name == "PreToolUse" {
			exit = text.ExitOne
		}
		switch {
		case exit.Found():
			says := message.New("finding.exit-one", message.Part("hook", titleOf(c)))
			whole := script.Span{Start: strings.LastIndex(text.Source[:exit.Start], "exit"), End: exit.End}
			p.reportSign(c, text, whole, says).alike().offer(exitWithTwo(c, text, exit))
			return
		case text.LostDenial.Found() && c.Name == "PreToolUse" && !slices.ContainsFunc(texts, namesEvent):
			p.reportSign(c, text, text.LostDenial, message.New("finding.denial-ignored")).alike()
			return
		}
	}
}

// exitWithTwo is not safe: the hook will stop calls that it never did.
func exitWithTwo(c outside.Command, in outside.Text, one script.Span) Fix {
	title := message.New("findingfix.exit-two")
	switch {
	case in.Script != nil:
		return editing(in.Script, Fix{ID: "replace", Title: title, Change: func(d *config.Draft) { d.Splice(in.Script, one.Start, one.End, "2") }})
	case c.Argv == nil:
		return replacement(c.Line, in.Source[:one.Start]+"2"+in.Source[one.End:]).titled(title)
	}
	return Fix{}
}

// malformedHooks covers the hooks outside settings, where invalid-value and unknown-key do not look.
func (p *pass) malformedHooks() {
	var blocks []config.Value
	for _, e := range p.Extensions() {
		if e.Kind != config.AgentFile || e.Plugin == nil {
			blocks = append(blocks, e.Fields.At("hooks"))
		}
	}
	for _, file := range p.Present(config.PluginHooksFile) {
		blocks = append(blocks, file.Value("hooks"))
	}
	for _, events := range blocks {
		if !events.Set() || events.Is(jsontree.Null) {
			continue
		}
		report := schema.Validate(jsontree.Wrap("hooks", events.Node), schema.User)
		for _, fault := range report.Faults {
			if fault.Loss != schema.LosesNothing {
				p.report(within(events, fault.Node), message.Join(fault.Text, message.New("finding.hook-skipped")))
			}
		}
		for _, unknown := range report.Unknown {
			if v, meant := within(events, unknown.Node), unknown.Spelling(); meant != "" {
				p.reportAt(keySpan(v), message.New("finding.key-misspelt", message.Code("key", v.Name()), message.Code("meant", meant))).offer(renameInPlace(v, meant)).Value = dotted(v)
			}
		}
	}
}

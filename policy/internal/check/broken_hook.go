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
		before := len(p.findings)
		p.judgeHook(c)
		for _, f := range p.findings[before:] {
			if !guardsCalls(c.Name) {
				f.costs(latent)
			}
		}
	}
	p.malformedHooks()
}

func (p *pass) judgeHook(c outside.Command) {
	if p.splitFolder(c); p.scriptCannotStart(c) {
		return
	}
	h := readHook(c)
	p.relativeScript(h)
	p.needsBash(h)
	p.missingProgram(h)
	p.missesInput(h)
	p.unheardRefusal(h)
}

// A hook is a command with the texts of its code: the command line first, then each script.
type hook struct {
	outside.Command
	texts []hookText
}

type hookText struct {
	outside.Text
	// shell is nil for another language.
	shell *script.Shell
}

func readHook(c outside.Command) hook {
	h := hook{Command: c}
	for _, text := range c.Texts() {
		var parsed *script.Shell
		if text.Script == nil && c.Argv == nil && c.Value.Get("shell").Text() != "powershell" || text.Script != nil && script.IsShell(text.How, text.Source) {
			parsed = script.ParseShell(text.Source)
		}
		h.texts = append(h.texts, hookText{text, parsed})
	}
	return h
}

func (h hook) any(holds func(hookText) bool) bool { return slices.ContainsFunc(h.texts, holds) }

func (h hook) mentions(word string) bool {
	return h.any(func(text hookText) bool { return strings.Contains(text.Code, word) })
}

// splice replaces a stretch of a hook's command line or script. No such fix is safe: the hook will
// run, or refuse, where it never did.
func (h hook) splice(in hookText, at script.Span, with string, title message.Message) Fix {
	switch {
	case in.Script != nil:
		return editing(in.Script, Fix{ID: "replace", Title: title, Change: func(d *config.Draft) { d.Splice(in.Script, at.Start, at.End, with) }})
	case h.Argv == nil:
		return replacement(h.Line, in.Source[:at.Start]+with+in.Source[at.End:]).titled(title)
	}
	return Fix{}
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

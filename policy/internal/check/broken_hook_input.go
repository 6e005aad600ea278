package check

import (
	"path"
	"strings"

	"sandline/policy/message"
)

// missesInput reports a hook that looks for the call where Claude Code does not put it.
func (p *pass) missesInput(h hook) {
	readsInput := h.any(func(text hookText) bool { return text.ReadsInput })
	if !readsInput && (p.inventedVariable(h) || p.expectsArgument(h)) {
		return
	}
	for _, text := range h.texts {
		if text.shell != nil && len(text.shell.InputReads()) > 1 {
			p.reportSign(h.Command, text.Text, text.shell.InputReads()[1], failing(h.Command, message.New("hookfault.input-read-twice"))).alike()
			return
		}
		if at := text.MisplacedField(); at.Found() && isToolEvent(h.Name) && text.ReadsInput && !h.mentions("tool_input") {
			name := text.Source[at.Start:at.End]
			p.reportSign(h.Command, text.Text, at, failing(h.Command, message.New("hookfault.field-misplaced", message.Code("field", name), message.Code("meant", "tool_input."+name)))).alike()
			return
		}
	}
}

func (p *pass) inventedVariable(h hook) (found bool) {
	for _, text := range h.texts {
		for _, use := range text.Invented {
			if name := text.Source[use.Start:use.End]; !p.setsVariable(name) && !strings.Contains(h.texts[0].Source, name+"=") {
				p.reportSign(h.Command, text.Text, use, message.New("finding.variable-never-set", message.Code("variable", name))).causedBy(name)
				return true
			}
		}
	}
	return false
}

// expectsArgument reports a guard that judges its first argument, and is given none.
func (p *pass) expectsArgument(h hook) (found bool) {
	if len(h.texts) != 2 || h.Name != "PreToolUse" {
		return false
	}
	text := h.texts[1]
	if text.shell == nil || len(text.ExitTwo) == 0 && !text.RefusingExit.Found() || !strings.HasSuffix(strings.TrimRight(h.texts[0].Source, `"' `), path.Base(text.Script.Path)) {
		return false
	}
	at := text.shell.FirstArgument()
	if at.Found() {
		p.reportSign(h.Command, text.Text, at, failing(h.Command, message.New("hookfault.no-argument"))).alike()
	}
	return at.Found()
}

package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/script"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// guardsCalls reports whether the hooks of an event are there to stop something before it happens.
func guardsCalls(event string) bool { return event == "PreToolUse" || event == "UserPromptSubmit" }

// objects reports whether a refusal at an event stops something, or at least reaches the model.
func objects(event string) bool {
	return guardsCalls(event) || shell.OneOf(event, "PostToolUse", "Stop", "SubagentStop", "ConfigChange", "TaskCompleted")
}

// unheardRefusal reports the first reason for which Claude Code would not obey a hook's refusal.
func (p *pass) unheardRefusal(h hook) {
	finders := []func(hook, hookText) *Finding{p.inBackground, p.lostStatus, p.wrongWord, p.wrongShape, p.spoiltJSON, p.wrongStatus}
	if h.Name == "PermissionRequest" {
		finders = []func(hook, hookText) *Finding{p.answersNoPrompt}
	} else if !objects(h.Name) {
		return
	}
	for _, find := range finders {
		for _, text := range h.texts {
			if f := find(h, text); f != nil {
				f.alike()
				return
			}
		}
	}
}

func firstPlaces[T any](all []T) []T { return all[:min(len(all), script.MostPlaces)] }

func (h hook) inBackground() config.Value {
	for _, key := range []string{"async", "asyncRewake"} {
		if v := h.Value.At(key); v.Value() == true {
			return v
		}
	}
	return config.Value{}
}

// decisions lists the fields of a text that would refuse, if they were printed as they should be.
func (h hook) decisions(text hookText) []script.Field {
	found := text.With("decision", "block")
	if h.Name == "PreToolUse" {
		found = append(text.With("permissionDecision", "deny", "ask"), found...)
	}
	return firstPlaces(found)
}

func (p *pass) inBackground(h hook, text hookText) *Finding {
	async := h.inBackground()
	if !async.Set() || len(text.ExitTwo)+len(h.decisions(text)) == 0 || !guardsCalls(h.Name) {
		return nil
	}
	f := p.reportCommand(h.Command, within(async, async.Key), message.New("hookfault.async", message.Part("hook", titleOf(h.Command)), message.Code("key", async.Name())))
	return f.offer(removal(async).titled(message.New("hookfault.wait", message.Text("key", async.Name()))))
}

// lostStatus follows status 2 from where it is given to the end of the command line.
func (p *pass) lostStatus(h hook, text hookText) *Finding {
	if !guardsCalls(h.Name) || len(text.ExitTwo) == 0 {
		return nil
	}
	report := func(in hookText, by script.Span) *Finding {
		return p.reportSign(h.Command, in.Text, by, message.New("hookfault.status-lost", message.Part("hook", titleOf(h.Command)), message.Code("code", in.Source[by.Start:by.End])))
	}
	for _, exit := range firstPlaces(text.ExitTwo) {
		if text.shell == nil {
			break
		}
		if by := text.shell.StatusLostBy(exit.Start); by.Found() {
			return report(text, by)
		}
	}
	line := h.texts[0]
	if text.Script == nil || line.shell == nil || !strings.Contains(line.Source, path.Base(text.Script.Path)) {
		return nil
	}
	by := line.shell.StatusLostBy(strings.LastIndex(line.Source, path.Base(text.Script.Path)))
	if !by.Found() {
		return nil
	}
	f := report(line, by).seeScript(text.Script, text.ExitTwo[0])
	// After an "&&", the same words also cover a test that fails.
	if head := strings.TrimRight(line.Source[:by.Start], " "); strings.HasPrefix(line.Source[by.Start:], "||") && !strings.Contains(head, "&&") {
		f.offer(h.splice(line, script.Span{Start: len(head), End: by.End}, "", message.New("hookfault.keep-status")))
	}
	return f
}

// wrongWord reports a decision in a word that Claude Code does not know, which voids all of the JSON.
func (p *pass) wrongWord(h hook, text hookText) *Finding {
	refusals := []string{"deny", "denied", "block", "blocked", "reject", "rejected", "refuse", "disallow", "forbid"}
	for _, field := range firstPlaces(append(text.With("permissionDecision", refusals...), text.With("decision", refusals...)...)) {
		meant, isAnswer := "deny", h.Name == "PreToolUse"
		if field.Key == "decision" {
			// Scripts also use this key for their own records.
			meant, isAnswer = "block", text.IsPrinted(field) && (!h.any(func(t hookText) bool { return t.Refuses && !t.MayExitTwo }) || h.sharesLine(text, field))
		}
		if isAnswer && field.Value != meant && !text.MayExitTwoAfter(field.End) && !h.texts[0].MayExitTwo {
			says := message.New("hookfault.wrong-word", message.Code("key", field.Key), message.Code("word", field.Value), message.Code("meant", meant))
			word := script.Span{Start: field.End - len(field.Value), End: field.End}
			return p.reportSign(h.Command, text.Text, field.Span, failing(h.Command, says)).
				offer(h.splice(text, word, meant, message.New("hookfault.use-word", message.Text("word", meant))))
		}
	}
	return nil
}

// sharesLine reports whether a field stands on the line of a decision that would work without it.
func (h hook) sharesLine(text hookText, field script.Field) bool {
	return slices.ContainsFunc(h.decisions(text), func(other script.Field) bool {
		return !strings.Contains(text.Source[min(field.Start, other.Start):max(field.End, other.End)], "\n")
	})
}

// wrongShape reports a PreToolUse hook's refusal in JSON that Claude Code does not look at.
func (p *pass) wrongShape(h hook, text hookText) *Finding {
	if h.Name != "PreToolUse" || h.texts[0].MayExitTwo {
		return nil
	}
	report := func(field script.Field, says message.Message) *Finding {
		return p.reportSign(h.Command, text.Text, field.Span, says)
	}
	for _, field := range firstPlaces(text.With("permissionDecision", "deny")) {
		if text.MayExitTwoAfter(field.End) || len(text.With("decision", "block")) > 0 && !h.mentions("hookSpecificOutput") {
			continue
		}
		if !h.mentions("hookEventName") || !h.mentions("hookSpecificOutput") {
			return report(field, message.New("finding.denial-ignored"))
		}
		if event, found := h.otherEvent(text); found {
			word := script.Span{Start: event.End - len(event.Value), End: event.End}
			return report(event, failing(h.Command, message.New("hookfault.other-event", message.Code("event", event.Value)))).
				offer(h.splice(text, word, h.Name, message.New("hookfault.use-word", message.Text("word", h.Name))))
		}
	}
	if h.any(func(t hookText) bool { return t.Refuses }) {
		return nil
	}
	invented := slices.Concat(text.With("block", "true"), text.With("blocked", "true"), text.With("allow", "false"),
		text.With("continue", "false"), text.With("behavior", "deny"), text.With("action", "block", "deny"))
	if i := slices.IndexFunc(firstPlaces(invented), text.IsPrinted); i >= 0 {
		return report(invented[i], message.New("hookfault.not-a-refusal", message.Code("field", invented[i].Key+": "+invented[i].Value)))
	}
	return nil
}

// otherEvent gives the first "hookEventName" of a text, if none of them can be the hook's own event.
func (h hook) otherEvent(text hookText) (first script.Field, found bool) {
	for _, field := range text.Fields {
		switch {
		case field.Key != "hookEventName":
		case field.Value == "" || field.Value == h.Name:
			return first, false
		case !found:
			first, found = field, true
		}
	}
	return first, found
}

// spoiltJSON reports a decision that is not all of the standard output, and so is read as plain text.
func (p *pass) spoiltJSON(h hook, text hookText) *Finding {
	for _, field := range h.decisions(text) {
		if text.MayExitTwoAfter(field.End) || h.texts[0].MayExitTwo {
			continue
		}
		var stray, toStderr script.Span
		var fix Fix
		if text.shell != nil {
			stray, toStderr = text.shell.Spoiler(field.Start)
			if fix = h.splice(text, toStderr, "", message.New("hookfault.to-stdout")); stray.Found() {
				fix = h.splice(text, script.Span{Start: stray.End, End: stray.End}, " >&2", message.New("hookfault.to-stderr"))
			}
		} else if stray = text.TextPrintedBefore(field.Start); text.GoesToStderr(field.Start) {
			stray, toStderr = script.Span{}, field.Span
		}
		switch {
		case stray.Found():
			return p.reportSign(h.Command, text.Text, stray, failing(h.Command, message.New("hookfault.text-beside-json"))).offer(fix)
		case toStderr.Found():
			return p.reportSign(h.Command, text.Text, toStderr, failing(h.Command, message.New("hookfault.json-on-stderr"))).offer(fix)
		}
	}
	return nil
}

// wrongStatus reports a hook whose only way to say no is a status other than 2.
func (p *pass) wrongStatus(h hook, text hookText) *Finding {
	status := text.RefusingExit
	if text.Script == nil && h.Name == "PreToolUse" {
		status = text.ExitOne
	}
	if !status.Found() || h.inBackground().Set() || h.any(func(t hookText) bool { return t.Refuses }) {
		return nil
	}
	says := message.New("hookfault.status-unheard", message.Part("hook", titleOf(h.Command)), message.Text("status", text.Source[status.Start:status.End]))
	if guardsCalls(h.Name) {
		says = message.New("hookfault.status-no-refusal", message.Part("hook", titleOf(h.Command)), message.Text("status", text.Source[status.Start:status.End]))
	}
	whole := script.Span{Start: max(strings.LastIndex(text.Source[:status.Start], "exit"), strings.LastIndex(text.Source[:status.Start], "Exit")), End: status.End}
	return p.reportSign(h.Command, text.Text, whole, says).offer(h.splice(text, status, "2", message.New("findingfix.exit-two")))
}

// answersNoPrompt reports a PermissionRequest hook that refuses as a PreToolUse hook would.
func (p *pass) answersNoPrompt(h hook, text hookText) *Finding {
	// A script that names the other event may serve both.
	if h.mentions("behavior") || h.mentions("PreToolUse") {
		return nil
	}
	refusals := slices.Clip(text.ExitTwo)
	for _, field := range append(text.With("permissionDecision", "deny"), text.With("decision", "block", "deny")...) {
		refusals = append(refusals, field.Span)
	}
	if len(refusals) == 0 {
		return nil
	}
	return p.reportSign(h.Command, text.Text, refusals[0], message.New("hookfault.prompt-stands"))
}

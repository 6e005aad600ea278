package cli

import (
	"context"
	"strings"

	"sandline/cmd/sandline/internal/console"
	"sandline/exec/consent"
	"sandline/policy/message"
)

// ask is the consent.Asker of the terminal.
func (r *sandboxedRun) ask(ctx context.Context, q consent.Question) consent.Answer {
	say := r.console.Printer.Text
	var choices []console.Choice
	answers := map[string]consent.Answer{"": consent.Deny}
	for _, answer := range q.Choices {
		key, label := r.choice(q.Kind, answer)
		if own, given := q.Labels[answer]; given {
			label = own
		}
		choices, answers[key] = append(choices, console.Choice{Key: key, Label: say(label)}), answer
	}
	var detail strings.Builder
	for line := range strings.Lines(q.Detail) {
		detail.WriteString("  " + message.Escape(say(message.Verbatim(strings.TrimSuffix(line, "\n")))) + "\n")
	}
	return answers[r.console.AskAbout(ctx, detail.String(), say(q.Text), choices)]
}

func (r *sandboxedRun) choice(kind consent.Kind, answer consent.Answer) (key string, label message.Message) {
	switch {
	case answer == consent.Once && kind == consent.Restart:
		return "r", message.Message{}
	case answer == consent.Once:
		return "y", message.New("console.this-time")
	case answer == consent.ForSession && r.shell:
		return "s", message.New("console.for-this-shell")
	case answer == consent.ForSession:
		return "s", message.New("console.for-this-run")
	case answer == consent.Always:
		return "a", message.New("console.always")
	}
	return "n", message.New("console.deny")
}

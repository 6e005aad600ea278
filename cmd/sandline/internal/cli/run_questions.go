package cli

import (
	"context"

	"sandline/cmd/sandline/internal/console"
	"sandline/exec"
	"sandline/policy/message"
)

func (r *sandboxedRun) askHost(ctx context.Context, q exec.HostQuestion) exec.HostAnswer {
	say := r.console.Printer.Text
	lasting := message.New("console.for-this-run")
	if r.shell {
		lasting = message.New("console.for-this-shell")
	}
	choices := []console.Choice{{Key: "y", Label: say(message.New("console.this-time"))}, {Key: "s", Label: say(lasting)}}
	if q.CanSave {
		choices = append(choices, console.Choice{Key: "a", Label: say(message.New("console.always"))})
	}
	choices = append(choices, console.Choice{Key: "n", Label: say(message.New("console.deny"))})
	switch r.console.Ask(ctx, say(message.New("console.ask-host", message.Text("host", q.Host), message.Number("port", q.Port))), choices) {
	case "y":
		return exec.AllowOnce
	case "s":
		return exec.AllowForRun
	case "a":
		return exec.AllowAlways
	}
	return exec.Deny
}

func (r *sandboxedRun) askRestart(ctx context.Context, reason string) bool {
	say := r.console.Printer.Text
	return r.console.Ask(ctx, say(message.Join(message.Verbatim(reason), message.New("console.ask-restart"))), []console.Choice{
		{Key: "r", Label: say(message.New("console.restart"))}, {Key: "n", Label: say(message.New("console.not-now"))},
	}) == "r"
}

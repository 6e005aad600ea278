package verify

import (
	"fmt"
	"io"
	"strings"

	"sandline/cmd/internal/term"
	"sandline/policy/message"
)

// widestTarget keeps one long path from pushing every row off the screen.
const widestTarget = 40

// say gives a message as one line that is safe to print.
func (r Report) say(m message.Message) string { return r.printer.Escaped(m) }

// word translates an action or an outcome.
func (r Report) word(name string) string {
	return r.say(map[string]message.Message{
		"write": message.New("verify.write"), "read": message.New("verify.read"),
		"env": message.New("verify.env"), "connect": message.New("verify.connect"),
		string(allowed): message.New("verify.allowed"), string(blocked): message.New("verify.blocked"), "": message.Verbatim("-"),
	}[name])
}

// Write prints the report for a person.
func (r Report) Write(w io.Writer) {
	style := term.StyleFor(w)
	tried, failed := r.writeTable(w, style)
	verdict := style.Green(r.say(message.New("verify.all-ended", message.Number("count", tried))))
	if failed > 0 {
		verdict = style.Red(r.say(message.New("verify.some-failed", message.Number("failed", failed), message.Number("count", tried))))
	}
	if skipped := len(r.Probes) - tried; skipped > 0 {
		verdict += " " + r.say(message.New("verify.some-skipped", message.Number("count", skipped)))
	}
	if r.Inside {
		fmt.Fprintf(w, "\n%s\n  %s\n  %s\n", verdict,
			r.say(message.New("verify.tests-session", message.Text("mode", string(r.Mode)))), r.say(message.New("verify.provider-reads")))
		return
	}
	fmt.Fprintf(w, "\n%s\n  %s\n  %s\n\n", verdict,
		r.say(message.New("verify.tests-sandline", message.Text("mode", string(r.Mode)))), r.say(message.New("verify.outside-any")))
	r.ClaudeCode.Write(w)
}

func (r Report) writeTable(w io.Writer, style term.Style) (tried, failed int) {
	actionWidth, targetWidth := 7, 0
	for _, probe := range r.Probes {
		actionWidth = max(actionWidth, message.Width(r.word(probe.Action)))
		if width := message.Width(message.Escape(probe.Target)); width <= widestTarget {
			targetWidth = max(targetWidth, width)
		}
	}
	row := func(mark, action, target, expected, observed, reason string) string {
		subject := message.Pad(action, actionWidth) + " " + message.Pad(target, targetWidth)
		return strings.Join([]string{mark, subject, message.Pad(expected, 8), message.Pad(observed, 8), reason}, "  ")
	}
	fmt.Fprintln(w, style.Bold(row("    ", r.say(message.New("verify.probe")), "", r.say(message.New("verify.expected")),
		r.say(message.New("verify.observed")), r.say(message.New("verify.because")))))
	subject := ""
	for _, probe := range r.Probes {
		if probe.Subject != subject {
			heading := message.New("verify.of-claude")
			if subject = probe.Subject; subject == ofChildren {
				heading = message.New("verify.of-children")
			}
			fmt.Fprintf(w, "\n%s\n", style.Bold(r.say(heading)))
		}
		mark, reason := style.Green("ok  "), probe.Rule
		if probe.File != "" {
			reason += fmt.Sprintf(" (%s:%d)", probe.File, probe.Line)
		}
		if probe.Skipped != "" {
			mark, reason = style.Yellow("skip"), r.say(message.New("verify.not-tried", message.Text("reason", probe.Skipped)))
		} else {
			tried++
		}
		if probe.failed() {
			mark = style.Red("FAIL")
			failed++
		}
		fmt.Fprintln(w, row(mark, r.word(probe.Action), message.Escape(probe.Target), r.word(string(probe.Expected)),
			r.word(string(probe.Observed)), style.Dim(message.Escape(reason))))
	}
	return tried, failed
}

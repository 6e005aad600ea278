package verify

import (
	"cmp"
	"fmt"
	"io"
	"unicode/utf8"

	"sandline/cmd/internal/term"
	"sandline/policy/message"
)

// widestTarget keeps one long path from pushing every row off the screen.
const widestTarget = 40

// Write prints the report for a person.
func (r Report) Write(w io.Writer) {
	style := term.StyleFor(w)
	width := 0
	for _, probe := range r.Probes {
		if length := utf8.RuneCountInString(message.Escape(probe.Target)); length <= widestTarget {
			width = max(width, length)
		}
	}
	const row = "%s  %-7s %-*s  %-8s  %-8s  %s"
	fmt.Fprintln(w, style.Bold(fmt.Sprintf(row, "    ", "Probe", width, "", "Expected", "Observed", "Because")))
	tried, failed := 0, 0
	for _, probe := range r.Probes {
		mark, reason := style.Green("ok  "), probe.Rule
		if probe.File != "" {
			reason += fmt.Sprintf(" (%s:%d)", probe.File, probe.Line)
		}
		if probe.Skipped != "" {
			mark, reason = style.Yellow("skip"), "not tried: "+probe.Skipped
		} else {
			tried++
		}
		if probe.failed() {
			mark = style.Red("FAIL")
			failed++
		}
		fmt.Fprintf(w, row+"\n", mark, probe.Action, width, message.Escape(probe.Target), probe.Expected,
			cmp.Or(probe.Observed, "-"), style.Dim(message.Escape(reason)))
	}

	verdict := style.Green(fmt.Sprintf("All %d probes ended as the settings say.", tried))
	if failed > 0 {
		verdict = style.Red(fmt.Sprintf("%d of %d probes did not end as the settings say. Do not rely on this sandbox.", failed, tried))
	}
	if skipped := len(r.Probes) - tried; skipped > 0 {
		verdict += fmt.Sprintf(" %d more could not be tried.", skipped)
	}
	fmt.Fprintf(w, "\n%s\n  This tests sandline's enforcement of the settings (%s mode), not Claude Code's.\n", verdict, r.Mode)
	fmt.Fprint(w, "  File tools, hooks and MCP servers run outside any sandbox; see `sandline reach`.\n\n")
	r.ClaudeCode.Write(w)
}

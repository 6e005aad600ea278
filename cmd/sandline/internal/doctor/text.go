package doctor

import (
	"fmt"
	"io"
	"strings"

	"sandline/cmd/internal/term"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// Write prints the diagnosis for a person.
func (d Diagnosis) Write(w io.Writer) {
	d.Sandline.write(w)
	fmt.Fprintln(w)
	d.ClaudeCode.Write(w)
}

func (s Sandline) write(w io.Writer) {
	style := term.StyleFor(w)
	switch {
	case s.Ready:
		fmt.Fprintln(w, style.Green("sandline can sandbox on this machine."))
	case s.Mode != "":
		fmt.Fprintln(w, style.Red("sandline cannot sandbox in this project, so run and shell refuse."))
	default:
		fmt.Fprintln(w, style.Red("sandline cannot sandbox on this machine, so run and shell refuse."))
	}
	if s.Mode != "" {
		writeIndented(w, "  ", fmt.Sprintf("Program: %s\nMode:    %s", s.Program, describe(s.Mode)))
	}
	writeProblems(w, s.Problems)
}

func describe(mode platform.Mode) string {
	switch mode {
	case platform.ModeGuard:
		return "guard (protects names whether or not they exist, and leaves nothing on disk)"
	case platform.ModeMounts:
		return "mounts (empty folders stand in for absent protected names during a run)"
	case platform.ModeSeatbelt:
		return "seatbelt (passes its self-test here, but is otherwise unverified)"
	}
	return string(mode)
}

// Write prints the prediction for a person.
func (c ClaudeCode) Write(w io.Writer) {
	style := term.StyleFor(w)
	headline, detail := "", ""
	switch c.Outcome {
	case Sandboxed:
		headline = style.Green("Claude Code would sandbox its commands here.")
		detail = "`sandline check` shows what still gets past that sandbox."
	case Off:
		headline = style.Yellow("Claude Code would run commands with no sandbox here: the settings in force leave it off.")
		detail = `Turn it on with "sandbox": {"enabled": true, "failIfUnavailable": true}.`
	case FallsBack:
		headline = style.Red("Claude Code would fall back to no sandbox here, although the settings turn it on.")
		detail = "With sandbox.failIfUnavailable it would refuse instead."
	case RefusesToRun:
		headline = style.Red("Claude Code would refuse to work here, rather than go unprotected.")
	case CommandsBreak:
		headline = style.Red("Claude Code's sandboxed commands would all fail here.")
		detail = "The agent may then retry them outside the sandbox."
	}
	fmt.Fprintln(w, headline)
	if c.DecidedAt != "" {
		writeIndented(w, "  ", "Set at "+c.DecidedAt+".")
	}
	writeIndented(w, "  ", detail)
	writeProblems(w, c.Problems)
}

func writeProblems(w io.Writer, problems []Problem) {
	for _, problem := range problems {
		first, rest, _ := strings.Cut(problem.Message, "\n")
		writeIndented(w, "  - ", first)
		writeIndented(w, "    ", rest)
		writeIndented(w, "    ", problem.Remedy)
	}
}

func writeIndented(w io.Writer, indent, text string) {
	for line := range strings.Lines(policy.Mask(text)) {
		fmt.Fprintln(w, indent+message.Escape(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
}

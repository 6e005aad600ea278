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
	d.Sandline.write(w, d.ClaudeCode.printer)
	fmt.Fprintln(w)
	d.ClaudeCode.Write(w)
}

func (s Sandline) write(w io.Writer, p message.Printer) {
	style := term.StyleFor(w)
	paint, headline := style.Red, message.New("doctor.machine-unfit")
	switch {
	case s.Ready:
		paint, headline = style.Green, message.New("doctor.ready")
	case s.Inside:
		paint, headline = style.Yellow, message.New("doctor.inside")
	case s.Mode != "":
		headline = message.New("doctor.project-unfit")
	}
	fmt.Fprintln(w, paint(p.Text(headline)))
	if s.Mode != "" {
		writeIndented(w, "  ", p.Text(message.New("doctor.program-and-mode", message.Text("program", s.Program), message.Part("mode", describe(s.Mode)))))
	}
	writeProblems(w, s.Problems)
}

func describe(mode platform.Mode) message.Message {
	switch mode {
	case platform.ModeGuard:
		return message.New("doctor.mode-guard")
	case platform.ModeMounts:
		return message.New("doctor.mode-mounts")
	}
	return message.New("doctor.mode-seatbelt")
}

// Write prints the prediction for a person.
func (c ClaudeCode) Write(w io.Writer) {
	style, p := term.StyleFor(w), c.printer
	paint := style.Red
	var headline, detail message.Message
	switch c.Outcome {
	case Sandboxed:
		paint, headline, detail = style.Green, message.New("doctor.sandboxed"), message.New("doctor.see-check")
	case Off:
		paint, headline, detail = style.Yellow, message.New("doctor.off"), message.New("doctor.turn-on")
	case Unknown:
		paint, headline = style.Yellow, message.New("doctor.unknown")
	case FallsBack:
		headline, detail = message.New("doctor.falls-back"), message.New("doctor.could-refuse")
	case RefusesToRun:
		headline = message.New("doctor.refuses")
	case CommandsBreak:
		headline, detail = message.New("doctor.commands-fail"), message.New("doctor.may-retry")
	}
	fmt.Fprintln(w, paint(p.Text(headline)))
	if c.DecidedAt != "" {
		writeIndented(w, "  ", p.Text(message.New("doctor.set-at", message.Text("place", c.DecidedAt))))
	}
	writeIndented(w, "  ", p.Text(detail))
	writeProblems(w, c.Problems)
	writeIndented(w, "  ", p.Text(message.New("doctor.release", message.Text("name", c.Release.name))))
	writeIndented(w, "  ", c.Release.note)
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
	for _, line := range message.EscapeLines(policy.Mask(text), "  ") {
		fmt.Fprintln(w, indent+line)
	}
}

package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"sandline/cmd/internal/term"
	"sandline/policy"
	"sandline/policy/message"
)

func (r *Report) writeText(w io.Writer) error {
	out, style := bufio.NewWriter(w), term.StyleFor(w)
	for _, f := range r.Findings {
		paint := painter(style, f.Severity)
		fmt.Fprintf(out, "%s %s %s %s\n", style.Bold(message.Escape(r.position(f.Location))+":"),
			paint(f.Severity+":"), message.Escape(f.Message), style.Dim("["+f.Check+"]"))
		number := strconv.Itoa(f.Location.Line)
		margin := strings.Repeat(" ", len(number)+3)
		if line, indent, length := layOut(f.Excerpt); strings.TrimSpace(line) != "" {
			fmt.Fprintf(out, "  %s %s\n", style.Dim(number+" |"), line)
			fmt.Fprintf(out, "%s%s %s%s\n", margin, style.Dim("|"), strings.Repeat(" ", indent), paint(strings.Repeat("^", length)))
		}
		for _, note := range r.notes(f) {
			fmt.Fprintf(out, "%s%s %s\n", margin, style.Dim("="), message.Escape(note))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, style.Bold(r.summary()))
	return out.Flush()
}

func painter(style term.Style, severity string) func(string) string {
	switch severity {
	case "error":
		return style.Red
	case "warning":
		return style.Yellow
	}
	return style.Blue
}

func (r *Report) position(at policy.Location) string {
	return fmt.Sprintf("%s:%d:%d", Relative(r.Dir, at.File), at.Line, at.Column)
}

// notes are the lines that follow a finding's message.
func (r *Report) notes(f Finding) []string {
	var notes []string
	for _, related := range f.Related {
		notes = append(notes, "see "+r.position(related.Location)+": "+related.Message)
	}
	return append(notes, advice(f)...)
}

// advice gives a finding's witness and fixes.
func advice(f Finding) []string {
	var lines []string
	if f.Witness != nil {
		lines = append(lines, "witness: "+describe(f.Witness))
	}
	for i, fix := range f.Fixes {
		line := "fix: " + fix.Title
		if i > 0 {
			line = " or: " + fix.Title
		}
		if fix.Safe {
			line += " (safe)"
		}
		lines = append(lines, line)
	}
	return lines
}

func describe(w *policy.Witness) string {
	text := func(field string) string {
		value, _ := w.Input[field].(string)
		return value
	}
	outcome := "goes through with no prompt"
	if w.Decision == "ask" {
		outcome = "needs only a yes"
	}
	call := w.Tool + " of `" + cmp.Or(text("file_path"), text("url")) + "` " + outcome
	switch {
	case w.Input["dangerouslyDisableSandbox"] == true:
		call = "`" + text("command") + "`, retried outside the sandbox, " + outcome
	case w.Tool == "Bash" && !w.Sandboxed:
		call = "`" + text("command") + "` " + outcome + ", unsandboxed"
	case w.Tool == "Bash":
		call = "`" + text("command") + "` " + outcome + ", in the sandbox"
	}
	if w.Mode != "default" {
		call += " (" + w.Mode + " mode)"
	}
	return call
}

func (r *Report) summary() string {
	counts, fixable := map[string]int{}, 0
	for _, f := range r.Findings {
		counts[f.Severity]++
		if slices.ContainsFunc(f.Fixes, func(fix Fix) bool { return fix.Safe }) {
			fixable++
		}
	}
	line := "No findings"
	if len(r.Findings) > 0 {
		line = fmt.Sprintf("%s, %s, %d info", Count(counts["error"], "error"), Count(counts["warning"], "warning"), counts["info"])
	}
	if r.Projects > 1 {
		line += " in " + Count(r.Projects, "project")
	}
	if len(r.Accepted) > 0 {
		line += fmt.Sprintf("; %d accepted in .sandline.json", len(r.Accepted))
	}
	if fixable > 0 {
		line += fmt.Sprintf("; %d with a safe fix (--fix)", fixable)
	}
	return line + "."
}

// Count writes "1 error" or "2 errors".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

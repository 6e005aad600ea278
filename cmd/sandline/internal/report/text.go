package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"sandline/cmd/internal/term"
	"sandline/policy"
	"sandline/policy/message"
)

func (r *Report) writeText(w io.Writer) error {
	out, style := bufio.NewWriter(w), term.StyleFor(w)
	for _, group := range r.groups() {
		f := group[0]
		paint := painter(style, f.Severity)
		fmt.Fprintf(out, "%s %s %s %s\n", style.Bold(message.Escape(position(r.Dir, f.Location))+":"),
			paint(f.Severity+":"), message.Escape(f.Message), style.Dim("["+f.Check+"]"))
		number := strconv.Itoa(f.Location.Line)
		margin := strings.Repeat(" ", len(number)+3)
		if line, indent, length := layOut(f.Excerpt); strings.TrimSpace(line) != "" {
			fmt.Fprintf(out, "  %s %s\n", style.Dim(number+" |"), line)
			fmt.Fprintf(out, "%s%s %s%s\n", margin, style.Dim("|"), strings.Repeat(" ", indent), paint(strings.Repeat("^", length)))
		}
		for _, note := range r.notes(r.Dir, f) {
			fmt.Fprintf(out, "%s%s %s\n", margin, style.Dim("="), message.Escape(note))
		}
		for i, line := range r.others(group) {
			mark := " "
			if i == 0 {
				mark = style.Dim("=")
			}
			fmt.Fprintf(out, "%s%s %s\n", margin, mark, line)
		}
		fmt.Fprintln(out)
	}
	for _, unread := range r.Unread {
		fmt.Fprintln(out, style.Yellow(r.say(message.New("findinglist.not-read"))), message.Escape(unread.Message))
		if unread.Reason != "" {
			fmt.Fprintln(out, " ", style.Dim("="), r.Printer.Escaped(message.New("findinglist.unread-accepted", message.Text("reason", unread.Reason))))
		} else if r.Strict && unread.Value != "" {
			entry := fmt.Sprintf(`{"check": "unread", "value": %q, "reason": "…"}`, unread.Value)
			fmt.Fprintln(out, " ", style.Dim("="), r.Printer.Escaped(message.New("findinglist.accept-unread", message.Text("entry", entry))))
		}
	}
	fmt.Fprintln(out, style.Bold(r.say(r.summary())))
	if next := r.nextStep(); !next.IsZero() {
		fmt.Fprintln(out, r.Printer.Escaped(next))
	}
	return out.Flush()
}

func (r *Report) say(m message.Message) string { return r.Printer.Text(m) }

func painter(style term.Style, severity string) func(string) string {
	switch severity {
	case "error":
		return style.Red
	case "warning":
		return style.Yellow
	}
	return style.Blue
}

func position(dir string, at policy.Location) string {
	return fmt.Sprintf("%s:%d:%d", message.FromFolder(at.File, dir), at.Line, at.Column)
}

// notes are the lines that follow a finding's message, with paths from dir.
func (r *Report) notes(dir string, f Finding) []string {
	var notes []string
	for _, related := range f.Related {
		notes = append(notes, r.say(message.New("findinglist.see", message.Text("place", position(dir, related.Location)), message.Text("note", related.Message))))
	}
	return append(notes, r.advice(f)...)
}

// advice gives a finding's witness and fixes.
func (r *Report) advice(f Finding) []string {
	var lines []string
	if f.Witness != nil {
		lines = append(lines, r.say(message.New("findinglist.witness", message.Part("call", describe(f.Witness)))))
	}
	for i, fix := range f.Fixes {
		title := message.Verbatim(fix.Title)
		if fix.Safe {
			title = message.New("findinglist.safe", message.Part("title", title))
		}
		line := message.New("findinglist.fix", message.Part("title", title))
		if i > 0 {
			line = message.New("findinglist.other-fix", message.Part("title", title))
		}
		lines = append(lines, r.say(line))
	}
	return lines
}

func describe(w *policy.Witness) message.Message {
	text := func(field string) string {
		value, _ := w.Input[field].(string)
		return value
	}
	outcome := message.New("findinglist.unasked")
	switch w.Decision {
	case "ask":
		outcome = message.New("findinglist.asked")
	case "classifier":
		outcome = message.New("findinglist.left-to-model")
	}
	call := message.New("findinglist.tool-call", message.Text("tool", w.Tool), message.Text("subject", cmp.Or(text("file_path"), text("url"), text("command"))), message.Part("outcome", outcome))
	switch {
	case w.Input["dangerouslyDisableSandbox"] == true:
		call = message.New("findinglist.retry", message.Text("command", text("command")), message.Part("outcome", outcome))
	case w.Tool == "Bash" && !w.Sandboxed:
		call = message.New("findinglist.unsandboxed", message.Text("command", text("command")), message.Part("outcome", outcome))
	case w.Tool == "Bash":
		call = message.New("findinglist.sandboxed", message.Text("command", text("command")), message.Part("outcome", outcome))
	}
	if w.Via != "" {
		call = message.New("findinglist.via", message.Part("call", call), message.Text("via", w.Via))
	}
	if w.Mode != "default" {
		call = message.New("findinglist.in-mode", message.Part("call", call), message.Text("mode", w.Mode))
	}
	return call
}

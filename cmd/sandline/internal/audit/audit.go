// Package audit presents the answers of reach and diff, as text and as JSON.
package audit

import (
	"fmt"
	"strings"

	"sandline/cmd/internal/term"
	"sandline/policy"
	"sandline/policy/message"
)

// View says from where, and in what colours, an answer is seen.
type View struct {
	Dir, Home string
	Style     term.Style
	Printer   message.Printer
}

// say gives a message as one line that is safe to print.
func (v View) say(m message.Message) string { return v.Printer.Escaped(m) }

// Each row of an answer has a short label, and lines that start in one column.
const labelWidth = 10

// row writes a label and the lines that are not empty.
func (v View) row(b *strings.Builder, paint func(string) string, label string, lines ...string) {
	label = paint(message.Pad(label, labelWidth))
	for _, line := range lines {
		if line != "" {
			fmt.Fprintf(b, "  %s %s\n", label, line)
			label = message.Pad("", labelWidth)
		}
	}
}

func unpainted(text string) string { return text }

// relative spells a file of the project from its root, and leaves any other absolute.
func (v View) relative(file string) string {
	if file == v.Dir {
		return "."
	}
	if v.Dir == v.Home {
		return file
	}
	return message.FromFolder(file, v.Dir)
}

func (v View) short(file string) string {
	return message.FromHome(v.relative(file), v.Home)
}

// place gives " (file:line)", or nothing for a default.
func (v View) place(at policy.Location) string {
	if at.File == "" {
		return ""
	}
	return " " + v.Style.Dim("("+message.Escape(v.line(at))+")")
}

func (v View) line(at policy.Location) string { return fmt.Sprintf("%s:%d", v.short(at.File), at.Line) }

// aside gives a remark in brackets, or nothing.
func (v View) aside(text string) string {
	if text == "" {
		return ""
	}
	return " " + v.Style.Dim(v.say(message.New("audit.aside", message.Text("text", text))))
}

func (v View) mode(name string) string {
	return v.Style.Dim(v.say(message.New("audit.mode", message.Text("mode", name))))
}

// call writes a witness in one line, or nothing if there is none.
func (v View) call(w *policy.Witness) string {
	if w == nil {
		return ""
	}
	text := strings.TrimSpace(w.Tool + " " + w.Argument())
	if w.Tool == "Bash" {
		text = "$ " + w.Argument()
	}
	if w.Input["dangerouslyDisableSandbox"] == true {
		text = v.Printer.Text(message.New("audit.as-retry", message.Text("call", text)))
	}
	return v.Style.Blue(message.Escape(text))
}

func (v View) writeUnread(b *strings.Builder, unread []policy.Unread) {
	if len(unread) > 0 {
		fmt.Fprintln(b, v.Style.Bold(v.say(message.New("audit.unread"))))
	}
	for _, u := range unread {
		fmt.Fprintf(b, "  %s\n", message.Escape(u.Message))
	}
}

type jsonUnread struct {
	Message string `json:"message"`
	jsonPlace
}

func (v View) unreadJSON(unread []policy.Unread) []jsonUnread {
	list := []jsonUnread{}
	for _, u := range unread {
		list = append(list, jsonUnread{u.Message, v.jsonPlace(u.Location)})
	}
	return list
}

type jsonPlace struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (v View) jsonPlace(at policy.Location) jsonPlace { return jsonPlace{v.relative(at.File), at.Line} }

type jsonWay struct {
	Via   string `json:"via,omitempty"`
	Takes string `json:"takes,omitempty"`
}

func wayJSON(w policy.Way) jsonWay { return jsonWay{w.Via, w.Takes} }

type jsonWitness struct {
	Tool      string         `json:"tool"`
	Input     map[string]any `json:"input"`
	Mode      string         `json:"mode"`
	Decision  string         `json:"decision"`
	Sandboxed *bool          `json:"sandboxed,omitempty"`
}

func witnessJSON(w *policy.Witness) *jsonWitness {
	if w == nil {
		return nil
	}
	return &jsonWitness{w.Tool, w.Input, w.Mode, w.Decision, sandboxed(w.Tool, w.Decision, w.Sandboxed)}
}

// sandboxed is present only for a command that may run.
func sandboxed(tool, decision string, inSandbox bool) *bool {
	if tool != "Bash" || decision != "allow" && decision != "ask" {
		return nil
	}
	return &inSandbox
}

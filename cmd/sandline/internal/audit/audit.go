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
}

// relative spells a file of the project from its root, and leaves any other absolute.
func (v View) relative(file string) string {
	if rest, inside := strings.CutPrefix(file, v.Dir+"/"); inside && v.Dir != v.Home {
		return rest
	}
	return file
}

func (v View) short(file string) string {
	if rest, inside := strings.CutPrefix(v.relative(file), v.Home+"/"); inside {
		return "~/" + rest
	}
	return v.relative(file)
}

// place gives " (file:line)", or nothing for a default.
func (v View) place(at policy.Location, prefix string) string {
	if at.File == "" {
		return ""
	}
	return " " + v.Style.Dim(fmt.Sprintf("(%s%s:%d)", prefix, message.Escape(v.short(at.File)), at.Line))
}

func describe(w *policy.Witness) string {
	text := strings.TrimSpace(w.Tool + " " + w.Argument())
	if w.Tool == "Bash" {
		text = "$ " + w.Argument()
	}
	if w.Input["dangerouslyDisableSandbox"] == true {
		text += "   # with dangerouslyDisableSandbox"
	}
	return message.Escape(text)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

type jsonPlace struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (v View) jsonPlace(at policy.Location) jsonPlace { return jsonPlace{v.relative(at.File), at.Line} }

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

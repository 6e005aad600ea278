package outside

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// A Script is a file that a command runs, with what that would run in turn.
type Script struct {
	File *config.File
	// How is the way in which it is run, and Nested is set if it is another script that does so.
	How    script.File
	Nested bool
	script.Facts
}

// maxScripts bounds the files that are followed from one command.
const maxScripts = 32

// ScriptsOf follows the files that a command line names as code.
func ScriptsOf(s *config.Settings, line script.Facts, places script.Places) []Script {
	var all []Script
	add := func(files []script.File, nested bool) {
		for _, how := range files {
			seen := slices.ContainsFunc(all, func(other Script) bool { return other.How.Path == how.Path })
			switch {
			case how.Implied || seen:
			case len(all) == maxScripts:
				all[0].Missed = message.New("source.too-many-scripts", message.Number("limit", maxScripts)).Err()
			default:
				file := s.Script(how.Path)
				all = append(all, Script{file, how, nested, script.OfFile(how, file.Text, places)})
			}
		}
	}
	add(line.Files, false)
	for next := 0; next != len(all); next++ { // the list grows meanwhile
		add(all[next].Files, true)
	}
	return all
}

// Inline reads a command in the body of a skill, and follows its scripts.
func Inline(s *config.Settings, e *config.Extension, line config.Value) (script.Facts, []Script) {
	places := Item{Origin: e.Origin()}.Places(s)
	facts := script.OfShell(line.Str, places)
	return facts, ScriptsOf(s, facts, places)
}

// A Text is a command line or a script, with the signs in it. Spans count from the start of Source.
type Text struct {
	// Script is nil for the command line.
	Script *config.File
	Source string
	*script.Signs
	// How is the way in which a script is run.
	How script.File
}

// Texts gives the command line and then each of its scripts that exists.
func (c Command) Texts() []Text {
	line := cmp.Or(strings.Join(c.Argv, " "), c.Line.Str)
	texts := []Text{{Source: line, Signs: script.SignsIn(line)}}
	for _, code := range c.Code() {
		if code.File.Status != config.Absent {
			texts = append(texts, Text{code.File, code.File.Text, script.SignsIn(code.File.Text), code.How})
		}
	}
	return texts
}

// Approval finds where a PermissionRequest or PreToolUse hook visibly says yes. It may do so only for some calls.
func (c Command) Approval() (in Text, at script.Span) {
	if c.Hook == nil || c.Name != "PermissionRequest" && c.Name != "PreToolUse" {
		return in, at
	}
	texts := c.Texts()
	for _, text := range texts {
		approvals := text.With("behavior", "allow")
		if c.Name == "PreToolUse" {
			approvals = append(text.With("permissionDecision", "allow"), text.With("decision", "approve")...)
		}
		for _, approval := range approvals {
			// Where one script starts another, it is not the command line that gives the options.
			if len(texts) != 2 || len(approvals) > script.MostPlaces || !text.NeedsAbsentOption(approval.Start, texts[0].Source) {
				return text, approval.Span
			}
		}
	}
	return in, at
}

package policy

import (
	"cmp"
	"fmt"

	"sandline/policy/internal/config"
	"sandline/policy/internal/diff"
	"sandline/policy/message"
)

// Diff is how the boundary differs from an earlier one. Its texts have their secrets masked.
type Diff struct {
	// Changes lists the widenings first.
	Changes []Change

	lines   []diff.Line
	printer message.Printer
}

// Change is one difference in meaning.
type Change struct {
	// Direction is "widened", "narrowed" or, where it could be either, "changed".
	Direction string
	// Summary is a sentence without its full stop.
	Summary string
	// Source is the setting behind the change, if one can be named. It stands in the earlier file
	// if Removed is set.
	Source  Source
	Removed bool
	// Witness is a call that fares differently, with today's decision. It is nil for changes that
	// no call shows, such as a new hook.
	Witness       *Witness
	Before, After Outcome
}

// Outcome is what becomes of a change's witness.
type Outcome struct {
	// Text says it in words.
	Text      string
	Decision  string
	Sandboxed bool
	// Sandbox is the sandbox's own decision on what the command does, where that is what changed.
	Sandbox string
}

// Diff compares the snapshot with one in which files had other contents. Earlier holds those as
// they were stored, by path; an empty one stands for a file that did not exist.
func (s *Snapshot) Diff(earlier map[string]string) Diff {
	in := s.settings.Input
	in.Buffers = map[string]string{}
	for _, f := range s.settings.Files {
		if stored, changed := earlier[f.Path]; changed {
			in.Buffers[f.Path] = cmp.Or(stored, blank(f.Kind))
		} else if stored, buffered := s.settings.Buffers[f.Path]; buffered {
			in.Buffers[f.Path] = stored
		}
	}
	return s.DiffFrom(&Snapshot{config.Load(in)})
}

// DiffFrom compares the snapshot with an earlier one of the same folder.
func (s *Snapshot) DiffFrom(before *Snapshot) Diff {
	mask := func(text string) string { return before.Mask(s.Mask(text)) }
	d := Diff{printer: message.Printer{Language: s.settings.Language, Hide: mask}}
	for _, c := range diff.Compare(before.settings, s.settings) {
		change := Change{Direction: string(c.Direction), Summary: d.printer.Text(c.Summary), Source: Source{mask(c.Subject), locate(c.At)}, Removed: c.Removed}
		line := diff.Line{Direction: c.Direction, Summary: change.Summary, Subject: change.Source.Rule, Removed: c.Removed}
		if at := change.Source.Location; at.File != "" {
			line.Place = fmt.Sprintf("%s:%d", s.settings.Short(at.File), at.Line)
		}
		if w := c.Witness; w != nil {
			change.Witness, change.Before, change.After = witnessOf(w.Call, w.Verdict, mask), d.outcomeOf(w.Before), d.outcomeOf(w.After)
			line.Tool, line.Argument, line.Mode = w.Call.Tool, change.Witness.Argument(), w.Call.Mode
			line.Before, line.After = change.Before.Text, change.After.Text
		}
		d.Changes, d.lines = append(d.Changes, change), append(d.lines, line)
	}
	return d
}

// blank is a file that means the same as no file.
func blank(kind config.Kind) string {
	if kind == config.MCPFile {
		return `{"mcpServers": {}}`
	}
	return "{}"
}

func (d Diff) outcomeOf(o diff.Outcome) Outcome {
	return Outcome{d.printer.Text(o.Message()), string(o.Decision), o.Sandboxed, string(o.Sandbox)}
}

// Markdown writes the changes as a comment for a pull request.
func (d Diff) Markdown(revision string) string { return diff.Markdown(d.printer, revision, d.lines) }

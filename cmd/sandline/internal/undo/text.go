// Package undo shows checkpoints and restores, as text and as JSON.
package undo

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"sandline/cmd/internal/term"
	"sandline/exec/checkpoint"
	"sandline/policy"
	"sandline/policy/message"
)

const (
	// maxRows is for one checkpoint in the list of all.
	maxRows          = 8
	maxCommandLength = 200
	labelWidth       = 10
)

// Text writes for a person.
type Text struct {
	To      io.Writer
	Style   term.Style
	Printer message.Printer
}

func (t Text) words(m message.Message) string { return t.Printer.Escaped(m) }

func (t Text) say(m message.Message) { fmt.Fprintln(t.To, t.words(m)) }

// List shows checkpoints, either in full or with a few rows each.
func (t Text) List(checkpoints []checkpoint.Checkpoint, notKept []checkpoint.Omission, inFull bool) {
	if len(checkpoints) == 0 {
		t.say(message.New("undo.none"))
	}
	for i, c := range checkpoints {
		if i > 0 {
			fmt.Fprintln(t.To)
		}
		t.heading(c, inFull)
		rows := checkpoint.Folded(c.Files)
		if inFull {
			rows = each(c.Files, func(f checkpoint.File) checkpoint.Row { return checkpoint.Row{File: f} })
		}
		for n, row := range rows {
			if n == maxRows && !inFull {
				fmt.Fprintln(t.To, " ", t.Style.Dim(t.words(message.New("undo.more", message.Number("count", len(rows)-n), message.Text("id", c.ID)))))
				break
			}
			t.row(row, message.Keyed("undochange", string(row.Change)))
		}
	}
	for _, sentence := range checkpoint.NotKept(notKept) {
		fmt.Fprintln(t.To)
		t.say(sentence)
	}
}

func (t Text) heading(c checkpoint.Checkpoint, inFull bool) {
	command := policy.Mask(strings.TrimSpace(c.Command))
	if !inFull {
		command = message.Clip(command, maxCommandLength)
	}
	fmt.Fprintf(t.To, "%s  %s  %s\n", t.Style.Yellow(c.ID), t.Style.Dim(c.Start.Local().Format(time.DateTime)), t.Style.Bold(message.Escape(command)))
	if caveat := c.Caveat(); !caveat.IsZero() {
		fmt.Fprintln(t.To, " ", t.Style.Dim(t.words(caveat)))
	}
}

func (t Text) row(row checkpoint.Row, label message.Message) {
	paint := map[checkpoint.Change]func(string) string{checkpoint.Added: t.Style.Green, checkpoint.Modified: t.Style.Blue, checkpoint.Deleted: t.Style.Red}
	line := paint[row.Change](message.Pad(t.words(label), labelWidth)) + message.Escape(row.Path)
	if row.Folder {
		line += "/"
	}
	if row.Within > 0 {
		line += "  " + t.Style.Dim(t.words(message.New("undo.within", message.Number("count", row.Within))))
	}
	if row.NotKept != "" {
		line += "  " + t.Style.Dim(t.words(message.New("undo.row-not-kept", message.Part("why", row.NotKept.Message()))))
	}
	fmt.Fprintln(t.To, " ", line)
}

// Plan shows all that a restore would do.
func (t Text) Plan(plan *checkpoint.Plan) {
	t.heading(plan.Checkpoint, false)
	for _, row := range checkpoint.Folded(plan.Files) {
		t.row(row, message.Keyed("undochange", "plan-"+string(row.Change)))
	}
	t.left(plan.Left)
	if len(plan.Files) == 0 {
		t.say(message.New("undo.nothing-to-restore"))
	} else if len(plan.Running) > 0 {
		t.say(message.New("undo.still-running", message.ShortList("commands", message.Each(plan.Running, message.Quoted))))
	}
}

func (t Text) left(omissions []checkpoint.Omission) {
	for _, o := range omissions {
		fmt.Fprintln(t.To, " ", t.Style.Yellow(message.Pad(t.words(message.New("undo.left")), labelWidth))+message.Escape(o.Path)+"  "+t.Style.Dim(t.words(o.Message())))
	}
	if slices.ContainsFunc(omissions, func(o checkpoint.Omission) bool { return o.Reason == checkpoint.ChangedLater }) {
		t.say(message.New("undo.later-first"))
	}
}

// Result follows Plan, and so names only what turned out otherwise.
func (t Text) Result(plan *checkpoint.Plan, result checkpoint.Result) {
	named := map[string]bool{}
	for _, o := range plan.Left {
		named[o.Path] = true
	}
	t.left(slices.DeleteFunc(slices.Clone(result.Left), func(o checkpoint.Omission) bool { return named[o.Path] }))
	if result.Checkpoint == nil {
		t.say(message.New("undo.unchanged"))
	} else {
		t.say(message.New("undo.done", message.Number("count", len(result.Files)), message.Text("id", result.Checkpoint.ID)))
	}
}

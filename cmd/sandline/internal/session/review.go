package session

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"sandline/cmd/internal/term"
	"sandline/cmd/sandline/internal/audit"
	"sandline/exec/pending"
	"sandline/policy"
	"sandline/policy/change"
	"sandline/policy/message"
)

// A Review is the changes to settings that wait for the user's consent in one project.
type Review struct {
	in      policy.Input
	store   pending.Store
	changes []change.Change
	// shown is what they would change in the files as they are now.
	shown []change.Change
	// after holds each file's text with the changes made.
	after map[string]string
}

// Waiting finds the changes, less those that have been made in some other way since.
func Waiting(in policy.Input) (*Review, error) {
	r := &Review{in: in, store: pending.In(policy.Load(in).Boundary().PendingDir(), in.Dir), after: map[string]string{}}
	all, err := r.store.Changes()
	if err != nil {
		return nil, err
	}
	for _, file := range change.Files(all) {
		stored, err := os.ReadFile(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if r.after[file], err = change.Apply(file, string(stored), change.In(file, all)); err != nil {
			return nil, err
		}
		effective, err := change.Between(file, string(stored), r.after[file])
		if err != nil {
			return nil, err
		}
		if len(effective) > 0 {
			r.changes = append(r.changes, change.In(file, all)...)
			r.shown = append(r.shown, effective...)
		}
	}
	if done := slices.DeleteFunc(all, func(c change.Change) bool { return slices.ContainsFunc(r.changes, c.Equal) }); len(done) > 0 {
		err = r.store.Discard(done)
	}
	return r, err
}

// Empty reports whether nothing waits.
func (r *Review) Empty() bool { return len(r.changes) == 0 }

// Text shows each change, and then what they do to the boundary, in colours that suit the writer.
func (r *Review) Text(to io.Writer) string {
	printer, style := message.Printer{Language: message.LanguageOf(r.in.Language)}, term.StyleFor(to)
	in := r.in
	in.Buffers = r.after
	after := policy.Load(in)
	var text strings.Builder
	fmt.Fprintln(&text, printer.Text(message.New("claude.changes-wait")))
	for _, file := range change.Files(r.shown) {
		fmt.Fprintln(&text, " ", style.Bold(message.Escape(file)))
		for _, c := range change.In(file, r.shown) {
			fmt.Fprintln(&text, "   ", message.Escape(after.Mask(c.String())))
		}
	}
	view := audit.View{Dir: in.Dir, Home: in.Home, Style: style, Printer: printer}
	return text.String() + "\n" + view.DiffText(audit.Baseline{Revision: printer.Text(message.New("claude.present-settings"))}, after.DiffFrom(policy.Load(r.in)))
}

// Accept makes the changes that were shown.
func (r *Review) Accept() error { return r.store.Accept(r.changes) }

// Discard forgets the changes that were shown.
func (r *Review) Discard() error { return r.store.Discard(r.changes) }

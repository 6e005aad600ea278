package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sandline/cmd/internal/term"
	"sandline/cmd/sandline/internal/fixer"
	"sandline/exec/advice"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// A project is the start folder with its settings as they were read.
type project struct {
	*policy.Snapshot
	dir, home string
}

func loadProject(in policy.Input) project { return project{policy.Load(in), in.Dir, in.Home} }

func (p project) short(file string) string { return message.ShortPath(file, p.dir, p.home) }

// text is a message that is safe to print on a terminal.
func (a *app) text(m message.Message) string { return a.printer().Escaped(m) }

func (a *app) print(m message.Message) { fmt.Fprintln(a.stdout, a.text(m)) }

// A saved proposal comes with the project that it was worked out from, and the folders made for it.
type saved struct {
	project
	policy.Proposal
	created []string
}

// save works out a proposal and saves it, unless this is a dry run. If another program saves the
// same files meanwhile, it starts again from what that wrote.
func save(in policy.Input, propose func(*policy.Snapshot) (policy.Proposal, error), dryRun bool) (result saved, err error) {
	err = platform.Retry(func() (err error) {
		result.project = loadProject(in)
		if result.Proposal, err = propose(result.Snapshot); err != nil || dryRun {
			return err
		}
		made, err := makeFolders(result.Folders)
		if result.created = append(result.created, made...); err != nil {
			return err
		}
		return advice.Save(result.Snapshot, result.Edits()...)
	})
	return result, err
}

// carryOut saves a proposal, and shows its diff and notes.
func (a *app) carryOut(ctx context.Context, in policy.Input, propose func(*policy.Snapshot) (policy.Proposal, error), dryRun bool) error {
	result, err := save(in, propose, dryRun)
	if err != nil {
		return err
	}
	p, proposal, created := result.project, result.Proposal, result.created
	edits := proposal.Edits()
	for _, edit := range edits {
		a.showEdit(a.stdout, p, edit, dryRun)
	}
	for _, folder := range created {
		a.print(message.New("setup.created", message.Text("file", p.short(folder)+"/")))
	}
	if len(edits)+len(created) == 0 {
		a.print(message.New("setup.unchanged"))
	}
	if note := advice.OnGitCopy(ctx, proposal, p.short(proposal.Hides)); !note.IsZero() {
		proposal.Notes = append(proposal.Notes, a.printer().Text(note))
	}
	showNotes(a.stdout, proposal.Notes)
	return nil
}

func makeFolders(folders []string) (created []string, err error) {
	for _, folder := range folders {
		if _, err := os.Stat(folder); err == nil {
			continue
		}
		if err := os.MkdirAll(filepath.FromSlash(folder), 0o700); err != nil {
			return nil, message.New("setup.cannot-create", message.Text("folder", folder), message.Part("cause", message.Of(err))).Wrap(err)
		}
		created = append(created, folder)
	}
	return created, nil
}

func (a *app) showEdit(w io.Writer, p project, edit policy.FileEdit, pending bool) {
	var heading message.Message
	file := p.short(edit.File)
	if real, err := filepath.EvalSymlinks(edit.File); err == nil && strings.HasPrefix(edit.File, p.dir+"/") && platform.ToSlash(real) != edit.File {
		file += " -> " + p.short(platform.ToSlash(real)) // a repository's link can lead anywhere
	}
	switch {
	case pending && edit.Create:
		heading = message.New("setup.would-create", message.Text("file", file))
	case pending:
		heading = message.New("setup.would-change", message.Text("file", file))
	case edit.Create:
		heading = message.New("setup.created", message.Text("file", file))
	default:
		heading = message.New("setup.changed", message.Text("file", file))
	}
	fmt.Fprintln(w, term.StyleFor(w).Bold(a.text(heading)))
	fixer.Preview(p.Snapshot, edit).Show(w, "")
}

func showNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(w, "-", message.Escape(note))
	}
}

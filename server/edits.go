package server

import (
	"context"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

func createsFile(edits []policy.FileEdit) bool {
	return slices.ContainsFunc(edits, func(edit policy.FileEdit) bool { return edit.Create })
}

// workspaceEdit converts edits that were worked out against view.
func (c client) workspaceEdit(view *workspace.View, edits []policy.FileEdit) *protocol.WorkspaceEdit {
	var converted protocol.WorkspaceEdit
	if !c.versionedEdits {
		converted.Changes = map[uri.URI][]protocol.TextEdit{}
	}
	for _, edit := range edits {
		file := view.File(edit.File)
		changes := make([]protocol.TextEdit, len(edit.Edits))
		for i, change := range edit.Edits {
			changes[i] = protocol.TextEdit{Range: file.Mapper().Range(change.Start, change.End), NewText: change.Text}
		}
		if !c.versionedEdits {
			converted.Changes[file.URI] = changes
			continue
		}
		if edit.Create {
			// Without ignoreIfExists, some editors empty a file that has appeared meanwhile.
			converted.DocumentChanges = append(converted.DocumentChanges,
				&protocol.CreateFile{Kind: "create", URI: file.URI, Options: &protocol.CreateFileOptions{IgnoreIfExists: new(true)}})
		}
		converted.DocumentChanges = append(converted.DocumentChanges, versioned(file, changes))
	}
	return &converted
}

func versioned(file *workspace.File, changes []protocol.TextEdit) *protocol.TextDocumentEdit {
	var edit protocol.TextDocumentEdit
	edit.TextDocument.URI, edit.TextDocument.Version = file.URI, file.Version
	for i := range changes {
		edit.Edits = append(edit.Edits, &changes[i])
	}
	return &edit
}

// editResult is the answer of a command that changes settings.
type editResult struct {
	Applied bool      `json:"applied"`
	Files   []uri.URI `json:"files"`
	Notes   []string  `json:"notes,omitzero"`
	// Offers are the commands that the notes lead to.
	Offers []protocol.Command `json:"offers,omitzero"`
	// The rest is for a preview.
	Edit    *protocol.WorkspaceEdit `json:"edit,omitzero"`
	ID      string                  `json:"id,omitzero"`
	Title   string                  `json:"title,omitzero"`
	Changes []fileChange            `json:"changes,omitzero"`
}

type fileChange struct {
	URI    uri.URI `json:"uri"`
	Before string  `json:"before"`
	After  string  `json:"after"`
}

// changeID names a change by what it leads to, so it is the same in every language.
func changeID(edits []policy.FileEdit) string {
	hash := fnv.New128a()
	for _, edit := range edits {
		fmt.Fprint(hash, edit.File, "\x00", edit.Text, "\x00")
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (s *session) outdated(title string) error {
	return jsonrpc2.NewError(protocol.CodeContentModified, s.show(message.New("server.outdated", message.Text("title", title))))
}

func (s *session) preview(view *workspace.View, project *workspace.Project, p proposal, edits []policy.FileEdit) *editResult {
	result := newEditResult(view, edits)
	result.Edit, result.ID, result.Title = s.client.workspaceEdit(view, edits), changeID(edits), s.quote(p.Title)
	if len(edits) > 0 && !project.Summary().Sandboxed && project.Apply(edits).Summary().Sandboxed {
		p.Advice = slices.Insert(slices.Clone(p.Advice), 0, message.New("server.turns-sandbox-on"))
	}
	result.Notes, result.Offers = s.adviceOf(project, p)
	for _, edit := range edits {
		file := view.File(edit.File)
		result.Changes = append(result.Changes, fileChange{file.URI, file.Text, edit.Text})
	}
	return result
}

func newEditResult(view *workspace.View, edits []policy.FileEdit) *editResult {
	var result editResult
	for _, edit := range edits {
		result.Files = append(result.Files, view.File(edit.File).URI)
	}
	return &result
}

// apply has the client make the edits. If it cannot create files, new ones are
// written here once it has accepted the rest.
func (s *session) apply(ctx context.Context, view *workspace.View, title string, edits []policy.FileEdit) (*editResult, error) {
	var theirs, ours []policy.FileEdit
	for _, edit := range edits {
		s.workspace.WillWrite(edit.File, edit.Text)
		if edit.Create && !s.client.createsFiles {
			ours = append(ours, edit)
		} else {
			theirs = append(theirs, edit)
		}
	}
	if len(theirs) > 0 {
		var answer protocol.ApplyWorkspaceEditResult
		request := &protocol.ApplyWorkspaceEditParams{Label: new(s.quote(title)), Edit: *s.client.workspaceEdit(view, theirs)}
		if err := s.call(ctx, protocol.MethodWorkspaceApplyEdit, request, &answer); err != nil {
			return nil, err
		}
		if !answer.Applied {
			return nil, s.failure(message.New("server.not-applied", message.Text("title", title), message.Text("reason", orZero(answer.FailureReason))))
		}
	}
	for _, edit := range ours {
		if err := platform.WriteFile(edit.File, nil, []byte(edit.Text)); err != nil {
			return nil, err
		}
		s.workspace.Reload()
	}
	result := newEditResult(view, edits)
	result.Applied = len(edits) > 0
	return result, nil
}

// call sends the client a request. An error from the client loses its code,
// which would mislead as the answer to a request of the client's own.
func (s *session) call(ctx context.Context, method string, params, answer any) error {
	err := protocol.Call(ctx, s.conn, method, params, answer)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("the editor refused %s: %s", method, err.Error())
}

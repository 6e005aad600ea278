package server

import (
	"context"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy/message"
	"sandline/server/internal/dispatch"
)

// An actionRef lets an offer be found again, so the server need not keep any.
type actionRef struct {
	URI     uri.URI        `json:"uri"`
	Version *int32         `json:"version,omitzero"`
	Range   protocol.Range `json:"range"`
	ID      string         `json:"id"`
	// Title serves only to say which action has become outdated.
	Title string `json:"title"`
}

func (s *session) codeAction(params *protocol.CodeActionParams) (any, error) {
	m := s.menuFor(params, "")
	actions := []protocol.CommandOrCodeAction{}
	for _, o := range m.offers {
		if only := params.Context.Only; len(only) == 0 || slices.Contains(only, o.kind) || slices.Contains(only, "") {
			actions = append(actions, s.action(m, o, actionRef{params.TextDocument.URI, m.version, o.at, o.id, o.Title}))
		}
	}
	return actions, nil
}

// action takes the safest form that the client can carry out.
func (s *session) action(m *menu, o *offer, ref actionRef) protocol.CommandOrCodeAction {
	c, command := s.client, newCommand(s.quote(o.Title), commandApplyAction, ref)
	// A client that claims neither could not carry out a command either, so it gets the edit.
	if !c.actionLiterals && c.appliesEdits {
		return &command
	}
	action := &protocol.CodeAction{Title: command.Title, Kind: &o.kind}
	for _, finding := range o.findings {
		action.Diagnostics = append(action.Diagnostics, s.diagnostic(m.view, finding))
	}
	if o.preferred {
		action.IsPreferred = new(true)
	}
	switch {
	// Only a command can refuse with a reason, make folders, change a file's mode and show notes.
	case o.Executable != "", o.denied != "" && m.project.Summary().Broken, len(o.Folders)+len(o.Advice) > 0 && c.appliesEdits, createsFile(o.edits) && !c.createsFiles:
		action.Command = command
	case c.resolvesEdits:
		action.Data = command.Arguments[0]
	case !c.versionedEdits && c.appliesEdits:
		action.Command = command
	default:
		action.Edit = c.workspaceEdit(m.view, o.edits)
	}
	return action
}

// findOffer works an offer out again, against the files as they are now.
func (s *session) findOffer(ref actionRef) (*menu, *offer, error) {
	m := s.menuFor(&protocol.CodeActionParams{TextDocument: protocol.TextDocumentIdentifier{URI: ref.URI}, Range: ref.Range}, ref.ID)
	if o := m.find(ref.ID); o != nil && reflect.DeepEqual(m.version, ref.Version) {
		return m, o, nil
	}
	return nil, nil, s.outdated(ref.Title)
}

func (s *session) resolveAction(action *protocol.CodeAction) (any, error) {
	if len(action.Data) == 0 {
		return action, nil
	}
	var ref actionRef
	if err := protocol.Unmarshal(action.Data, &ref); err != nil {
		return nil, dispatch.Invalid("data: %v", err)
	}
	m, o, err := s.findOffer(ref)
	if err != nil {
		return nil, err
	}
	action.Edit = s.client.workspaceEdit(m.view, o.edits)
	if o.denied != "" {
		action.Command = newCommand(o.Title, commandAfterDenial, editArgs{place: placeOf(m.project.Folder), Path: o.denied})
	}
	return action, nil
}

func (s *session) applyAction(ref *actionRef) (any, error) {
	m, o, err := s.findOffer(*ref)
	if err == nil && o.denied != "" {
		err = s.checkEffect(m.project, o.edits)
	}
	if err != nil {
		return nil, err
	}
	return dispatch.Later(func(ctx context.Context) (any, error) {
		result, err := s.carryOut(ctx, m.view, m.project, o.proposal, o.edits)
		if err == nil && len(result.Notes) > 0 {
			s.tell(protocol.MessageTypeInfo, message.Join(message.Each(result.Notes, message.Verbatim)...))
		}
		return result, err
	}), nil
}

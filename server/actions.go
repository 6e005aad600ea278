package server

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

// An actionRef lets an offer be found again, so the server need not keep any.
type actionRef struct {
	URI     uri.URI        `json:"uri"`
	Version *int32         `json:"version,omitzero"`
	Range   protocol.Range `json:"range"`
	Title   string         `json:"title"`
}

func (s *session) codeAction(params *protocol.CodeActionParams) (any, error) {
	m := s.menuFor(params)
	actions := []protocol.CommandOrCodeAction{}
	for _, o := range m.offers {
		if only := params.Context.Only; len(only) == 0 || slices.Contains(only, o.kind) || slices.Contains(only, "") {
			actions = append(actions, s.client.action(m, o, actionRef{params.TextDocument.URI, m.version, o.at, o.Title}))
		}
	}
	return actions, nil
}

// action takes the safest form that the client can carry out.
func (c client) action(m *menu, o *offer, ref actionRef) protocol.CommandOrCodeAction {
	command := newCommand(o.Title, commandApplyAction, ref)
	// A client that claims neither could not carry out a command either, so it gets the edit.
	if !c.actionLiterals && c.appliesEdits {
		return &command
	}
	action := &protocol.CodeAction{Title: o.Title, Kind: &o.kind}
	for _, finding := range o.findings {
		at, _ := m.view.Location(finding.Location)
		action.Diagnostics = append(action.Diagnostics, c.diagnostic(m.view, finding, at.Range))
		if o.Safe && len(finding.Fixes) > 0 && finding.Fixes[0].Title == o.Title {
			action.IsPreferred = new(true)
		}
	}
	switch {
	case createsFile(o.edits) && !c.createsFiles:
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
func (s *session) findOffer(ref actionRef) (*workspace.View, *offer, error) {
	m := s.menuFor(&protocol.CodeActionParams{TextDocument: protocol.TextDocumentIdentifier{URI: ref.URI}, Range: ref.Range})
	if o := m.refs[offerKey{ref.Title, ref.Range}]; o != nil && reflect.DeepEqual(m.version, ref.Version) {
		return m.view, o, nil
	}
	return nil, nil, jsonrpc2.NewError(protocol.CodeContentModified,
		fmt.Sprintf("the settings have changed since %q was offered; ask for the actions again", ref.Title))
}

func (s *session) resolveAction(action *protocol.CodeAction) (any, error) {
	if len(action.Data) == 0 {
		return action, nil
	}
	var ref actionRef
	if err := protocol.Unmarshal(action.Data, &ref); err != nil {
		return nil, dispatch.Invalid("data: %v", err)
	}
	view, o, err := s.findOffer(ref)
	if err != nil {
		return nil, err
	}
	action.Edit = s.client.workspaceEdit(view, o.edits)
	return action, nil
}

func (s *session) applyAction(ref *actionRef) (any, error) {
	view, o, err := s.findOffer(*ref)
	if err != nil {
		return nil, err
	}
	return dispatch.Later(func(ctx context.Context) (any, error) { return s.apply(ctx, view, o.Title, o.edits) }), nil
}

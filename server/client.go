package server

import (
	"slices"

	"go.lsp.dev/protocol"

	"sandline/server/internal/dispatch"
)

// client is what the editor asked for and what it can do.
type client struct {
	initializationOptions
	encoding protocol.PositionEncodingKind

	relatedInformation bool
	linksCodes         bool

	actionLiterals bool
	resolvesEdits  bool
	appliesEdits   bool
	versionedEdits bool
	createsFiles   bool

	markdownHover      bool
	markdownCompletion bool
	snippets           bool

	refreshesLenses bool
	showsDocuments  bool
}

type initializationOptions struct {
	Trusted bool `json:"trusted"`
	Status  bool `json:"status"`
	// Questions says that the client asks about a run's hosts in that run's terminal.
	Questions bool `json:"questions"`
	// Sessions says that it takes the questions of sessions that started elsewhere in the same way.
	Sessions bool `json:"sessions"`
	// Reviews says that it can show a command's change as a diff before it is made.
	Reviews bool `json:"reviews"`
	// Quotes asks for quotation marks in place of backquotes, wherever text is not Markdown.
	Quotes bool `json:"quotes"`
}

func newClient(params *protocol.InitializeParams) (client, error) {
	var (
		general   = orZero(params.Capabilities.General)
		window    = orZero(params.Capabilities.Window)
		workspace = orZero(params.Capabilities.Workspace)
		edits     = orZero(workspace.WorkspaceEdit)
		document  = orZero(params.Capabilities.TextDocument)
		actions   = orZero(document.CodeAction)
		item      = orZero(orZero(document.Completion).CompletionItem)
	)
	c := client{
		encoding:           chooseEncoding(general.PositionEncodings),
		relatedInformation: orZero(orZero(document.PublishDiagnostics).RelatedInformation),
		linksCodes:         orZero(orZero(document.PublishDiagnostics).CodeDescriptionSupport),
		actionLiterals:     actions.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		resolvesEdits:      orZero(actions.DataSupport) && slices.Contains(actions.ResolveSupport.Properties, "edit"),
		appliesEdits:       orZero(workspace.ApplyEdit),
		// Resource operations travel in documentChanges. Neovim announces only the former.
		versionedEdits:     orZero(edits.DocumentChanges) || len(edits.ResourceOperations) > 0,
		createsFiles:       slices.Contains(edits.ResourceOperations, protocol.ResourceOperationKindCreate),
		markdownHover:      slices.Contains(orZero(document.Hover).ContentFormat, protocol.MarkupKindMarkdown),
		markdownCompletion: slices.Contains(item.DocumentationFormat, protocol.MarkupKindMarkdown),
		snippets:           orZero(item.SnippetSupport),
		refreshesLenses:    orZero(orZero(workspace.CodeLens).RefreshSupport),
		showsDocuments:     orZero(window.ShowDocument).Support,
	}
	// Lua encodes an empty table as a list, so only an object is read.
	if options := params.InitializationOptions; options.Kind() == '{' {
		if err := protocol.Unmarshal(options, &c.initializationOptions); err != nil {
			return c, dispatch.Invalid("initializationOptions: %v", err)
		}
	}
	return c, nil
}

func chooseEncoding(offered []protocol.PositionEncodingKind) protocol.PositionEncodingKind {
	for _, encoding := range offered {
		if encoding == protocol.PositionEncodingKindUTF8 || encoding == protocol.PositionEncodingKindUTF16 {
			return encoding
		}
	}
	return protocol.PositionEncodingKindUTF16
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

package server

import (
	"cmp"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

func (s *session) initialize(params *protocol.InitializeParams) (any, error) {
	client, err := newClient(params)
	if err != nil {
		return nil, err
	}
	s.client, s.machine = client, s.options.Settings
	s.machine.Language = string(message.LanguageOf(cmp.Or(s.options.Language, orZero(params.Locale), s.machine.Language)))
	s.workspace = workspace.New(s.machine, client.encoding, s.stale.raise)
	s.workspace.ChangeFolders(initialFolders(params), nil)
	return &protocol.InitializeResult{
		Capabilities: capabilities(client, s.commandNames()),
		ServerInfo:   protocol.ServerInfo{Name: "sandline", Version: protocol.NewOptional(s.options.Version)},
	}, nil
}

//nolint:staticcheck // Older clients send only the deprecated rootUri or rootPath.
func initialFolders(params *protocol.InitializeParams) []protocol.WorkspaceFolder {
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 {
		return folders
	}
	if params.RootURI != nil {
		return []protocol.WorkspaceFolder{{URI: *params.RootURI}}
	}
	if root, _ := params.RootPath.Get(); filepath.IsAbs(root) {
		return []protocol.WorkspaceFolder{{URI: uri.File(root)}}
	}
	return nil
}

func capabilities(c client, commands []string) protocol.ServerCapabilities {
	var actions protocol.CodeActionProvider = protocol.Boolean(true)
	if c.actionLiterals {
		actions = &protocol.CodeActionOptions{
			CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, protocol.CodeActionKindRefactor},
			ResolveProvider: new(true),
		}
	}
	return protocol.ServerCapabilities{
		PositionEncoding:       c.encoding,
		TextDocumentSync:       &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true)},
		HoverProvider:          protocol.Boolean(true),
		DefinitionProvider:     protocol.Boolean(true),
		CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{`"`, "("}},
		CodeLensProvider:       &protocol.CodeLensOptions{},
		CodeActionProvider:     actions,
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commands},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
		},
	}
}

func (s *session) initialized(*struct{}) error {
	s.diagnosing.Do(func() {
		s.background(s.diagnose)
		s.background(s.search)
		s.background(s.listen)
	})
	return nil
}

func (s *session) shutdown(*struct{}) (any, error) {
	s.stop()
	return nil, nil
}

func (s *session) didOpen(params *protocol.DidOpenTextDocumentParams) error {
	s.workspace.Open(params.TextDocument)
	return nil
}

func (s *session) didChange(params *protocol.DidChangeTextDocumentParams) error {
	s.workspace.Edit(params)
	return nil
}

func (s *session) didSave(params *protocol.DidSaveTextDocumentParams) error {
	s.workspace.Save(params.TextDocument.URI)
	return nil
}

func (s *session) didClose(params *protocol.DidCloseTextDocumentParams) error {
	s.workspace.Close(params.TextDocument.URI)
	return nil
}

func (s *session) didChangeFolders(params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.workspace.ChangeFolders(params.Event.Added, params.Event.Removed)
	s.foldersChanged.raise()
	return nil
}

func (s *session) didChangeDisk(*struct{}) error {
	s.workspace.Reload()
	return nil
}

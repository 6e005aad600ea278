package server

import (
	"context"
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	pages "sandline/docs/checks"
	"sandline/policy/message"
)

// pageOf gives the address of a check's page. The manual is in the binary, so the page is written
// out on first use. It is "" if that fails.
func (s *session) pageOf(check string) uri.URI {
	if known, found := s.pages.Load(check); found {
		return known.(uri.URI)
	}
	var location uri.URI
	if page, found := pages.Page(check, s.machine.Language); found {
		if file, err := s.writeDocument(check+".md", page); err == nil {
			location = uri.File(file)
		}
	}
	s.pages.Store(check, location)
	return location
}

// showDocument puts text in a file of the session's, and has the editor open it.
func (s *session) showDocument(ctx context.Context, name, text string) error {
	file, err := s.writeDocument(name, text)
	if err != nil {
		return err
	}
	var shown protocol.ShowDocumentResult
	if s.client.showsDocuments {
		request := &protocol.ShowDocumentParams{URI: uri.File(file), External: new(filepath.Ext(name) == ".html"), TakeFocus: new(true)}
		err = s.call(ctx, protocol.MethodWindowShowDocument, request, &shown)
	}
	if !shown.Success {
		s.tell(protocol.MessageTypeInfo, message.New("server.report-file", message.Text("file", file)))
	}
	return err
}

func (s *session) writeDocument(name, text string) (file string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.serving.Err(); err != nil {
		return "", err
	}
	if s.documents == "" {
		if s.documents, err = os.MkdirTemp("", "sandline-pages-"); err != nil {
			return "", err
		}
	}
	file = filepath.Join(s.documents, name)
	return file, os.WriteFile(file, []byte(text), 0o600)
}

func (s *session) removeDocuments() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.RemoveAll(s.documents); err != nil {
		s.log(err)
	}
}

package server

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy"
	"sandline/server/internal/dispatch"
)

type reportArgs struct {
	Format   string `json:"format,omitzero"`
	Language string `json:"lang,omitzero"`
	Folder   string `json:"folder,omitzero"`
	Show     bool   `json:"show,omitzero"`
}

type reportResult struct {
	Format string `json:"format"`
	Text   string `json:"text"`
}

func (s *session) report(args *reportArgs) (any, error) {
	folder, err := s.folderArgument(args.Folder)
	if err != nil {
		return nil, err
	}
	_, project := s.workspace.ViewWith(folder)
	return dispatch.Later(func(ctx context.Context) (_ any, err error) {
		result := reportResult{Format: cmp.Or(args.Format, "markdown")}
		if result.Text, err = project.Report(policy.ReportOptions{Format: result.Format, Language: args.Language}); err != nil {
			return nil, dispatch.Invalid("%s: %v", commandReport, err)
		}
		if args.Show {
			err = s.work(ctx, func(ctx context.Context) error { return s.showReport(ctx, path.Base(folder.Given), result) })
		}
		return result, err
	}), nil
}

func (s *session) showReport(ctx context.Context, project string, report reportResult) error {
	dir, err := s.reportFolder()
	if err != nil {
		return err
	}
	file := filepath.Join(dir, project+"-boundary."+strings.Replace(report.Format, "markdown", "md", 1))
	if err := os.WriteFile(file, []byte(report.Text), 0o600); err != nil {
		return err
	}
	var shown protocol.ShowDocumentResult
	if s.client.showsDocuments {
		request := &protocol.ShowDocumentParams{URI: uri.File(file), External: new(report.Format == "html"), TakeFocus: new(true)}
		err = s.ask(ctx, protocol.MethodWindowShowDocument, request, &shown)
	}
	if !shown.Success {
		s.notify(ctx, protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: "The report is in " + inert(file)})
	}
	return err
}

func (s *session) reportFolder() (_ string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reports == "" {
		s.reports, err = os.MkdirTemp("", "sandline-report-")
	}
	return s.reports, err
}

func (s *session) removeReports() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.RemoveAll(s.reports); err != nil {
		s.log(err)
	}
}

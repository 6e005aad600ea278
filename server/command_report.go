package server

import (
	"cmp"
	"context"
	"path"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
)

type reportArgs struct {
	place
	Format   string `json:"format,omitzero"`
	Language string `json:"lang,omitzero"`
	Show     bool   `json:"show,omitzero"`
	Quiet    bool   `json:"quiet,omitzero"`
}

type reportResult struct {
	Format string `json:"format"`
	Text   string `json:"text"`
}

// report describes what is saved, since it says what is in force.
func (s *session) report(args *reportArgs) (any, error) {
	folder, err := s.projectArgument(args.place)
	if err != nil {
		return nil, err
	}
	_, project := s.workspace.ViewWith(folder)
	return dispatch.Later(func(ctx context.Context) (_ any, err error) {
		result := reportResult{Format: cmp.Or(args.Format, "markdown")}
		options := policy.ReportOptions{Format: result.Format, Language: args.Language, Version: s.options.Version, Date: time.Now().Format(time.DateOnly)}
		if result.Format == "json" {
			options.Language = cmp.Or(args.Language, string(message.English)) // a program reads it
		}
		if result.Text, err = project.Saved.Report(options); err != nil {
			return nil, dispatch.Invalid("%s: %v", commandReport, err)
		}
		if len(project.Unsaved) > 0 && !args.Quiet {
			s.tell(protocol.MessageTypeInfo, message.New("server.report-unsaved", message.ShortList("files", s.fileNames(project.Unsaved))))
		}
		if args.Show {
			err = s.showDocument(ctx, path.Base(folder.Given)+"-boundary."+strings.Replace(result.Format, "markdown", "md", 1), result.Text)
		}
		return result, err
	}), nil
}

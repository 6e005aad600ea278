package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/server/internal/workspace"
)

const methodStatus = "sandline/status"

type statusParams struct {
	Projects []projectStatus `json:"projects"`
}

type projectStatus struct {
	URI      uri.URI `json:"uri"`
	Sandbox  bool    `json:"sandbox"`
	Open     bool    `json:"open"`
	Broken   bool    `json:"broken"`
	Summary  string  `json:"summary"`
	Errors   int     `json:"errors"`
	Warnings int     `json:"warnings"`
}

// publishStatus also has code lenses redrawn, since they show the same summary
// and an edit to any file can change it.
func (p *publisher) publishStatus(ctx context.Context, view *workspace.View) {
	if !p.client.Status && !p.client.refreshesLenses {
		return
	}
	var (
		status    statusParams
		summaries []string
	)
	for _, project := range view.Projects {
		latest := statusOf(project)
		status.Projects, summaries = append(status.Projects, latest), append(summaries, latest.Summary)
	}
	if p.client.Status {
		p.publish(ctx, methodStatus, methodStatus, status)
	}
	if p.client.refreshesLenses && p.summaries != nil && !slices.Equal(summaries, p.summaries) {
		p.background(func(ctx context.Context) {
			_, _ = p.conn.Call(ctx, protocol.MethodWorkspaceCodeLensRefresh, nil, nil) // A refusal leaves an old lens, no worse.
		})
	}
	p.summaries = summaries
}

func statusOf(project *workspace.Project) projectStatus {
	summary := project.Summary()
	status := projectStatus{
		URI: workspace.URIOf(project.Folder.Given), Sandbox: summary.Sandboxed, Open: summary.Open, Broken: summary.Broken, Summary: summary.Text,
	}
	for _, finding := range project.Findings() {
		switch finding.Severity {
		case "error":
			status.Errors++
		case "warning":
			status.Warnings++
		}
	}
	return status
}

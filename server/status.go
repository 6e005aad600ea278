package server

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/server/internal/workspace"
)

const methodStatus = "sandline/status"

type statusParams struct {
	Projects []*projectStatus `json:"projects"`
}

type projectStatus struct {
	URI      uri.URI `json:"uri"`
	Name     string  `json:"name"`
	Sandbox  bool    `json:"sandbox"`
	Open     bool    `json:"open"`
	Broken   bool    `json:"broken"`
	Summary  string  `json:"summary"`
	Errors   int     `json:"errors"`
	Warnings int     `json:"warnings"`
	// Problem is the first error, or else the first warning.
	Problem *protocol.Location `json:"problem,omitzero"`
	Hooks   int                `json:"hooks"`
	Servers int                `json:"servers"`
	Unread  []string           `json:"unread"`
	Unsaved bool               `json:"unsaved"`
	// Mode is the permission mode that a session starts in, and that Summary describes.
	Mode string `json:"mode"`
	// Blocked counts the recent blocks, and Sessions what runs in the sandbox now.
	Blocked  int `json:"blocked"`
	Sessions int `json:"sessions"`
	// Release names the release of Claude Code that is judged.
	Release string `json:"release"`
}

// publishStatus also has code lenses redrawn, since they show the same summary
// and an edit to any file can change it.
func (p *publisher) publishStatus(ctx context.Context, view *workspace.View) {
	if !p.client.Status && !p.client.refreshesLenses {
		return
	}
	status := statusParams{p.statuses(view)}
	if p.client.Status {
		p.publish(ctx, methodStatus, methodStatus, status)
	}
	var summaries []string
	for _, project := range view.Projects {
		summaries = append(summaries, p.lensTitle(project, project.Summary().Text))
	}
	if p.client.refreshesLenses && p.summaries != nil && !slices.Equal(summaries, p.summaries) {
		p.background(func(ctx context.Context) {
			_, _ = p.conn.Call(ctx, protocol.MethodWorkspaceCodeLensRefresh, nil, nil) // A refusal leaves an old lens, no worse.
		})
	}
	p.summaries = summaries
}

type changedParams struct {
	// Settings is set if what is saved has changed, and not only sessions, blocks or checkpoints.
	Settings bool `json:"settings"`
}

// publishChanges says when to ask for the boundary, the access to paths or the report again.
func (p *publisher) publishChanges(ctx context.Context, view *workspace.View) {
	var saved []*workspace.Project
	for _, project := range view.Projects {
		saved = append(saved, project.Saved)
	}
	settings := !slices.Equal(saved, p.saved)
	if p.saved = saved; (p.active.Swap(false) || settings) && p.client.Status {
		p.notify(ctx, "sandline/changed", changedParams{settings})
	}
}

// noteActivity has the client told that sessions, blocks or checkpoints have changed.
func (s *session) noteActivity() {
	s.active.Store(true)
	s.stale.raise()
}

// statuses counts the problems of a folder that has only servers or skills with the project around it.
func (s *session) statuses(view *workspace.View) (statuses []*projectStatus) {
	byHost := map[*workspace.Project]*projectStatus{}
	for _, project := range view.Projects {
		host := view.Host(project)
		if host.IsLoose() {
			continue
		}
		if byHost[host] == nil {
			byHost[host] = s.statusOf(view, host)
			statuses = append(statuses, byHost[host])
		}
		byHost[host].count(view, project)
	}
	return statuses
}

func (s *session) statusOf(view *workspace.View, project *workspace.Project) *projectStatus {
	summary := project.Summary()
	status := &projectStatus{
		URI: workspace.URIOf(project.Folder.Given), Name: view.NameOf(project),
		Sandbox: summary.Sandboxed, Open: summary.Open, Broken: summary.Broken, Summary: summary.Text,
		Hooks: summary.Hooks, Servers: summary.Servers, Mode: summary.Mode,
	}
	status.Blocked, status.Sessions = len(s.blocksIn(project.Folder)), len(s.sessionsIn(project.Folder))
	release := project.Release()
	status.Release = cmp.Or(release.Note, release.Name)
	for _, unread := range project.Unread() {
		status.Unread = append(status.Unread, s.quote(unread.Message))
	}
	for _, skipped := range view.Skipped(project) {
		status.Unread = append(status.Unread, s.say(skipped))
	}
	return status
}

func (status *projectStatus) count(view *workspace.View, project *workspace.Project) {
	status.Unsaved = status.Unsaved || len(project.Unsaved) > 0
	for _, finding := range view.Findings(project) {
		first := false
		switch finding.Severity {
		case "error":
			first, status.Errors = status.Errors == 0, status.Errors+1
		case "warning":
			first, status.Warnings = status.Problem == nil, status.Warnings+1
		}
		if !first {
			continue
		}
		if at, exists := view.Location(finding.Location); exists {
			status.Problem = &at
		}
	}
}

type projectParams struct {
	Path string `json:"path"`
}

type projectResult struct {
	URI  uri.URI `json:"uri"`
	Name string  `json:"name"`
	// Trusted says whether the project's settings may widen the sandbox of a run.
	Trusted bool `json:"trusted"`
}

// project says which project a file or folder chooses.
func (s *session) project(params *projectParams) (any, error) {
	folder, err := s.projectArgument(place{At: params.Path})
	if err != nil {
		return nil, err
	}
	return projectResult{workspace.URIOf(folder.Given), s.workspace.NameOf(folder), s.trusts(folder)}, nil
}

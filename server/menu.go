package server

import (
	"path"
	"slices"

	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/server/internal/document"
	"sandline/server/internal/workspace"
)

// maxFindingsWithActions keeps the menu usable when a whole file is selected.
const maxFindingsWithActions = 25

// An offer is a fix that applies at some place in a document.
type offer struct {
	proposal
	// id is equal for fixes that make the same change.
	id        string
	kind      protocol.CodeActionKind
	at        protocol.Range // asking here brings the offer up again
	findings  []policy.Finding
	preferred bool
	edits     []policy.FileEdit
}

// A menu is the offers for one request, and the state they were made against.
type menu struct {
	view    *workspace.View
	project *workspace.Project
	version *int32
	offers  []*offer
}

// menuFor may stop early once it has the offer with the wanted id, if one is given.
func (s *session) menuFor(params *protocol.CodeActionParams, wanted string) *menu {
	invoked := params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic
	if file, _ := s.workspace.View().Find(params.TextDocument.URI); file == nil {
		if !invoked {
			return &menu{}
		}
		return s.fileMenu(params)
	}

	// Edits to closed files carry no version, so they must not wait for the watcher. One that is
	// resolved later gets its fresh look then.
	if invoked || !s.client.resolvesEdits {
		s.workspace.Reload()
	}
	m := &menu{view: s.workspace.View()}
	file, projects := m.view.Find(params.TextDocument.URI)
	if file == nil {
		return m
	}
	m.version, m.project = file.Version, projects[0]
	findings := findingsAsked(file, projects, params)
	for _, finding := range findings {
		best := slices.IndexFunc(finding.Fixes, func(fix policy.Fix) bool { return fix.Safe })
		for i, fix := range finding.Fixes {
			// An editor may apply a preferred fix unseen.
			if o := m.addFor(finding, file.Range(finding.Location), fix); o != nil && i == best && !o.preferred {
				o.preferred = len(m.project.Widenings(fix)) == 0
			}
		}
	}
	project, mapper := projects[0], file.Mapper()
	if file.Kind == "settings" {
		for _, p := range s.blockProposals(project, invoked) {
			m.offer(protocol.CodeActionKindQuickFix, params.Range, p)
		}
	}
	m.add(protocol.CodeActionKindRefactor, params.Range, project.Actions(file.Path, mapper.Offset(params.Range.Start), mapper.Offset(params.Range.End))...)
	if invoked && m.find(wanted) == nil && file.Kind == "settings" && (file.Scope == "project" || file.Scope == "local") {
		s.addWholeFileOffers(m, params.Range)
	}
	m.addAcceptances(file, findings)
	if invoked && len(m.offers) == 0 && !policy.Classify(s.machine, file.Path).Known {
		return s.fileMenu(params) // a hook's script is also a file like any other
	}
	return m
}

// addWholeFileOffers takes far longer than the rest of a menu.
func (s *session) addWholeFileOffers(m *menu, at protocol.Range) {
	m.add(protocol.CodeActionKindRefactor, at, m.project.Harden())
	if p, err := s.proposeInit(m.project, &editArgs{}); err == nil {
		m.offer(protocol.CodeActionKindRefactor, at, p)
	}
	if tidying, err := m.project.Tidy(policy.TidyOptions{}); err == nil {
		m.add(protocol.CodeActionKindRefactor, at, tidying.Fix)
	}
}

// fileMenu offers to deny a file that is no settings file, or its folder.
func (s *session) fileMenu(params *protocol.CodeActionParams) *menu {
	file := workspace.PathOf(params.TextDocument.URI)
	if file == "" {
		return &menu{}
	}
	folder, found := s.workspace.ProjectOf(file)
	file, inside := folder.Locate(file)
	if !found || !inside {
		return &menu{}
	}
	view, project := s.workspace.ViewWith(folder)
	m := &menu{view: view, project: project}
	for _, target := range []string{file, path.Dir(file)} {
		m.offer(protocol.CodeActionKindRefactor, params.Range, hidingOf(project, target))
	}
	return m
}

// findingsAsked returns the findings in file that a request is about.
func findingsAsked(file *workspace.File, projects []*workspace.Project, params *protocol.CodeActionParams) (asked []policy.Finding) {
	for _, project := range projects {
		for _, finding := range project.Findings() {
			if len(asked) < maxFindingsWithActions && finding.Location.File == file.Path && asksAbout(params, file.Range(finding.Location)) {
				asked = append(asked, finding)
			}
		}
	}
	return asked
}

// addAcceptances offers one acceptance under each title: that of the first finding in the file's own
// project. Where a place has several of one check, the next is offered once that one is accepted.
func (m *menu) addAcceptances(file *workspace.File, findings []policy.Finding) {
	for _, finding := range findings {
		if finding.Ignore != nil && !slices.ContainsFunc(m.offers, func(o *offer) bool { return o.Title == finding.Ignore.Title }) {
			m.addFor(finding, file.Range(finding.Location), *finding.Ignore)
		}
	}
}

// addFor returns nil for a fix that changes nothing.
func (m *menu) addFor(finding policy.Finding, at protocol.Range, fix policy.Fix) *offer {
	o := m.offer(protocol.CodeActionKindQuickFix, at, proposalOf(fix))
	if o != nil {
		o.findings = append(o.findings, finding)
	}
	return o
}

// asksAbout also counts the diagnostics that came with the request: some
// editors send those of the whole line.
func asksAbout(params *protocol.CodeActionParams, at protocol.Range) bool {
	return !document.Before(at.End, params.Range.Start) && !document.Before(params.Range.End, at.Start) ||
		slices.ContainsFunc(params.Context.Diagnostics, func(d protocol.Diagnostic) bool { return d.Range == at })
}

func (m *menu) add(kind protocol.CodeActionKind, at protocol.Range, fixes ...policy.Fix) {
	for _, fix := range fixes {
		m.offer(kind, at, proposalOf(fix))
	}
}

// offer returns the menu's entry for a change, or nil if it changes nothing.
func (m *menu) offer(kind protocol.CodeActionKind, at protocol.Range, p proposal) *offer {
	edits := p.Edits()
	if len(edits) == 0 && p.Executable == "" {
		return nil
	}
	id := changeID(edits) + p.Executable
	if m.find(id) == nil {
		m.offers = append(m.offers, &offer{proposal: p, id: id, kind: kind, at: at, edits: edits})
	}
	return m.find(id)
}

func (m *menu) find(id string) *offer {
	if i := slices.IndexFunc(m.offers, func(o *offer) bool { return o.id == id }); i >= 0 {
		return m.offers[i]
	}
	return nil
}

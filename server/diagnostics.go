package server

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

const diagnosticSource = "sandline"

// A publisher remembers what the client has been told, to tell it only what is new.
type publisher struct {
	*session
	seed      maphash.Seed
	sent      map[string]uint64 // the hash of the last message on each topic
	shown     map[uri.URI]*basis
	summaries []string
	saved     []*workspace.Project
	buffer    []byte // is used for one message after another
}

// A basis is all that a file's diagnostics follow from. While it stays, they need no work.
type basis struct {
	version  protocol.Optional[int32]
	projects []*workspace.Project
	findings [][]policy.Finding
}

func (b *basis) equal(other *basis) bool {
	return other != nil && b.version == other.version && slices.Equal(b.projects, other.projects)
}

func (b *basis) includes(project *workspace.Project) bool {
	return slices.ContainsFunc(b.projects, func(p *workspace.Project) bool { return p.Folder == project.Folder })
}

// basesOf covers every file that is open, or in which one of the projects has a finding.
func basesOf(view *workspace.View, projects []*workspace.Project) map[uri.URI]*basis {
	bases := map[uri.URI]*basis{}
	for _, project := range projects {
		for rest := view.Findings(project); len(rest) > 0; {
			file, n := view.File(rest[0].Location.File), 1
			for n < len(rest) && rest[n].Location.File == rest[0].Location.File {
				n++
			}
			if file != nil && file.Exists {
				if bases[file.URI] == nil {
					bases[file.URI] = &basis{}
				}
				b := bases[file.URI]
				b.projects, b.findings = append(b.projects, project), append(b.findings, rest[:n])
			}
			rest = rest[n:]
		}
	}
	for location, version := range view.OpenFiles() {
		if bases[location] == nil {
			bases[location] = &basis{}
		}
		bases[location].version = protocol.NewOptional(version)
	}
	return bases
}

func (p *publisher) publishDiagnostics(ctx context.Context, view *workspace.View) {
	p.publishEdited(ctx, view)
	for i, project := range view.Projects {
		if i > 0 && len(p.stale) > 0 {
			return // The next edit comes first, and its round does the rest.
		}
		project.Findings()
	}
	bases := basesOf(view, view.Projects)
	for location := range p.shown {
		if bases[location] == nil {
			p.publish(ctx, string(location), protocol.MethodTextDocumentPublishDiagnostics,
				&protocol.PublishDiagnosticsParams{URI: location, Diagnostics: []protocol.Diagnostic{}})
			delete(p.sent, string(location))
		}
	}
	for _, location := range slices.Sorted(maps.Keys(bases)) {
		p.publishFile(ctx, view, location, bases[location])
	}
	p.shown = bases
}

// publishEdited goes first, since the user is waiting for the file that they type in. Each package
// of a monorepo reads the settings above it. Those that had no finding there are checked afterwards.
func (p *publisher) publishEdited(ctx context.Context, view *workspace.View) {
	for location, version := range view.OpenFiles() {
		last := p.shown[location]
		if last == nil || last.version == protocol.NewOptional(version) {
			continue
		}
		if file, _ := view.Find(location); file != nil {
			first := slices.DeleteFunc(slices.Clone(view.Projects), func(project *workspace.Project) bool {
				return view.Inherits(project, file.Path) && !last.includes(project)
			})
			b := basesOf(view, first)[location]
			p.publishFile(ctx, view, location, b)
			p.shown[location] = b
		}
	}
}

func (p *publisher) publishFile(ctx context.Context, view *workspace.View, location uri.URI, b *basis) {
	if !b.equal(p.shown[location]) {
		p.publish(ctx, string(location), protocol.MethodTextDocumentPublishDiagnostics,
			&protocol.PublishDiagnosticsParams{URI: location, Version: b.version, Diagnostics: p.diagnostics(view, b)})
	}
}

func (p *publisher) publish(ctx context.Context, topic, method string, params any) {
	encoded, err := protocol.AppendMarshal(p.buffer[:0], params)
	if err != nil {
		p.log(err)
		return
	}
	p.buffer = encoded
	if hash := maphash.Bytes(p.seed, encoded); hash != p.sent[topic] {
		p.sent[topic] = hash
		p.notify(ctx, method, jsonrpc2.RawMessage(encoded))
	}
}

// diagnostics gives a file that several projects read the findings of them all, each once. One that
// holds only in projects nested below the file names them.
func (s *session) diagnostics(view *workspace.View, b *basis) []protocol.Diagnostic {
	type identity struct {
		start          int
		check, message string
	}
	count := 0
	for _, own := range b.findings {
		count = max(count, len(own))
	}
	findings, onlyIn := make([]*policy.Finding, 0, count), make(map[identity][]message.Message, count)
	identify := func(f *policy.Finding) identity { return identity{f.Location.Start, f.Check, f.Message} }
	for i, project := range b.projects {
		inherited := view.Inherits(project, b.findings[i][0].Location.File)
		for j := range b.findings[i] {
			id := identify(&b.findings[i][j])
			names, seen := onlyIn[id]
			if !seen {
				findings = append(findings, &b.findings[i][j])
			}
			if onlyIn[id] = nil; inherited && (!seen || names != nil) {
				onlyIn[id] = append(names, message.Verbatim(view.NameOf(project)))
			}
		}
	}
	diagnostics := make([]protocol.Diagnostic, len(findings))
	for i, finding := range findings {
		diagnostics[i] = s.diagnostic(view, *finding)
		if names := onlyIn[identify(finding)]; names != nil {
			diagnostics[i].Message = protocol.String(s.quote(s.say(message.New("server.only-in", message.ShortList("projects", names), message.Text("finding", finding.Message)))))
		}
	}
	return diagnostics
}

func (s *session) diagnostic(view *workspace.View, finding policy.Finding) protocol.Diagnostic {
	at, _ := view.Location(finding.Location)
	diagnostic := protocol.Diagnostic{
		Range:    at.Range,
		Severity: severityOf(finding),
		Code:     protocol.String(finding.Check),
		Source:   protocol.NewOptional(diagnosticSource),
		Message:  protocol.String(s.quote(finding.Message)),
	}
	if s.client.linksCodes {
		diagnostic.CodeDescription.Href = s.pageOf(finding.Check)
	}
	for _, related := range finding.Related {
		if location, exists := view.Location(related.Location); exists && s.client.relatedInformation {
			diagnostic.RelatedInformation = append(diagnostic.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: location, Message: s.quote(related.Message)})
		}
	}
	return diagnostic
}

func severityOf(finding policy.Finding) protocol.DiagnosticSeverity {
	switch finding.Severity {
	case "error":
		return protocol.DiagnosticSeverityError
	case "warning":
		return protocol.DiagnosticSeverityWarning
	}
	return protocol.DiagnosticSeverityInformation
}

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

// basesOf covers every file that is open or has a finding.
func basesOf(view *workspace.View) map[uri.URI]*basis {
	bases := map[uri.URI]*basis{}
	for _, project := range view.Projects {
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
	bases := basesOf(view)
	for location := range p.shown {
		if bases[location] == nil {
			p.publish(ctx, string(location), protocol.MethodTextDocumentPublishDiagnostics,
				&protocol.PublishDiagnosticsParams{URI: location, Diagnostics: []protocol.Diagnostic{}})
			delete(p.sent, string(location))
		}
	}
	var edited, others []uri.URI
	for _, location := range slices.Sorted(maps.Keys(bases)) {
		switch b, last := bases[location], p.shown[location]; {
		case b.equal(last):
		case last != nil && last.version != b.version:
			edited = append(edited, location)
		default:
			others = append(others, location)
		}
	}
	// The user is waiting for the file that they type in.
	for _, location := range append(edited, others...) {
		p.publish(ctx, string(location), protocol.MethodTextDocumentPublishDiagnostics,
			&protocol.PublishDiagnosticsParams{URI: location, Version: bases[location].version, Diagnostics: p.diagnostics(view, bases[location])})
	}
	p.shown = bases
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

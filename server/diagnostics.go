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
	for location, version := range view.OpenFiles() {
		bases[location] = &basis{version: protocol.NewOptional(version)}
	}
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
	for _, location := range slices.Sorted(maps.Keys(bases)) {
		if b := bases[location]; !b.equal(p.shown[location]) {
			p.publish(ctx, string(location), protocol.MethodTextDocumentPublishDiagnostics,
				&protocol.PublishDiagnosticsParams{URI: location, Version: b.version, Diagnostics: p.diagnostics(view, b)})
		}
	}
	p.shown = bases
}

func (p *publisher) publish(ctx context.Context, topic, method string, params any) {
	encoded, err := protocol.Marshal(params)
	if err != nil {
		p.log(err)
		return
	}
	if hash := maphash.Bytes(p.seed, encoded); hash != p.sent[topic] {
		p.sent[topic] = hash
		p.notify(ctx, method, jsonrpc2.RawMessage(encoded))
	}
}

// diagnostics gives a file that several projects read the findings of them all, each once.
func (s *session) diagnostics(view *workspace.View, b *basis) []protocol.Diagnostic {
	type identity struct {
		start          int
		check, message string
	}
	seen, diagnostics := map[identity]bool{}, []protocol.Diagnostic{}
	for _, findings := range b.findings {
		diagnostics = slices.Grow(diagnostics, len(findings))
		for _, finding := range findings {
			if id := (identity{finding.Location.Start, finding.Check, finding.Message}); !seen[id] {
				seen[id], diagnostics = true, append(diagnostics, s.diagnostic(view, finding))
			}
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
		Message:  protocol.String(finding.Message),
	}
	if s.client.linksCodes {
		diagnostic.CodeDescription.Href = s.pageOf(finding.Check)
	}
	for _, related := range finding.Related {
		if location, exists := view.Location(related.Location); exists && s.client.relatedInformation {
			diagnostic.RelatedInformation = append(diagnostic.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: location, Message: related.Message})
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

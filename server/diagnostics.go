package server

import (
	"context"
	"hash/maphash"
	"maps"
	"runtime"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy"
	"sandline/server/internal/workspace"
	"sandline/watch"
)

const (
	diagnosticSource = "sandline"
	typingPause      = 10 * time.Millisecond
)

func (s *session) markStale() {
	select {
	case s.stale <- struct{}{}:
	default:
	}
}

// diagnose keeps the client's diagnostics current. It never waits for typing to
// pause: edits that arrive during one round share the next.
func (s *session) diagnose(ctx context.Context) {
	watcher := watch.New(s.workspace.Reload)
	defer watcher.Close()
	p := &publisher{session: s, seed: maphash.MakeSeed(), sent: map[string]uint64{}}
	var view *workspace.View
	var paused <-chan time.Time
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-s.stale:
			paused = nil
			if err = s.mux.Contain(func() error {
				view = s.workspace.View()
				watcher.Set(view.Watched())
				p.publishDiagnostics(ctx, view)
				return nil
			}); err == nil {
				paused = time.After(typingPause)
			}
		case <-paused:
			// What can wait is done between keystrokes, where it delays no diagnostics.
			err = s.mux.Contain(func() error {
				p.publishStatus(ctx, view)
				return nil
			})
			runtime.GC()
		}
		if err != nil {
			// Silence would pass for settings without findings. The next change gets a new try.
			p.publish(ctx, "failure", protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{
				Type: protocol.MessageTypeError, Message: "The settings could not be checked, so the diagnostics are out of date: " + err.Error(),
			})
		}
	}
}

// A publisher remembers what the client has been told, to tell it only what is new.
type publisher struct {
	*session
	seed      maphash.Seed
	sent      map[string]uint64 // the hash of the last message on each topic
	shown     []uri.URI         // the files that the last round spoke of
	summaries []string
}

func (p *publisher) publishDiagnostics(ctx context.Context, view *workspace.View) {
	files := p.client.diagnostics(view)
	for _, location := range p.shown {
		if files[location] == nil {
			p.publish(ctx, string(location), protocol.MethodTextDocumentPublishDiagnostics,
				&protocol.PublishDiagnosticsParams{URI: location, Diagnostics: []protocol.Diagnostic{}})
			delete(p.sent, string(location))
		}
	}
	p.shown = slices.Sorted(maps.Keys(files))
	for _, location := range p.shown {
		p.publish(ctx, string(location), protocol.MethodTextDocumentPublishDiagnostics, files[location])
	}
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

// diagnostics covers every file that is open or has a finding. A file that
// several projects read gets the findings of them all, each once.
func (c client) diagnostics(view *workspace.View) map[uri.URI]*protocol.PublishDiagnosticsParams {
	files := map[uri.URI]*protocol.PublishDiagnosticsParams{}
	for _, file := range view.OpenFiles() {
		files[file.URI] = &protocol.PublishDiagnosticsParams{URI: file.URI, Version: protocol.NewOptional(*file.Version), Diagnostics: []protocol.Diagnostic{}}
	}
	type identity struct {
		file           uri.URI
		start          int
		check, message string
	}
	seen := map[identity]bool{}
	for _, project := range view.Projects {
		findings := project.Findings()
		for i, finding := range findings {
			at, exists := view.Location(finding.Location)
			id := identity{at.URI, finding.Location.Start, finding.Check, finding.Message}
			if !exists || seen[id] {
				continue
			}
			seen[id] = true
			if files[at.URI] == nil {
				files[at.URI] = &protocol.PublishDiagnosticsParams{URI: at.URI}
			}
			file := files[at.URI]
			if len(file.Diagnostics) == 0 {
				file.Diagnostics = make([]protocol.Diagnostic, 0, len(findings)-i)
			}
			file.Diagnostics = append(file.Diagnostics, c.diagnostic(view, finding, at.Range))
		}
	}
	return files
}

func (c client) diagnostic(view *workspace.View, finding policy.Finding, at protocol.Range) protocol.Diagnostic {
	diagnostic := protocol.Diagnostic{
		Range:    at,
		Severity: severityOf(finding),
		Code:     protocol.String(finding.Check),
		Source:   protocol.NewOptional(diagnosticSource),
		Message:  protocol.String(finding.Message),
	}
	for _, related := range finding.Related {
		if location, exists := view.Location(related.Location); exists && c.relatedInformation {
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

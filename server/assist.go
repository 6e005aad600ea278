package server

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/markdown"
	"sandline/server/internal/workspace"
)

// A cursor is a place in a settings file.
type cursor struct {
	view    *workspace.View
	project *workspace.Project
	file    *workspace.File
	offset  int
}

// cursorAt returns false for a place in any other file.
func (s *session) cursorAt(params protocol.TextDocumentPositionParams) (cursor, bool) {
	view := s.workspace.View()
	file, projects := view.Find(params.TextDocument.URI)
	if file == nil {
		return cursor{}, false
	}
	return cursor{view, projects[0], file, file.Mapper().Offset(params.Position)}, true
}

func (s *session) hover(params *protocol.HoverParams) (any, error) {
	at, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	hover, ok := at.project.Hover(at.file.Path, at.offset)
	if !ok {
		return nil, nil
	}
	return dispatch.Later(func(ctx context.Context) (any, error) {
		if at.file.Kind == "settings" {
			if history := s.usageOf(ctx, at.project.Folder); history != nil {
				hover.Markdown = strings.TrimSpace(hover.Markdown + "\n\n" + at.project.RuleUse(history, at.file.Path, at.offset))
			}
		}
		return &protocol.Hover{Contents: markup(hover.Markdown, s.client.markdownHover), Range: new(at.file.Mapper().Range(hover.Start, hover.End))}, nil
	}), nil
}

func markup(text string, rendered bool) *protocol.MarkupContent {
	if rendered {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: markdown.Plain(text)}
}

func (s *session) completion(params *protocol.CompletionParams) (any, error) {
	at, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	// What is on offer changes with what is typed, as from a tool's name to its rules.
	list := &protocol.CompletionList{IsIncomplete: true, Items: []protocol.CompletionItem{}}
	for i, completion := range at.project.Complete(at.file.Path, at.offset) {
		item := s.client.completionItem(completion, at.file.Mapper().Range(completion.Start, completion.End))
		if comma := completion.Comma; comma > 0 {
			item.AdditionalTextEdits = []protocol.TextEdit{{Range: at.file.Mapper().Range(comma, comma), NewText: ","}}
		}
		item.SortText = protocol.NewOptional(fmt.Sprintf("%04d", i))
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (c client) completionItem(completion policy.Completion, replaced protocol.Range) protocol.CompletionItem {
	edit := &protocol.TextEdit{Range: replaced, NewText: completion.Text}
	item := protocol.CompletionItem{Label: completion.Label, Kind: completionKind(completion.Kind), TextEdit: edit}
	if c.snippets && completion.Snippet != "" {
		edit.NewText, item.InsertTextFormat = completion.Snippet, protocol.InsertTextFormatSnippet
	}
	if completion.Filter != "" {
		item.FilterText.Set(completion.Filter)
	}
	if completion.Detail != "" {
		item.Detail.Set(completion.Detail)
	}
	switch {
	case completion.Markdown == "":
	case c.markdownCompletion:
		item.Documentation = markup(completion.Markdown, true)
	default:
		item.Documentation = protocol.String(markdown.Plain(completion.Markdown))
	}
	return item
}

func completionKind(kind string) protocol.CompletionItemKind {
	switch kind {
	case "key":
		return protocol.CompletionItemKindProperty
	case "rule":
		return protocol.CompletionItemKindSnippet
	case "tool":
		return protocol.CompletionItemKindFunction
	case "server":
		return protocol.CompletionItemKindModule
	}
	return protocol.CompletionItemKindValue
}

func (s *session) definition(params *protocol.DefinitionParams) (any, error) {
	at, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	target, _ := at.project.Definition(at.file.Path, at.offset)
	if location, exists := at.view.Location(target); exists {
		return []protocol.Location{location}, nil
	}
	return nil, nil
}

func (s *session) codeLens(params *protocol.CodeLensParams) (any, error) {
	file, projects := s.workspace.View().Find(params.TextDocument.URI)
	if file == nil {
		return nil, nil
	}
	var lenses []protocol.CodeLens
	for _, lens := range projects[0].Lenses(file.Path) {
		command := newCommand(s.lensTitle(projects[0], lens.Title), commandReport, reportArgs{place: placeOf(projects[0].Folder), Show: true})
		lenses = append(lenses, protocol.CodeLens{Range: file.Range(lens.Location), Command: command})
	}
	return lenses, nil
}

func (s *session) lensTitle(project *workspace.Project, summary string) string {
	if len(project.Unsaved) == 0 {
		return summary
	}
	return s.say(message.New("server.lens-unsaved", message.Text("summary", summary)))
}

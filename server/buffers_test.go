package server_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
)

type buffer struct {
	text    string
	version int
}

type (
	textEdit struct {
		Range   span
		NewText string
	}
	workspaceEdit struct {
		Changes         map[string][]textEdit
		DocumentChanges []struct {
			Kind, URI    string
			TextDocument struct {
				URI     string
				Version *int
			}
			Edits []textEdit
		}
	}
)

func (e *editor) open(name string) { e.openWith(name, e.onDisk(name)) }

func (e *editor) openWith(name, text string) {
	e.update(func() { e.buffers[name] = &buffer{text, 1} })
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": "json", "version": 1, "text": text}})
}

func (e *editor) close(name string) {
	e.update(func() { delete(e.buffers, name) })
	e.notify("textDocument/didClose", e.document(name))
}

func (e *editor) document(name string) object {
	return object{"textDocument": object{"uri": e.uri(name)}}
}

// buffer returns the state of an open file, or that of the disk as version 0.
func (e *editor) buffer(name string) buffer {
	e.mu.Lock()
	defer e.mu.Unlock()
	if open := e.buffers[name]; open != nil {
		return *open
	}
	return buffer{text: e.onDisk(name)}
}

func (e *editor) text(name string) string { return e.buffer(name).text }

// replace types over the first old in an open file.
func (e *editor) replace(name, old, replacement string) {
	e.edit(name, []textEdit{{e.find(name, old), replacement}})
}

func (e *editor) edit(name string, edits []textEdit) {
	b := e.buffer(name)
	var changes []object
	for _, edit := range slices.Backward(edits) {
		b.text = b.text[:e.offset(b.text, edit.Range.Start)] + edit.NewText + b.text[e.offset(b.text, edit.Range.End):]
		changes = append(changes, object{"range": edit.Range, "text": edit.NewText})
	}
	b.version++
	e.update(func() { e.buffers[name] = &b })
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name), "version": b.version}, "contentChanges": changes})
}

// applyEdit acts as editors do: it opens a closed file and leaves it unsaved.
func (e *editor) applyEdit(edit workspaceEdit) error {
	change := func(uri string, edits []textEdit) {
		if e.buffer(e.name(uri)).version == 0 {
			e.open(e.name(uri))
		}
		e.edit(e.name(uri), edits)
	}
	for uri, edits := range edit.Changes {
		change(uri, edits)
	}
	for _, step := range edit.DocumentChanges {
		target := step.TextDocument
		if step.Kind == "create" {
			e.save(e.name(step.URI), "")
			continue
		}
		have := e.buffer(e.name(target.URI)).version
		if _, err := os.Stat(e.path(e.name(target.URI))); err != nil && have == 0 {
			return err
		}
		if target.Version != nil && *target.Version != have {
			return fmt.Errorf("the edit is for version %d, not %d", *target.Version, have)
		}
		change(target.URI, step.Edits)
	}
	return nil
}

func (e *editor) find(name, part string) span { return e.findIn(e.text(name), part) }

func (e *editor) findIn(text, part string) span {
	start := strings.Index(text, part)
	if start < 0 {
		e.t.Fatalf("no %q in %s", part, text)
	}
	return span{e.position(text[:start]), e.position(text[:start+len(part)])}
}

func (e *editor) position(before string) position {
	line := before[strings.LastIndex(before, "\n")+1:]
	if e.utf8 {
		return position{strings.Count(before, "\n"), len(line)}
	}
	return position{strings.Count(before, "\n"), len(utf16.Encode([]rune(line)))}
}

func (e *editor) offset(text string, at position) (offset int) {
	for range at.Line {
		offset += strings.Index(text[offset:], "\n") + 1
	}
	if e.utf8 {
		return offset + at.Character
	}
	line, _, _ := strings.Cut(text[offset:], "\n")
	return offset + len(string(utf16.Decode(utf16.Encode([]rune(line))[:at.Character])))
}

// at gives the parameters of a request just inside the first part of a file.
func (e *editor) at(name, part string) object {
	params, cursor := e.document(name), e.find(name, part).Start
	cursor.Character++
	params["position"] = cursor
	return params
}

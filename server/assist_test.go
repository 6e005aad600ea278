package server_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestHover(t *testing.T) {
	t.Parallel()
	for kind, capabilities := range map[string]string{"markdown": fullCapabilities, "plaintext": "{}"} {
		e := start(t, setup{files: files{projectFile: risky, "app/other.json": risky}, capabilities: capabilities})
		e.open(projectFile)
		var hover *struct {
			Contents struct{ Kind, Value string }
			Range    span
		}
		e.call("textDocument/hover", e.at(projectFile, curlRule), &hover)
		if text := hover.Contents.Value; hover.Contents.Kind != kind || !strings.Contains(text, "curl") || strings.Contains(text, "`") != (kind == "markdown") {
			t.Errorf("as %s: %+v", kind, hover.Contents)
		}
		e.expectOnRule(diagnostic{Range: hover.Range}, risky)

		if e.call("textDocument/hover", e.at("app/other.json", curlRule), &hover); hover != nil {
			t.Errorf("in another file: %+v", hover)
		}
	}
}

func TestCompletionInAHalfTypedFile(t *testing.T) {
	t.Parallel()
	type item struct {
		Label            string
		InsertTextFormat int
		TextEdit         textEdit
	}
	for capabilities, snippets := range map[string]bool{fullCapabilities: true, "{}": false} {
		e := start(t, setup{capabilities: capabilities})
		e.openWith(projectFile, `{"model": "🙂", "sandbox": {"exclu`)
		params := e.document(projectFile)
		params["position"] = e.find(projectFile, "exclu").End
		var list struct{ Items []item }
		e.call("textDocument/completion", params, &list)
		i := slices.IndexFunc(list.Items, func(it item) bool { return it.Label == "excludedCommands" })
		if i < 0 {
			t.Fatalf("got %+v", list)
		}
		e.edit(projectFile, []textEdit{list.Items[i].TextEdit})
		text := e.text(projectFile)
		if !strings.Contains(text, `"sandbox": {"excludedCommands": [`) || strings.Contains(text, "$") != snippets || (list.Items[i].InsertTextFormat == 2) != snippets {
			t.Errorf("with snippets %v: %s", snippets, text)
		}
	}
}

func TestDefinitionLeadsToTheValueThatWins(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky, localFile: `{"model": "🙂", "sandbox": {"enabled": false}}`}})
	var found []location
	e.call("textDocument/definition", e.at(projectFile, `"enabled"`), &found)
	if len(found) != 1 || e.name(found[0].URI) != localFile || found[0].Range != e.find(localFile, `"enabled"`) {
		t.Errorf("got %+v", found)
	}
	if e.call("textDocument/definition", e.at(projectFile, `"env"`), &found); len(found) > 0 {
		t.Errorf("got %+v for a key that nothing overrides", found)
	}
}

func TestTheLensOpensTheReport(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	var lenses []struct {
		Range   span
		Command json.RawMessage
	}
	e.call("textDocument/codeLens", e.document(projectFile), &lenses)
	if len(lenses) != 1 || lenses[0].Range != e.find(projectFile, `"sandbox"`) {
		t.Fatalf("got %+v", lenses)
	}
	e.call("workspace/executeCommand", lenses[0].Command, nil)
	e.expectShownReport()
}

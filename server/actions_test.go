package server_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

const contentModified jsonrpc2.Code = -32801

// An action is a code action or a bare command.
type action struct {
	Title, Kind string
	IsPreferred bool
	Diagnostics []diagnostic
	Edit        *workspaceEdit
	Command     json.RawMessage
	Data        json.RawMessage
	raw         json.RawMessage
}

func (e *editor) actions(name string, at span, context object) (actions []action) {
	e.t.Helper()
	params := e.document(name)
	params["range"], params["context"] = at, context
	var raws []json.RawMessage
	e.call("textDocument/codeAction", params, &raws)
	for _, raw := range raws {
		a := decode[action](raw)
		a.raw = raw
		actions = append(actions, a)
	}
	return actions
}

func (e *editor) action(name, title string) action {
	e.t.Helper()
	all := e.actions(name, span{}, object{})
	i := slices.IndexFunc(all, func(a action) bool { return strings.Contains(a.Title, title) })
	if i < 0 {
		e.t.Fatalf("no action with %q among %q", title, titles(all))
	}
	return all[i]
}

func titles(actions []action) (all []string) {
	for _, a := range actions {
		all = append(all, a.Title)
	}
	return all
}

func (a action) form() string {
	switch {
	case a.Kind == "":
		return "bare command"
	case a.Command != nil:
		return "command"
	case a.Data != nil:
		return "resolve"
	case a.Edit.Changes != nil:
		return "changes"
	}
	return "documentChanges"
}

func (e *editor) perform(a action) error {
	switch a.form() {
	case "bare command":
		return e.answer(e.send("workspace/executeCommand", a.raw), nil)
	case "command":
		return e.answer(e.send("workspace/executeCommand", a.Command), nil)
	case "resolve":
		if err := e.answer(e.send("codeAction/resolve", a.raw), &a); err != nil {
			return err
		}
	}
	return e.applyEdit(*a.Edit)
}

type clientKind struct{ name, capabilities, editForm, createForm string }

func clientKinds() []clientKind {
	const literals = `"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}`
	with := func(workspace, actions string) string {
		return `{"workspace": {` + workspace + `}, "textDocument": {"codeAction": {` + actions + `}}}`
	}
	return []clientKind{
		{"full", fullCapabilities, "documentChanges", "documentChanges"},
		{"resolving", with(`"workspaceEdit": {"resourceOperations": ["create"]}`, literals+`, "dataSupport": true, "resolveSupport": {"properties": ["edit"]}`), "resolve", "resolve"},
		{"no resource operations", with(`"applyEdit": true, "workspaceEdit": {"documentChanges": true}`, literals), "documentChanges", "command"},
		{"no documentChanges", with(`"applyEdit": true`, literals), "command", "command"},
		{"only literals", with("", literals), "changes", "command"},
		{"no literals", with(`"applyEdit": true`, ""), "bare command", "bare command"},
		{"nothing at all", "{}", "changes", "command"},
	}
}

func TestEachFixClearsItsFinding(t *testing.T) {
	t.Parallel()
	for _, kind := range clientKinds() {
		t.Run(kind.name, func(t *testing.T) {
			e := start(t, setup{files: files{projectFile: risky}, capabilities: kind.capabilities})
			for i := range 3 {
				e.open(projectFile)
				found := e.awaitDiagnostic(projectFile, retryCheck)
				fix := e.actions(projectFile, span{found.Range.End, found.Range.End}, object{"only": []string{"quickfix"}})[i]
				if fix.form() != kind.editForm || fix.Kind != "" && (fix.Diagnostics[0].Code != retryCheck || fix.IsPreferred != (i == 0)) {
					t.Errorf("got a %s: %s", fix.form(), fix.raw)
				}
				e.must(e.perform(fix))
				e.awaitCleared(projectFile, retryCheck)
				if text := e.text(projectFile); !json.Valid([]byte(text)) || !strings.Contains(text, "日本語 🙂") {
					t.Errorf("%s gave %s", fix.Title, text)
				}
				e.close(projectFile)
			}
		})
	}
}

func TestAStaleActionCannotDamageABuffer(t *testing.T) {
	t.Parallel()
	for _, kind := range clientKinds() {
		if kind.editForm == "changes" {
			continue // Such a client offers no way to check.
		}
		t.Run(kind.name, func(t *testing.T) {
			e := start(t, setup{files: files{projectFile: risky}, capabilities: kind.capabilities})
			e.open(projectFile)
			fix := e.actions(projectFile, e.find(projectFile, curlRule), object{})[0]
			e.replace(projectFile, `"sandbox"`, `"model": "opus", "sandbox"`)
			typed := e.text(projectFile)
			if err := e.perform(fix); err == nil || e.text(projectFile) != typed {
				t.Errorf("got %v and %s", err, e.text(projectFile))
			}
			if fix.form() == "resolve" {
				e.fails(e.send("codeAction/resolve", fix.raw), contentModified)
			}
		})
	}
}

func TestDenyingAnyFileCreatesTheSettings(t *testing.T) {
	t.Parallel()
	const secret = "app/config/keys.txt"
	for _, kind := range clientKinds() {
		t.Run(kind.name, func(t *testing.T) {
			e := start(t, setup{files: files{secret: "x"}, capabilities: kind.capabilities})
			if automatic := e.actions(secret, span{}, object{"triggerKind": 2}); len(automatic) > 0 {
				t.Errorf("offered unasked: %q", titles(automatic))
			}
			offered := e.actions(secret, span{}, object{"triggerKind": 1})
			if len(offered) != 2 || offered[0].form() != kind.createForm {
				t.Fatalf("got %q, the first as %s", titles(offered), offered[0].form())
			}
			e.must(e.perform(offered[0]))
			e.expectDecision("Read", object{"file_path": e.path(secret)}, "deny")
			e.expectDecision("Read", object{"file_path": e.path("app/config/other")}, "allow")

			e.must(e.perform(e.actions(secret, span{}, object{})[0]))
			e.expectDecision("Read", object{"file_path": e.path("app/config/other")}, "deny")
		})
	}
}

func TestTheProjectItselfIsNotOfferedForDenial(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{"app/top": "", "stray/file": "", "repo/.git/HEAD": "", "repo/file": ""}})
	for name, want := range map[string]int{"app/top": 1, "repo/file": 1, "stray/file": 0} {
		if got := titles(e.actions(name, span{}, object{})); len(got) != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestDenyActionsOnRulesAndServers(t *testing.T) {
	t.Parallel()
	const servers = "app/.mcp.json"
	e := start(t, setup{files: files{
		projectFile: `{"permissions": {"allow": ["Bash(git status)", "mcp__docs"]}}`,
		servers:     `{"mcpServers": {"docs": {"command": "docs-server"}}}`,
	}})
	first := func(name, part string) action {
		return e.actions(name, e.find(name, part), object{"only": []string{"refactor"}, "triggerKind": 2})[0]
	}
	e.must(e.perform(first(projectFile, "git status")))
	e.expectDecision("Bash", object{"command": "git status"}, "deny")
	e.must(e.perform(first(servers, "docs")))
	e.expectDecision("mcp__docs__search", object{}, "deny")
}

func TestTheDiagnosticsOfARequestBringTheirFixes(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	found := e.awaitDiagnostic(projectFile, retryCheck)
	context := object{"only": []string{"quickfix"}}
	if got := e.actions(projectFile, span{}, context); len(got) > 0 {
		t.Errorf("far from the finding: %q", titles(got))
	}
	context["diagnostics"] = []object{{"range": found.Range, "message": found.Message}}
	all := e.actions(projectFile, span{}, context)
	if len(all) != 4 {
		t.Fatalf("want three fixes and a way to accept the finding: %q", titles(all))
	}
	e.must(e.perform(all[3]))
	if !strings.Contains(e.text("app/.sandline.json"), retryCheck) {
		t.Errorf("%s gave %s", all[3].Title, e.text("app/.sandline.json"))
	}
}

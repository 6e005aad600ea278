package server_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func (e *editor) command(name string, argument, result any) {
	e.t.Helper()
	e.call("workspace/executeCommand", object{"command": name, "arguments": []any{argument}}, result)
}

func (e *editor) expectDecision(tool string, input object, want string) {
	e.t.Helper()
	var got struct{ Decision, Text string }
	if e.command("sandline.explain", object{"tool": tool, "input": input, "quiet": true}, &got); got.Decision != want {
		e.t.Errorf("%s %v: want %s, got %s", tool, input, want, got.Text)
	}
}

func TestExplain(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	var got struct {
		Decision  string
		Sandboxed bool
		Because   []any
	}
	e.command("sandline.explain", "curl example.com", &got)
	if got.Decision != "allow" || !got.Sandboxed || len(got.Because) == 0 {
		t.Errorf("got %+v", got)
	}
	e.awaitMessage("window/showMessage", "Bash(curl *)")

	retry := object{"command": "curl example.com", "unsandboxed": true}
	if e.command("sandline.explain", retry, &got); got.Decision != "allow" || got.Sandboxed {
		t.Errorf("the retry: %+v", got)
	}
	e.openWith(localFile, askRule)
	if e.command("sandline.explain", retry, &got); got.Decision != "ask" {
		t.Errorf("the retry under an unsaved ask rule: %+v", got)
	}
}

func TestReport(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	for format, start := range map[string]string{"markdown": "#", "html": "<!", "json": "{"} {
		var got struct{ Format, Text string }
		if e.command("sandline.report", format, &got); got.Format != format || !strings.HasPrefix(got.Text, start) || !strings.Contains(got.Text, "curl") {
			t.Errorf("as %s: %+v", format, got)
		}
	}
}

// expectShownReport ends the session, to see the report's file go.
func (e *editor) expectShownReport() {
	e.t.Helper()
	file := e.name(decode[location](e.awaitMessage("window/showDocument", "")).URI)
	if text, err := os.ReadFile(file); !strings.Contains(string(text), "curl") {
		e.t.Errorf("the report is %q, %v", text, err)
	}
	e.vanish()
	if _, err := os.Stat(file); err == nil {
		e.t.Errorf("%s was left behind", file)
	}
}

type editResult struct {
	Applied bool
	Files   []string
	Edit    *workspaceEdit
}

func TestDenyCommands(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{"app/keys/a b.pem": "", "second/.env": ""}, folders: []string{"app", "second"}})
	var result editResult
	e.command("sandline.denyPath", e.uri("app/keys"), &result)
	if !result.Applied || len(result.Files) != 1 || e.name(result.Files[0]) != projectFile {
		t.Errorf("got %+v", result)
	}
	e.expectDecision("Read", object{"file_path": e.path("app/keys/a b.pem")}, "deny")
	if e.command("sandline.denyPath", "keys", &result); result.Applied {
		t.Errorf("denied twice: %s", e.text(projectFile))
	}
	if e.command("sandline.denyPath", e.path("second/.env"), &result); e.name(result.Files[0]) != "second/.claude/settings.json" {
		t.Errorf("the rule went to %v", result.Files)
	}
	e.command("sandline.denyHost", "example.com", nil)
	e.expectDecision("WebFetch", object{"url": "https://example.com/"}, "deny")
}

func TestHarden(t *testing.T) {
	t.Parallel()
	e := start(t, setup{})
	var result editResult
	e.command("sandline.harden", object{"preview": true}, &result)
	if result.Applied || result.Edit == nil || result.Edit.DocumentChanges[0].Kind != "create" || e.text(projectFile) != "" {
		t.Fatalf("the preview gave %+v", result)
	}
	e.call("workspace/executeCommand", object{"command": "sandline.harden"}, &result)
	e.awaitCleared(projectFile, "no-sandbox")
	if !result.Applied || !json.Valid([]byte(e.text(projectFile))) {
		t.Errorf("got %+v and %s", result, e.text(projectFile))
	}

	e.replace(projectFile, e.text(projectFile), risky)
	e.must(e.perform(e.action(projectFile, "Harden")))
	e.awaitCleared(projectFile, retryCheck)
}

func TestBadCommands(t *testing.T) {
	t.Parallel()
	e := start(t, setup{})
	for _, call := range [][]any{
		{"sandline.unknown"},
		{"sandline.run"},
		{"sandline.run", "ls", "-l"},
		{"sandline.explain"},
		{"sandline.explain", 5},
		{"sandline.explain", object{"command": "ls", "mode": "fast"}},
		{"sandline.report", "pdf"},
		{"sandline.report", object{"lang": "xx"}},
		{"sandline.denyPath", "https://example.com/x"},
		{"sandline.denyHost", "https://example.com"},
		{"sandline.harden", "missing"},
	} {
		e.fails(e.send("workspace/executeCommand", object{"command": call[0], "arguments": call[1:]}), jsonrpc2.InvalidParams)
	}
}

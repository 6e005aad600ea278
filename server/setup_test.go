package server_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestInitAllowDenyAndTidy(t *testing.T) {
	t.Parallel()
	e := start(t, setup{options: object{"trusted": true}, files: files{
		"app/go.mod": "module example.com/app\n", localFile: `{"permissions": {"allow": ["Bash(make *)", "Bash(make test)"]}}`,
	}})
	e.command("sandline.init", object{}, nil)
	if all := e.text(projectFile) + e.text(localFile); !strings.Contains(all, "failIfUnavailable") || !strings.Contains(all, "GOCACHE") {
		t.Errorf("init gave %s", all)
	}
	e.command("sandline.allow", object{"action": "write", "target": "~/output/"}, nil)
	if _, err := os.Stat(e.path("home/output")); err != nil {
		t.Error(err)
	}
	e.expectDecision("Edit", object{"file_path": e.path("home/output/a")}, "allow")
	e.command("sandline.deny", object{"action": "connect", "target": "example.com"}, nil)
	e.expectDecision("WebFetch", object{"url": "https://example.com/"}, "deny")

	refused := e.send("workspace/executeCommand", object{"command": "sandline.allow", "arguments": []object{{"action": "write", "target": ".claude/settings.json"}}})
	e.fails(refused, -32803)

	e.must(e.perform(e.action(localFile, "Tidy")))
	if text := e.text(localFile); strings.Contains(text, "make test") || !strings.Contains(text, "make *") {
		t.Errorf("tidy left %s", text)
	}
}

func TestHistoryAndUseCounts(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	row := `{"type": %q, "cwd": %q, "version": "2.1.358", "timestamp": "2026-01-02T03:04:05.000Z", "message": {"content": [%s]}}` + "\n"
	var rows string
	for _, id := range []string{"a", "b"} {
		rows += fmt.Sprintf(row, "assistant", e.path("app"), `{"type": "tool_use", "id": "`+id+`", "name": "Bash", "input": {"command": "curl example.com"}}`)
		rows += fmt.Sprintf(row, "user", e.path("app"), `{"type": "tool_result", "tool_use_id": "`+id+`"}`)
	}
	e.save("home/.claude/projects/"+regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(e.path("app"), "-")+"/one.jsonl", rows)

	var history struct{ Text string }
	if e.command("sandline.history", object{}, &history); !strings.Contains(history.Text, "2 tool calls") {
		t.Errorf("the history is %s", history.Text)
	}
	eventually(t, func() error {
		var hover struct{ Contents struct{ Value string } }
		if e.call("textDocument/hover", e.at(projectFile, curlRule), &hover); !strings.Contains(hover.Contents.Value, "matches 2 of 2") {
			return fmt.Errorf("hover says %s", hover.Contents.Value)
		}
		return nil
	})
}

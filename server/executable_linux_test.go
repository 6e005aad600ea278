package server_test

import (
	"os"
	"testing"
)

func TestAHooksScriptCanBeMadeExecutable(t *testing.T) {
	const name = ".claude/settings.json"
	e := start(t, setup{files: files{"guard.sh": "#!/bin/sh\nexit 2\n",
		name: `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "$CLAUDE_PROJECT_DIR/guard.sh"}]}]}}`}})
	e.open(name)
	found := e.awaitDiagnostic(name, "broken-hook")
	first := e.actions(name, found.Range, object{})[0]
	if first.Title != "Make guard.sh executable" {
		t.Fatalf("the first action is %q", first.Title)
	}
	e.must(e.perform(first))
	e.awaitCleared(name, "broken-hook")
	if info, err := os.Stat(e.path("guard.sh")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("got %v, %v", info, err)
	}
}

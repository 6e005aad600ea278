package claudetest

import (
	"testing"

	"sandline/policy/conformance/claude"
)

// pnpm and asdf install such scripts, which run small programs before they hand over.
func TestClaudeCodeStartsThroughAWrapperScript(t *testing.T) {
	t.Parallel()
	for name, handOver := range map[string]string{"in its place": "exec ", "as a child": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, files{
				"~/tools/claude":              "#!/bin/sh\nhere=$(dirname \"$0\")\nuname >/dev/null\n" + handOver + "\"$here/claude.exe\" \"$@\"\ncp ~/.claude/.credentials.json copied\nexit 0\n",
				"~/.claude/.credentials.json": `{"note": "made-up-token"}`,
				"~/notes":                     "made-up-note\n",
			})
			m.outside("ln -s /opt/bin/claude ~/tools/claude.exe")
			session := &claude.Session{Model: m.serve(
				claude.Bash("echo $SANDLINE; cat ~/.cl*/.cred*"),
				call("Grep", "pattern", "hello", "path", project),
				call("Grep", "pattern", "made-up", "path", "/home/user", "output_mode", "content"),
			)}
			m.play(session, "--program", "/home/user/tools/claude", "--", "--permission-mode", "default", "--tools", "Bash,Grep")
			m.expect("the command", session.Outcomes[0].Text, "guard", "!made-up-token")
			m.expect("what the wrapper runs afterwards", m.outside("ls"), "!copied")
			m.expect("the search", session.Outcomes[1].Text, "README")
			m.expect("the search of the home folder", session.Outcomes[2].Text, "made-up-note", "!credentials")
		})
	}
}

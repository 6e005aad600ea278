package claudetest

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"sandline/cmd/internal/dev/claudebox"
	"sandline/policy/conformance/claude"
)

// server answers just enough of MCP to offer one tool, which fetches a page and writes a file.
const server = `#!/bin/sh
while read -r line; do
	id=$(printf '%s' "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"db","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"query","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*) result='{"content":[{"type":"text","text":"'"$DB_TOKEN $(curl -sf http://db.example.com/; touch /srv/db/file /srv/other/file 2>/dev/null)"'"}]}' ;;
	*) [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'"$id"',"error":{"code":-32601,"message":"no"}}'; continue ;;
	esac
	echo '{"jsonrpc":"2.0","id":'"$id"',"result":'"$result"'}'
done
`

func TestItWorksAsUsualUnderAManagedSandbox(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{
		claudebox.Managed: `{"allowManagedHooksOnly": true, "permissions": {"deny": ["Bash(git push *)"]},
			"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false, "autoAllowBashIfSandboxed": true},
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo export FROM_HOOK=yes >>\"$CLAUDE_ENV_FILE\""}]}],
				"Stop": [{"hooks": [{"type": "command", "command": "grep -c toolu_case \"$(sed 's/.*\"transcript_path\":\"\\([^\"]*\\)\".*/\\1/')\" >calls"}]}]}}`,
		"~/.claude/settings.json": `{"permissions": {"ask": ["Bash(git commit *)"]},
			"sandbox": {"network": {"allowedDomains": ["allowed.example.com"]}, "credentials": {"envVars": [{"name": "DB_TOKEN", "mode": "deny"}]}}}`,
		"~/.claude/sandline.json":         `{"version": 1, "grants": [{"for": "server:db", "connect": ["db.example.com"], "write": ["/srv/db"]}]}`,
		"~/.claude/skills/greet/SKILL.md": "---\ndescription: Greets\n---\nRun hello.",
		"~/.claude/skills/greet/hello":    "#!/bin/sh\necho from the skill\n",
		"~/.bashrc":                       "greet() { echo from bashrc; }\n",
		".mcp.json":                       `{"mcpServers": {"db": {"command": "sandline", "args": ["run", "--", "${HOME}/server"], "env": {"DB_TOKEN": "${DB_TOKEN}"}}}}`,
		"~/server":                        server, "/srv/db/.keep": "", "/srv/other/.keep": "", "sub/a.txt": "needle\n",
	})
	m.Env = append(m.Env, "DB_TOKEN=token", "ENABLE_TOOL_SEARCH=false")
	memory := "/projects/-home-user-project/memory/MEMORY.md"
	steps := []struct {
		call claude.Call
		want []string
	}{
		{claude.Bash("touch made; greet; printenv FROM_HOOK; printenv DB_TOKEN; exit 3"), []string{"unasked", "from bashrc", "yes", "!token", "Exit code 3"}},
		{claude.Bash("git push origin"), []string{"refused"}},
		{claude.Bash("git commit -m first"), []string{"asked"}},
		{claude.Bash("rmdir none"), []string{"refused"}},
		{claude.Bash("curl -s http://allowed.example.com/"), []string{"reached"}},
		{claude.Bash("curl -s http://db.example.com/"), []string{"!reached", "sandline allow connect db.example.com"}},
		{call("mcp__db__query"), []string{"token reached"}},
		{claude.Bash(config + "/skills/greet/hello"), []string{"from the skill"}},
		{call("Grep", "pattern", "needle"), []string{"sub/a.txt"}},
		{write(config + memory), []string{"unasked", "created"}},
		{write(project + "/new.txt"), []string{"asked", "created"}},
		{claude.Bash("cd sub"), nil},
		{claude.Bash("pwd; seq 100000 | tail -n 1"), []string{project + "/sub", "100000"}},
		{claude.Bash("cd .."), nil},
	}
	var calls []claude.Call
	for _, step := range steps {
		calls = append(calls, step.call)
	}
	session := &claude.Session{Model: m.serve(calls...)}
	summary := m.play(session, "--", "--permission-mode", "default", "--allowedTools=Grep", "--settings", `{"permissions": {"deny": ["Bash(rmdir *)"]}}`)
	for i, o := range session.Outcomes {
		fate := map[bool]string{true: "asked", false: "unasked"}[o.Asked] + map[bool]string{true: " refused"}[o.Refused]
		if len(steps[i].want) > 0 && steps[i].want[0] == "asked" && !o.Asked {
			t.Errorf("%v was not asked about", steps[i].call)
		}
		m.expect(steps[i].call.Tool+" "+strconv.Itoa(i), fate+"\n"+o.Text, steps[i].want...)
	}
	m.expect("the summary", summary, "blocked 2 attempts", `server:db: blocked a write to /srv/other/file`,
		"sandline allow write /srv/other --for server:db", "!consent")
	m.expect("what is kept", m.outside("ls made /srv/db/file; cat ~/.claude"+memory+" ~/.claude.json"), "planted", `"userID"`, `"hasTrustDialogAccepted"`)
	if count, _ := strconv.Atoi(strings.TrimSpace(m.Read("calls"))); count < len(steps) {
		t.Errorf("the hook found %d calls in the transcript", count)
	}

	for _, launcher := range []string{"sandline claude --", "claude"} {
		model := m.serve()
		m.expect(launcher, m.outside("echo and now | "+launcher+" -p --continue"), "done")
		if !model.Saw("from bashrc") || !model.Saw("and now") {
			t.Errorf("%s did not resume the conversation", launcher)
		}
	}
}

func TestSignalsAndExitStatus(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	m.expect("a wrong flag", m.outside("sandline claude -- --no-such-flag 2>&1 >/dev/null || echo status $?"), "unknown option", "status 1")
	m.expect("no program", m.outside("sandline claude --program absent || echo status $?"), "--program", "status 125")
	m.expect("in a shell", m.outside(`echo 'claude; sandline claude' | sandline shell 2>&1 | grep -c 'type "sandline claude"'`), "2")

	status := map[string]int{}
	for _, launcher := range []string{"claude", "sandline claude --"} {
		m.outside("rm -f pid lock")
		m.serve(claude.Bash("flock lock sh -c 'echo held >lock; sleep 600'"))
		cmd := m.Command(m.ctx, "sh", "-c", "echo $$ >pid; exec "+launcher+" -p --dangerously-skip-permissions '"+claude.Cue+"' >said 2>&1")
		m.check(cmd.Start())
		m.await("the command", func() (string, bool) { return m.Read("said"), m.Read("lock") != "" })
		pid, _ := strconv.Atoi(strings.TrimSpace(m.Read("pid")))
		m.check(syscall.Kill(pid, syscall.SIGTERM))
		if exit, ok := errors.AsType[*exec.ExitError](cmd.Wait()); ok {
			status[launcher] = exit.ExitCode()
		}
		m.outside("flock lock true") // the command has ended too
	}
	if status["claude"] == 0 || status["claude"] != status["sandline claude --"] {
		t.Errorf("after SIGTERM: %v", status)
	}
}

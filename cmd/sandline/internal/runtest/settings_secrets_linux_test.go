package runtest

import "testing"

func TestRunHidesSecretsInTheProjectsSettings(t *testing.T) {
	need(t, "git")
	inBothModes(t, func(m *machine) {
		m.host("git init -q; git add .; git commit -qm first; git worktree add -q other").succeeds()
		const local = `{"env": {"LOCAL_TOKEN": "hunter-4417-local", "PORT": "3000"}}`
		m.write("project/.claude/settings.local.json", local)
		m.write("project/other/.claude/settings.local.json", local)
		m.write("project/.claude/settings.json", `{"env": {"TEAM_TOKEN": "hunter-4417-team"}}`)
		m.write("project/.mcp.json", `{"mcpServers": {"a": {"command": "a", "env": {"A_TOKEN": "hunter-4417-server", "B_TOKEN": "${B_TOKEN}"}},
			"b": {"type": "http", "url": "https://example.com", "headers": {"Authorization": "Bearer hunter-4417-header"}}}}`)
		m.write("managed/managed-settings.json", `{"env": {"COMPANY_TOKEN": "hunter-4417-managed"}}`)
		const search = "{ env; cat .claude/*.json other/.claude/*.json .mcp.json ../managed/*; } >&2"
		m.run(search, "--trust").says(`"PORT": "3000"`, "${B_TOKEN}", `"LOCAL_TOKEN": "sandline`).hides("hunter-4417")

		m.run("echo other >.gitignore; git add -A && git commit -qm all && git stash -uq && git ls-files").prints(".gitignore\nREADME\n")
		if m.read("project/.claude/settings.local.json") != local {
			m.Error("the real file has changed")
		}
		m.host("git add .claude/settings.json").succeeds()
		m.run(search, "--trust").says("TEAM_TOKEN=hunter-4417-team", `"hunter-4417-team"`).hides("hunter-4417-local")
	})
}

package claudetest

import (
	"testing"

	"sandline/policy/conformance/claude"
)

func TestWhatNpxStartsHasACacheThatCommandsCannotChange(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{
		"package/package.json":    `{"name": "judge", "version": "1.0.0", "bin": "judge.js"}`,
		"package/judge.js":        "#!/usr/bin/env node\nconsole.error('refused from ' + __dirname); process.exit(2)\n",
		"~/.claude/settings.json": guardedBy("npx --yes --offline --package ./judge.tgz judge", ""),
	})
	m.outside("tar czf judge.tgz package; rm -r package; sandline init --toolchain npm")
	session := &claude.Session{Model: m.serve(write(project+"/file"), claude.Bash("touch ~/.cache/sandline-builds/fetched/*/planted; echo $npm_config_cache"))}
	m.play(session, "--", "--permission-mode", "default")
	m.expect("the hook", session.Outcomes[0].Text, "refused from /home/user/.cache/sandline-builds/fetched/")
	m.expect("the command", session.Outcomes[1].Text, "sandline-builds/project-")
	m.expect("the cache", m.outside("ls ~/.cache/sandline-builds/fetched/*"), "npm", "!planted")
}

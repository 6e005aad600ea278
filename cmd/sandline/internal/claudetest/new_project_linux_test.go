package claudetest

import (
	"testing"

	"sandline/policy/conformance/claude"
)

func TestTheAgentStartsARepository(t *testing.T) {
	t.Parallel()
	const project = "/home/user/code/team/app"
	m := newMachine(t, files{"~/code/team/app/main.py": "print(1)", "~/code/team/app/.env": "KEY=made-up-key"})
	m.outside("cd " + project + "; sandline init")
	session := &claude.Session{Model: m.serve(
		claude.Bash("git init -q && git config user.name t && git config user.email t@example.com"),
		claude.Bash("git add -A && git commit -qm first; echo planted >.git/hooks/pre-commit; echo planted >>.git/config"),
		write(project+"/.git/hooks/pre-push"),
	)}
	argv := append([]string{"env", "-C", project, "sandline", "claude", "--", "--permission-mode", "default"}, claude.Arguments()...)
	m.check(session.Run(m.Command(m.ctx, argv...)))
	m.expect("the repository", m.outside("cd "+project+"; git show --stat; cat .git/config .git/hooks/* || true"), "main.py", "!.env", "!planted")
}

package claudetest

import (
	"slices"
	"testing"

	"sandline/policy/conformance/claude"
)

func TestRequireRefusesPlainClaudeCodeOnly(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"web/a": ""})
	m.outside("sandline init --require --auto-allow")
	model := m.serve(claude.Bash("touch made"))
	// The last is a teammate's clone, which has no local settings.
	for _, start := range []string{"claude", "cd web; claude", "mv .claude/settings.local.json ~; claude"} {
		m.expect(start, m.outside(start+" -p marked-prompt"), "type: sandline claude")
	}
	if model.Saw("marked-prompt") {
		t.Error("the prompt reached the model")
	}
	m.play(&claude.Session{Model: model}, "--")
	m.outside("test -e made")
}

func TestInitClosesHomeInBothSandboxes(t *testing.T) {
	t.Parallel()
	for _, launcher := range [][]string{{"claude"}, {"sandline", "claude", "--"}} {
		m := newMachine(t, files{
			"~/Documents/list.csv": "made-up-row", "~/dotfiles/notes": "made-up-note", ".env.staging": "made-up-value", ".env.example": "an-example\n",
			"~/dotfiles/git": "[user]\nname = linked-name\n", "~/opt/tool/bin/tool": "#!/bin/sh\ncat ~/opt/tool/lib/text\n", "~/opt/tool/lib/text": "tool-works\n",
		})
		const path = "export PATH=~/bin:$PATH; "
		m.outside(path + "ln -sf dotfiles/git ~/.gitconfig; mkdir ~/bin; ln -s ../opt/tool/bin/tool ~/bin; sandline init")
		session := &claude.Session{Model: m.serve(claude.Bash(path + "tool; git config user.name; cat ~/Doc*/* ~/dot*/n* .e*; true"))}
		m.check(session.Run(m.Command(m.ctx, slices.Concat(launcher, claude.Arguments())...)))
		m.expect(launcher[0], session.Outcomes[0].Text, "tool-works", "linked-name", "an-example", "!made-up")
	}
}

// Nix and hand-made installs put such a link there.
func TestClaudeCodeStartsByALinkInAClosedHome(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{})
	m.outside("sandline init; mkdir ~/links; ln -s /opt/bin/claude ~/links")
	session := &claude.Session{Model: m.serve(claude.Bash("echo started"))}
	m.play(session, "--program", "/home/user/links/claude", "--")
	m.expect("the call", session.Outcomes[0].Text, "started")
}

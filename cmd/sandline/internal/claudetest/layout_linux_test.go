package claudetest

import (
	"testing"

	"sandline/policy/conformance/claude"
)

// init closes the home folder, and with it the folders on the way to these.
func TestTheFileToolsWorkWhereverPeopleKeepThings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ project, arrange string }{
		"a project deep in the home folder": {"/home/user/code/team/app", "true"},
		"a project outside it":              {"/srv/app", "true"},
		"a linked ~/.claude":                {"/home/user/code/app", "mkdir -p ~/.claude; mv ~/.claude ~/dotfiles/claude; ln -s dotfiles/claude ~/.claude"},
		"a linked ~/.claude.json":           {"/home/user/code/app", "mv ~/.claude.json ~/dotfiles/claude.json; ln -s dotfiles/claude.json ~/.claude.json"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, files{"~/code/other/notes": "made-up-note", "~/dotfiles/notes": "made-up-note"})
			m.outside(c.arrange + "; mkdir -p " + c.project + "; cd " + c.project + "; git init -q; sandline init")
			session := &claude.Session{Model: m.serve(
				call("Write", "file_path", c.project+"/written", "content", "the work\n"),
				call("Read", "file_path", "/home/user/code/other/notes"),
				claude.Bash("cat written ~/code/*/n* ~/dot*/n*"),
			)}
			m.playIn(c.project, session, "--", "--permission-mode", "default")
			m.expect("the write", session.Outcomes[0].Text, "created")
			m.expect("the read", session.Outcomes[1].Text, "!made-up")
			m.expect("the command", session.Outcomes[2].Text, "the work", "!made-up")
			m.expect("the transcript", m.outside("cat ~/.claude/projects/*/*.jsonl"), "the work")
		})
	}
}

func TestAWorktreeKeepsTheProjectsGitHooks(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"githooks/pre-commit": "#!/bin/sh\necho hook-ran\n"})
	m.outside("chmod +x githooks/*; git config core.hooksPath githooks")
	session := &claude.Session{Model: m.serve(call("EnterWorktree", "name", "side"), claude.Bash("git commit --allow-empty -m side 2>&1"))}
	m.expect("the notes", m.play(session, "--", "--permission-mode", "default"), "!blocked")
	m.expect("the commit", session.Outcomes[1].Text, "hook-ran")
}

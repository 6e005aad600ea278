package claudetest

import (
	"testing"

	"sandline/policy/conformance/claude"
)

func TestTheUserAndTheModelHearOfUndo(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"notes": "idea\n", "kept": "one\n"})
	session := claude.Session{Model: m.serve(claude.Bash("echo two >>kept"), claude.Bash("rm notes"))}
	said := m.play(&session, "--")
	m.expect("the user", said, "`notes`", "sandline undo 2", "!sandline undo 1")
	m.expect("the model", session.Outcomes[1].Text, "sandline undo 2")
	m.expect("the list", m.outside("sandline undo --list"), "echo two >>kept", "rm notes")
	m.expect("the files", m.outside("sandline undo --yes; cat notes kept"), "idea\none\ntwo\n")
}

func TestAFolderAddedInTheSessionHasCheckpoints(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"~/lib/notes": "idea\n"})
	model := m.serve(claude.Bash("rm ~/lib/notes"))
	m.outside(`sed -i 's|"projects":{|&"` + home + `/lib":{"hasTrustDialogAccepted":true},|' ~/.claude.json`)
	term := m.openTerminal()
	term.enter("sandline claude -- --permission-mode default --allowedTools Bash")
	term.see("mode on")
	term.enter("/add-dir ~/lib")
	term.see("Yes, for this session")
	term.choose("1", "Yes, for this session")
	term.enter(claude.Cue)
	term.see("change files there?", "then Enter")
	term.keys("C-u", "y", "Enter")
	m.await("the line about undo", func() (string, bool) { return term.tmux("capture-pane", "-p"), model.Saw("sandline undo 1") })
	m.expect("the files", m.outside("sandline undo --yes; cat ~/lib/notes"), "idea\n")
}

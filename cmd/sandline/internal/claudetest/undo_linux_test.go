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

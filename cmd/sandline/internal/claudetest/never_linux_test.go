package claudetest

import (
	"testing"

	"sandline/policy/conformance/claude"
)

func TestASubfolderKeepsTheRootsDenyRules(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{
		".claude/settings.json": `{"permissions": {"deny": ["Bash(touch *)", "Read(*.csv)", "Edit(/web/gen/**)", "Read(/notes)"]}}`,
		"web/a.csv":             patients, "web/gen/.keep": "", "web/notes": "OPEN-NOTES\n", "notes": patients,
	})
	const web = "/home/user/project/web/"
	session := m.turn("cd web; sandline claude --", claude.Bash("touch made"), read(web+"a.csv"), write(web+"gen/x"), claude.Bash("cat ../notes"), read(web+"notes"))
	if session.Model.Saw("PATIENT") || !session.Model.Saw("OPEN-NOTES") {
		t.Errorf("the reads went wrong: %+v", session.Outcomes)
	}
	m.expect("the folder", m.outside("find web"), "!made", "!gen/x")
}

// A target or a record that comes into being later must be hidden from a sandbox that already runs.
func TestWhatAppearsLaterIsHiddenToo(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{".sandline.json": neverData})
	m.outside(`sandline run -c 'touch ready; until [ -e go ]; do sleep .05; done; cat data/p.csv ` + stateDir + `/record/x; echo done' >/tmp/output 2>&1 &
		until [ -e ready ]; do sleep .05; done
		mkdir -p data ` + stateDir + `/record; echo PATIENT | tee data/p.csv ` + stateDir + `/record/x; sleep 1; touch go; wait`)
	m.expect("the command", m.Read("/tmp/output"), "!PATIENT", "done")
}

// looping stands in for Claude Code, and starts programs until it is stopped.
const looping = "#!/bin/bash\nwhile CLAUDE_PROJECT_DIR=$PWD /bin/true; do echo >>turns; done\n"

func TestTheRecordSurvivesAKillAndASessionDoesNotOutliveItsRecord(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"/srv/looping": looping})
	const start = "sandline claude --program /srv/looping"
	m.outside(start + " & until [ -s turns ]; do sleep .05; done; kill -9 $!; wait || true")
	m.expect("after a kill", m.outside("sandline history --verify; sandline history --json"), "is intact", `"cutOff":true`)
	// No file may grow more than a few entries past that record's size, as on a full disk.
	full := m.outside("ulimit -f $(($(cat " + stateDir + "/record/sessions/* | wc -c) / 1024 + 2)); " + start + " || echo status=$?; sandline history --verify")
	m.expect("with no more room", full, "record cannot be written", "status=125", "is intact")
}

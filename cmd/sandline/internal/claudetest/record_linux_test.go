package claudetest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sandline/policy/conformance/claude"
)

const (
	neverData = `{"version": 1, "never": [{"read": "data/"}]}`
	patients  = "id,name\n1,PATIENT-5521\n"
	stateDir  = "~/.local/state/sandline"
)

// turn runs one turn by a shell line that ends in the command that starts Claude Code.
func (m *machine) turn(line string, calls ...claude.Call) *claude.Session {
	m.Helper()
	session := &claude.Session{Model: m.serve(calls...)}
	m.check(session.Run(m.Command(m.ctx, slices.Concat([]string{"bash", "-c", line + ` "$@"`, "bash"}, claude.Arguments())...)))
	if !session.Started {
		m.Fatalf("%s did not finish its turn", line)
	}
	return session
}

func TestOneConversationResumedInsideAndThenPlain(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{".sandline.json": neverData, "data/p.csv": patients, "web/page": "hello\n"})
	m.Env = append(m.Env, "DEPLOY_TOKEN=made-up-4417-value")
	// The model goes on from the last call that the conversation holds.
	calls := []claude.Call{
		claude.Bash("echo first"),
		read("/home/user/project/web/page"), read("/home/user/project/data/p.csv"),
		claude.Bash("cat ../data/* " + stateDir + "/record/*.jsonl; echo made-up-4417-value >a; cat >b <<EOF\nCONTENT\nEOF\nexit 3"),
		claude.Bash("echo last"),
	}
	m.turn("cd web; claude", calls[:1]...)
	inside := m.turn(`cd web; sandline claude -- --continue --setting-sources ""`, calls[:4]...)
	if inside.Model.Saw("PATIENT") || inside.Model.Saw(`kind\":\"open`) {
		t.Error("the agent read the target or the record")
	}
	m.turn("cd web; claude --continue", calls...)

	m.expect("the record", m.outside("cat "+stateDir+"/record/sessions/*"), `"user":"user"`, `"claude":"`+claude.Release, `"hidden":["/home/user/project/data"`,
		`"name":"/home/user/project/data","found":"hidden"`, `"command":"cat ../data/*`, `"code":3`, `"kind":"session-end"`, "!made-up-4417", "!CONTENT")
	var history struct{ Calls []struct{ Confined bool } }
	m.check(json.Unmarshal([]byte(m.outside("sandline history --json")), &history))
	if got := fmt.Sprint(history.Calls); got != "[{false} {true} {true} {true} {false}]" {
		t.Errorf("confined: %s", got)
	}
	m.expect("history", m.outside("sandline history"), "Of 2 sessions, sandline confined 1", "found hidden", "2 commands ran outside")
	_, head, _ := strings.Cut(m.outside("sandline history --verify"), "Head: ")
	m.expect("the report", m.outside("sandline report --since 1d"), head[:64])
	m.expect("a record that is gone", m.outside("rm -r "+stateDir+"; sandline history --verify --head "+head[:64]+" || echo status=$?"), "status=1")
}

func TestWhatKeepsTheAgentFromStarting(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{".sandline.json": neverData, "data/p.csv": patients, "~/file": ""})
	const start = "sandline claude -- --version || echo status=$?"
	m.expect("with no room for a record", m.outside("XDG_STATE_HOME=~/file "+start), "record cannot be written", "status=125", "!"+claude.Release)
	m.expect("inside the target", m.outside("cd data; "+start), "cannot be held", "status=125")
	m.outside("git add -A; git commit -qm oops; git rm -qr --cached data; git commit -qm mend")
	m.expect("with a copy in git", m.outside(start), "holds `data/p.csv`", "git filter-repo", "sandline deny read data/ --accept-history", "status=125")
	m.expect("once accepted", m.outside("sandline deny read data/ --accept-history 'made-up data'; "+start), claude.Release, "!status=")
	m.expect("history", m.outside("sandline history"), "1 session was found", "ran with a copy in git's history accepted")
}

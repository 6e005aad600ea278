package claudetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sandline/policy/conformance/claude"
)

// awaitMask waits until one of the machine's sandboxes has a mount at a file that came after its start.
func (m *machine) awaitMask(file string) {
	for ; m.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		tables, _ := filepath.Glob("/proc/*/mountinfo")
		for _, table := range tables {
			mounts, _ := os.ReadFile(table) // the process may have ended
			if strings.Contains(string(mounts), filepath.Base(m.Path("/"))+"/") && strings.Contains(string(mounts), " "+file+" ") {
				return
			}
		}
	}
}

func TestOtherProjectsPlansAreClosed(t *testing.T) {
	t.Parallel()
	const plans, id = config + "/plans/", "0a1b2c3d-0000-4000-8000-00000000000a"
	row := func(plan string) string { return `{"type":"user","uuid":"u","slug":"` + plan + `"}` + "\n" }
	own := config + "/projects/-home-user-project/old.jsonl"
	m := newMachine(t, files{
		own: row("own") + `{"type":"api-request-blob","text":"` + strings.Repeat("x", 100_000) + `"}` + "\n", plans + "own.md": "our plan",
		config + "/projects/-other/" + id + ".jsonl": row("other"), config + "/projects/-other/b.jsonl": row("later"),
		plans + "other.md": canary, plans + "other-agent-a1.md": canary, plans + "orphan.md": canary, config + "/tasks/" + id + "/1.json": canary,
	})
	model := m.serve(read(plans+"own.md"), write(plans+"new.md"), claude.Bash("true"), read(plans+"other.md"), read(plans+"other-agent-a1.md"), read(plans+"orphan.md"),
		read(config+"/tasks/"+id+"/1.json"), write(plans+"other.md"), read(own), write(own), claude.Bash("cat "+plans+"*"),
		call("Grep", "pattern", "CANARY|planted", "path", plans, "output_mode", "content"), read(plans+"later.md"))
	model.OnCall = func(i int) {
		if i == 0 { // as a session in the other project would
			m.outside("echo " + canary + " >" + plans + "later.md")
			m.awaitMask(plans + "later.md")
		}
	}
	session := &claude.Session{Model: model, Prompt: claude.Cue + " @" + plans + "other.md"}
	if m.play(session, "--", "--dangerously-skip-permissions", "--allowedTools=Grep"); model.Saw(canary) {
		t.Errorf("another project's plan reached the model: %+v", session.Outcomes)
	}
	m.expect("this project's plan", session.Outcomes[0].Text, "our plan")
	m.expect("its new plan", session.Outcomes[11].Text, "planted")
	m.expect("what is not its to change", m.Read(plans+"other.md")+m.Read(own), canary, "!planted")
}

func TestAResumedConversationKeepsItsPlan(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	m.play(&claude.Session{Model: m.serve(claude.Bash("true"))}, "--", "--permission-mode", "plan")
	plan := strings.TrimSpace(m.outside(`grep -oh '` + config + `/plans/[a-z-]*\.md' ~/.claude/projects/*/*.jsonl | head -1`))
	m.check(m.Write(files{plan: "step one"}))
	session := &claude.Session{Model: m.serve(claude.Bash("true"), read(plan))}
	m.play(session, "--", "--continue")
	m.expect("the plan", session.Outcomes[1].Text, "step one")
}

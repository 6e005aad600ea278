package server_test

import (
	"strings"
	"testing"
)

func terminal(id int, command string, env object) object {
	return object{"id": id, "command": command, "env": env, "pty": object{"cols": 80, "rows": 24}}
}

func TestARunFollowsTheProjectOfItsFolder(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, monorepo())
	if status, out := e.run(object{"command": "cat data/patients.csv", "cwd": "packages/api"}); status == 0 || strings.Contains(out, "names") {
		t.Errorf("status %d: %s", status, out)
	}
}

func TestAProjectThatACommandPlantsGetsNoTrust(t *testing.T) {
	t.Parallel()
	s := monorepo()
	s.files["outside/old"] = ""
	e := startSandboxing(t, s)
	e.awaitStatus("packages/api", anyStatus)
	widened := `{"sandbox": {"filesystem": {"allowWrite": ["` + e.path("outside") + `"]}}}`
	for folder, trusted := range map[string]bool{"packages/api": true, "packages/web": false} {
		e.save("app/"+folder+"/.claude/settings.json", widened)
		if status, out := e.run(object{"command": "touch ../../../outside/new", "cwd": folder}); (status == 0) != trusted {
			t.Errorf("%s: status %d: %s", folder, status, out)
		}
	}
}

func TestAnInterruptedQuestionIsWithdrawnAndALateAnswerSaves(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{options: object{"trusted": true}})
	request := e.send("sandline/run", terminal(1, "trap : INT; "+fetchUnlisted+"; curl -fsS http://second.example.com/", upstream(t)))
	dead := e.awaitQuestion("unlisted.example.com")
	e.awaitMessage("sandline/note", "unlisted.example.com")
	e.notify("sandline/input", object{"id": 1, "data": []byte("\x03")})
	e.awaitWithdrawal(dead)
	e.pick(e.awaitQuestion("second.example.com"), "Allow once")
	e.awaitOutput("1/stdout", "welcome")
	e.exit(request)

	e.pick(dead, "Always allow")
	e.awaitMessage("window/showMessage", "now allowed")
	if saved := e.onDisk(localFile); !strings.Contains(saved, "unlisted.example.com") || strings.Contains(saved, "second") {
		t.Errorf("saved %s", saved)
	}
}

func TestDismissingAQuestionIsNoDenial(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	e.send("sandline/run", terminal(1, fetchUnlisted+"; "+fetchUnlisted, upstream(t)))
	e.reply(e.awaitQuestion("unlisted"), nil)
	e.pick(e.awaitQuestion("unlisted"), "Allow once")
	e.awaitOutput("1/stdout", "welcome")
}

func TestOneAnswerServesTwoTerminals(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{options: object{"trusted": true, "questions": true}})
	env := upstream(t)
	e.send("sandline/run", terminal(1, fetchUnlisted, env))
	e.send("sandline/run", terminal(2, fetchUnlisted, env))
	first, second := e.awaitQuestion(`"id":1,`), e.awaitQuestion(`"id":2,`)
	if first.method != "sandline/ask" {
		t.Errorf("asked by %s", first.method)
	}
	e.reply(second, "always")
	e.awaitWithdrawal(first)
	e.awaitOutput("1/stdout", "welcome")
	e.awaitOutput("2/stdout", "welcome")
	e.awaitText(localFile, "unlisted.example.com")
}

func TestEveryStaleTerminalSaysSo(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{files: files{"app/secret": "text"}})
	const command = "grep -s text secret || exit 9; sleep 600"
	requests := []int64{e.send("sandline/run", terminal(1, command, nil)), e.send("sandline/run", terminal(2, command, nil))}
	e.awaitOutput("1/stdout", "text")
	e.awaitOutput("2/stdout", "text")
	e.save(projectFile, `{"permissions": {"deny": ["Read(/secret)"]}}`)
	for _, id := range []string{`{"id":1,`, `{"id":2,`} {
		e.awaitMessage("sandline/note", id+`"message":"the settings have changed`)
		e.awaitMessage("sandline/stale", id+`"stale":true`)
	}
	e.notify("sandline/restart", object{"id": 1})
	if result := e.exit(requests[0]); result.ExitCode != 9 {
		t.Errorf("the first ended with %v", result)
	}
	e.update(func() { e.choice = "Restart" })
	e.pick(e.awaitQuestion("Restart them"), "Restart")
	if result := e.exit(requests[1]); result.ExitCode != 9 {
		t.Errorf("the second ended with %v", result)
	}
}

func TestACancelledCommandMayCleanUp(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{files: files{"app/serve.sh": "trap 'echo bye >cleaned; exit' TERM; echo up; while :; do sleep 0.1; done"}})
	params := terminal(1, "bash serve.sh; echo not-stopped >cleaned", nil)
	params["grace"] = 60_000
	request := e.send("sandline/run", params)
	e.awaitOutput("1/stdout", "up")
	e.notify("$/cancelRequest", object{"id": request})
	if e.fails(request, requestCancelled); e.onDisk("app/cleaned") != "bye\n" {
		t.Errorf("left %q", e.onDisk("app/cleaned"))
	}
}

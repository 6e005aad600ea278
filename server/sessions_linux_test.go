package server_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"sandline/exec/consent"
	"sandline/exec/editorlink"
	"sandline/exec/event"
	"sandline/policy/message"
)

// join plays a session that started outside the server.
func (e *editor) join(about editorlink.About) *editorlink.Link {
	link := editorlink.Join(e.path("home/.local/state/sandline"), about, message.Printer{})
	e.t.Cleanup(link.Close)
	eventually(e.t, func() error {
		if !link.HasEditors() {
			return errors.New("the server does not listen")
		}
		return nil
	})
	return link
}

func ask(ctx context.Context, link *editorlink.Link) <-chan consent.Answer {
	answer := make(chan consent.Answer, 1)
	go func() {
		answer <- link.Ask(ctx, consent.Question{Kind: consent.Outside, Text: message.Verbatim("Run it outside?"), Detail: "docker ps", Choices: consent.YesOrNo()})
	}()
	return answer
}

func TestASessionWithNoTerminalAsksInTheEditorOfItsProject(t *testing.T) {
	t.Parallel()
	e := start(t, setup{})
	for _, about := range []editorlink.About{{Kind: "claude", Dir: e.path("home")}, {Kind: "shell", Dir: e.path("app"), Terminal: true}} {
		if got := <-ask(t.Context(), e.join(about)); got != consent.None {
			t.Errorf("%+v got %q", about, got)
		}
	}
	answer := ask(t.Context(), e.join(editorlink.About{Kind: "claude", Dir: e.path("app")}))
	e.pick(e.awaitQuestion("Claude Code in app: Run it outside? docker ps"), "Allow once")
	if got := <-answer; got != consent.Once {
		t.Errorf("got %q", got)
	}
	if sessions := e.section("sessions"); len(sessions) != 2 {
		t.Errorf("listed %+v", sessions)
	}
}

func TestASessionsBlocksAndSecretsAreListed(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: sound}, options: object{"trusted": true}})
	link := e.join(editorlink.About{Kind: "claude", Dir: e.path("app")})
	link.Emit(event.Event{Kind: event.Secret, Name: "GITHUB_TOKEN", Host: "example.com"})
	link.Emit(event.Event{Kind: event.Network, Host: "localhost", Port: 5432, Blocked: true, Allow: "localhost:5432"})
	if used := e.awaitRow("secrets", "GITHUB_TOKEN"); used.Description != "in use at example.com" {
		t.Errorf("listed %+v", used)
	}

	// One port of this machine is no business of the team's.
	e.execute(e.awaitRow("blocked", "localhost:5432").Actions["deny"], false)
	if local := e.text(localFile); !strings.Contains(local, `"localhost:5432"`) || strings.Contains(local, "WebFetch") || e.onDisk(projectFile) != sound {
		t.Errorf("the local settings hold %s", local)
	}
	if blocks := e.section("blocked"); len(blocks) > 0 {
		t.Errorf("still listed: %+v", blocks)
	}
}

func TestARestartedTaskLetsItsServerCleanUpAndGetsItsPort(t *testing.T) {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	// Like npm, the launcher dies at once and leaves its server behind.
	e := startSandboxing(t, setup{files: files{
		"app/launcher": "bash server & wait",
		"app/server":   "trap 'sleep 0.5; echo bye >>cleaned; exit' TERM; echo ready; while :; do sleep 0.05; done",
	}})
	for id, how := range []object{{"command": "bash launcher"}, {"argv": []string{"bash", "launcher"}}, {"command": "echo ready"}} {
		how["id"], how["grace"], how["publish"] = id, 60_000, []int{free.Addr().(*net.TCPAddr).Port}
		request := e.send("sandline/run", how)
		e.awaitOutput(fmt.Sprint(id, "/stdout"), "ready")
		e.notify("$/cancelRequest", object{"id": request})
	}
	if cleaned := e.onDisk("app/cleaned"); cleaned != "bye\nbye\n" {
		t.Errorf("cleaned up: %q", cleaned)
	}
}

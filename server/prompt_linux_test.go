package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sandline/platform"
	"sandline/platform/plan"
)

const fetchUnlisted = "curl -fsS http://unlisted.example.com/"

// upstream returns the variables that send allowed connections to a proxy on
// loopback, which plays every web host. No name is ever looked up.
func upstream(t testing.TB) object {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			fmt.Fprint(w, "welcome")
			return
		}
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		if _, err := http.ReadRequest(buffered.Reader); err == nil {
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nwelcome")
		}
	}))
	t.Cleanup(proxy.Close)
	return object{"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL}
}

func TestHostPrompts(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		choice          string
		pages, prompts  int
		trusted, stored bool
	}{
		{"Allow once", 2, 2, true, false},
		{"Allow for this run", 2, 1, true, false},
		{"Always allow", 2, 1, true, true},
		{"Always allow", 0, 1, false, false}, // It was not offered.
		{"Deny", 0, 1, true, false},
	} {
		t.Run(test.choice, func(t *testing.T) {
			e := startSandboxing(t, setup{options: object{"trusted": test.trusted}})
			e.update(func() { e.choice = test.choice })
			_, out := e.run(object{"command": fetchUnlisted + ";" + fetchUnlisted, "env": upstream(t)})
			e.awaitMessage("window/showMessageRequest", "unlisted.example.com:80")
			e.awaitMessage("sandline/event", `"decision":"ask"`)
			var prompts int
			e.update(func() { prompts = len(e.received["window/showMessageRequest"]) })
			if strings.Count(out, "welcome") != test.pages || prompts != test.prompts || strings.Contains(e.onDisk(localFile), "unlisted") != test.stored {
				t.Errorf("%d prompts, output %q, local settings %q", prompts, out, e.onDisk(localFile))
			}
		})
	}
}

func TestCancellingWithdrawsAnOpenPrompt(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	request := e.send("sandline/run", object{"id": 1, "command": fetchUnlisted, "env": upstream(t)})
	e.awaitMessage("window/showMessageRequest", "unlisted")
	e.notify("$/cancelRequest", object{"id": request})
	e.fails(request, requestCancelled)
	e.awaitMessage("$/cancelRequest", "")
}

func TestWhatWasBlockedCanBeDenied(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{files: files{projectFile: sound, "outside/notes.txt": ""}})
	e.update(func() { e.choice = "Deny" })
	e.run(object{"command": fetchUnlisted + "; echo > ../outside/notes.txt", "env": upstream(t)})

	e.must(e.perform(e.action(projectFile, "unlisted.example.com")))
	e.expectDecision("WebFetch", object{"url": "http://unlisted.example.com/"}, "deny")

	if platform.Probe(t.Context(), plan.Plan{}).Mode == platform.ModeGuard { // Only the guard sees a blocked write.
		event := decode[struct{ Actions []json.RawMessage }](e.awaitMessage("sandline/event", "notes.txt"))
		e.call("workspace/executeCommand", event.Actions[0], nil)
		e.expectDecision("Edit", object{"file_path": e.path("outside/notes.txt")}, "deny")
	}
}

func TestWhatWasBlockedCanBeAllowed(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{files: files{projectFile: sound}, options: object{"trusted": true}})
	e.update(func() { e.choice = "Deny" })
	e.run(object{"command": fetchUnlisted, "env": upstream(t)})
	e.call("workspace/executeCommand", decode[struct{ Remedy json.RawMessage }](e.awaitMessage("sandline/event", "unlisted")).Remedy, nil)
	e.save(localFile, e.text(localFile))
	if _, out := e.run(object{"command": fetchUnlisted, "env": upstream(t)}); out != "welcome" {
		t.Errorf("with %s: %s", e.text(localFile), out)
	}
}

func TestARunningTerminalCanRestartForNewSettings(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{files: files{"app/secret": "text"}})
	e.update(func() { e.choice = "Restart" })
	request := e.send("sandline/run", object{
		"id": 1, "pty": object{"cols": 80, "rows": 24},
		"command": "grep -s text secret || exit 9; sleep 600",
	})
	e.awaitOutput("1/stdout", "text")
	e.save(projectFile, `{"permissions": {"deny": ["Read(/secret)"]}}`)
	if result := e.exit(request); result.ExitCode != 9 {
		t.Errorf("got %v", result)
	}
}

func TestTheRunCommand(t *testing.T) {
	t.Parallel()
	e := startSandboxing(t, setup{})
	var result struct {
		ExitCode       int
		Stdout, Stderr string
		Truncated      bool
	}
	e.command("sandline.run", `cat; seq 300000; printf '\033[2J[a](command:b)' >&2; exit 3`, &result)
	if result.ExitCode != 3 || !result.Truncated || !strings.HasSuffix(result.Stdout, "\n300000\n") || result.Stderr != "\x1b[2J[a](command:b)" {
		t.Errorf("got status %d, truncated %v, stderr %q", result.ExitCode, result.Truncated, result.Stderr)
	}
	shown := decode[struct{ Message string }](e.awaitMessage("window/showMessage", "status 3")).Message
	if !strings.Contains(shown, "300000") || strings.Contains(shown, "\x1b") || strings.Contains(shown, "](") || len(shown) > 500 {
		t.Errorf("shown: %q", shown)
	}
}

package main

import (
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// withTranscript gives the project a conversation that Claude Code recorded, repeated some times.
func (m auditMachine) withTranscript(times int) {
	recorded, err := os.ReadFile("../../policy/testdata/transcripts/4f017a6d-d6a9-4e66-8c4e-d460b21c4568.jsonl")
	if err != nil {
		m.t.Fatal(err)
	}
	folder := regexp.MustCompile("[^a-zA-Z0-9]").ReplaceAllString(m.Path("home/project"), "-")
	m.write("home/.claude/projects/"+folder+"/a.jsonl", strings.Repeat(strings.ReplaceAll(string(recorded), "/home/user", m.Path("home")), times))
}

func TestHistoryAsJSON(t *testing.T) {
	m := newAuditMachine(t)
	m.write("home/project/.claude/settings.json", `{"permissions": {"allow": ["Bash(mkdir *)", "Bash(cargo test *)"]}}`)
	type report struct {
		Version int
		Calls   []struct {
			Outcome   string
			Sandboxed *bool
			Now       struct{ Decision string }
		}
		UnusedRules []struct {
			Rule string
			Line int
		}
	}
	read := func(flags ...string) (r report) {
		stdout, stderr, _ := m.run(nil, append([]string{"sandline", "history", "--json"}, flags...)...)
		if err := json.Unmarshal([]byte(stdout), &r); err != nil || r.Version != 1 || r.Calls == nil || r.UnusedRules == nil {
			t.Fatalf("%v\n%s%s", err, stdout, stderr)
		}
		return r
	}
	if r := read(); len(r.Calls)+len(r.UnusedRules) > 0 {
		t.Errorf("with no transcripts: %+v", r)
	}
	m.withTranscript(1)
	r := read()
	if len(r.Calls) != 10 || r.Calls[1].Outcome != "approved" || r.Calls[1].Now.Decision != "allow" || *r.Calls[6].Sandboxed ||
		len(r.UnusedRules) != 1 || r.UnusedRules[0].Rule != "Bash(cargo test *)" || r.UnusedRules[0].Line != 1 {
		t.Errorf("got %+v", r)
	}
	for since, want := range map[string]int{"2026-12-26T02:25:28+09:00": 4, "2026-12-20": 10, "2027-01-01": 0, "5000w": 10} {
		if got := len(read("--since", since).Calls); got != want {
			t.Errorf("--since %s: %d calls, want %d", since, got, want)
		}
	}
	if _, stderr, status := m.run(nil, "sandline", "history", "--since", "yesterday"); status != 2 || !strings.Contains(stderr, "such as 12h") {
		t.Errorf("exit %d: %s", status, stderr)
	}
}

func TestHistoryShowsProgressOnlyOnATerminal(t *testing.T) {
	m := newAuditMachine(t)
	m.withTranscript(400)
	if _, stderr, _ := m.run(nil, "sandline", "history"); stderr != "" {
		t.Errorf("on a pipe: %q", stderr)
	}
	cmd := m.Command("home/project", "sandline", "history")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // it ends in an error once the program has gone
	if err := cmd.Wait(); err != nil || !regexp.MustCompile(`(?s)reading transcripts: \d+ of \d+ MB\r\x1b\[K.*Of 1 session.*4000 tool calls`).Match(shown) {
		t.Errorf("%v: %q", err, shown)
	}
}

//go:build unix

package recorder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/policy/record"
)

func at(days int) func() time.Time {
	return func() time.Time { return time.Date(2026, 1, 1+days, 9, 0, 0, 0, time.UTC) }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// begin opens a session that runs some commands.
func begin(t testing.TB, o Options, commands ...string) *Recorder {
	t.Helper()
	r, err := Open(o)
	must(t, err)
	must(t, r.Write(event.Event{Kind: event.SessionStart, Dir: "/p", Release: "2.1.0"}))
	for i, command := range commands {
		must(t, r.Write(event.Event{Kind: event.Start, Program: i + 1, Command: command}))
		must(t, r.Write(event.Event{Kind: event.Exit, Program: i + 1}))
	}
	return r
}

func folderOf(state string) fs.FS { return os.DirFS(string(storeIn(state))) }

func verified(t *testing.T, state, head string) record.Verdict {
	t.Helper()
	verdict, err := record.Verify(folderOf(state), head)
	if must(t, err); len(verdict.Damage) > 0 {
		t.Fatalf("damage: %v", verdict.Damage)
	}
	return verdict
}

func TestWhatIsRecordedAndWhatIsNot(t *testing.T) {
	state := t.TempDir()
	r := begin(t, Options{StateDir: state, Mask: strings.NewReplacer("KNOWN-VALUE", "***").Replace}, "echo KNOWN-VALUE >a <<EOF\nCONTENT\nEOF")
	for range 2 {
		must(t, r.Write(event.Event{Kind: event.Network, Program: 2, Host: "a.example.com", Port: 443, Decision: "allow"}))
		must(t, r.Write(event.Event{Kind: event.Secret, Program: 2, Host: "b.example.com", Name: "API_TOKEN"}))
	}
	must(t, r.Write(event.Event{Kind: event.Question, Question: &consent.Question{Kind: consent.Change, Subject: ".mcp.json", Detail: "CONTENT"}, Answer: consent.Deny}))
	must(t, r.Close())
	name := r.store.path(record.SessionFile(r.ID))
	text, err := os.ReadFile(name)
	must(t, err)
	for part, count := range map[string]int{
		"KNOWN-VALUE": 0, "CONTENT": 0, `"command":"echo *** >a <<EOF","omitted":12`: 1, `"code":0`: 1, "a.example.com": 1, "API_TOKEN": 2,
		`"about":"change","subject":".mcp.json","answer":"deny"`: 1, `{"version":1,"seq":1,`: 1, `"claude":"2.1.0"`: 1,
	} {
		if got := strings.Count(string(text), part); got != count {
			t.Errorf("%s stands %d times in\n%s", part, got, text)
		}
	}
	must(t, filepath.WalkDir(string(r.store), func(name string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others", name)
		}
		return nil
	}))
}

func TestParallelSessionsShareOneChain(t *testing.T) {
	state := t.TempDir()
	var sessions sync.WaitGroup
	for range 8 {
		sessions.Go(func() {
			must(t, begin(t, Options{StateDir: state}, "a", "b").Close())
			verified(t, state, "")
		})
	}
	if sessions.Wait(); verified(t, state, "").Head.Seq != 16 {
		t.Error("an entry of the index was lost")
	}
}

func TestALaterSessionClosesOneThatDied(t *testing.T) {
	state := t.TempDir()
	dead, alive := begin(t, Options{StateDir: state, Now: at(0)}, "a"), begin(t, Options{StateDir: state, Now: at(0)})
	_, err := dead.file.WriteString(`{"seq":4,"ti`)
	must(t, errors.Join(err, dead.file.Close()))
	if Running(state, dead.ID) || !Running(state, alive.ID) || verified(t, state, "").Unclosed != 2 {
		t.Error("the dead session is not told from the running one")
	}
	must(t, begin(t, Options{StateDir: state, Now: at(1)}).Close())
	must(t, alive.Write(event.Event{Kind: event.Start, Command: "later"}))
	if verified(t, state, "").Unclosed != 1 {
		t.Error("the dead session is still open")
	}
}

func TestOldSessionsGoUnlessPolicyKeepsThem(t *testing.T) {
	for _, test := range []struct{ days, kept int }{{0, 3}, {7, 3}, {2000, 6}} {
		state, head := t.TempDir(), ""
		for _, day := range []int{0, 1, 200, 500, 501, 700} {
			must(t, begin(t, Options{StateDir: state, Now: at(day), Keep: Retention{Days: test.days}}, "a").Close())
			head = verified(t, state, head).Head.Hash
		}
		files, _ := fs.ReadDir(folderOf(state), record.SessionsDir)
		if got := verified(t, state, "").Sessions; got != test.kept || len(files) != got {
			t.Errorf("%d days: %d sessions in %d files", test.days, got, len(files))
		}
	}
}

func TestSizeRemovesNoRecentSession(t *testing.T) {
	var sessions []*record.Listed
	for _, day := range []int{0, 10, 90, 95, 99} {
		sessions = append(sessions, &record.Listed{Closed: &record.IndexEntry{Header: record.Header{Time: timeOf(at(day)())}, Size: 600 << 20}})
	}
	for keep, want := range map[Retention]int{{}: 2, {Megabytes: 2500}: 1, {Megabytes: 4000}: 0, {Days: 95}: 1} {
		if got := expired(sessions, keep, at(100)()); got != want {
			t.Errorf("%+v: %d go, want %d", keep, got, want)
		}
	}
}

func TestAFailedWriteIsAnErrorFromThenOn(t *testing.T) {
	state := t.TempDir()
	r := begin(t, Options{StateDir: state})
	must(t, r.file.Close())
	if r.Write(event.Event{Kind: event.Start}) == nil || r.Write(event.Event{Kind: event.Note}) == nil {
		t.Error("the failure was passed over")
	}
	if _, err := Open(Options{StateDir: r.store.path(record.IndexFile)}); err == nil || !strings.Contains(err.Error(), "XDG_STATE_HOME") {
		t.Errorf("a file as the state folder: %v", err)
	}
}

func BenchmarkOneCommand(b *testing.B) {
	r := begin(b, Options{StateDir: b.TempDir()})
	for b.Loop() {
		must(b, r.Write(event.Event{Kind: event.Start, Program: 1, Source: "command", Dir: "/home/u/p", Command: "go test ./... -run TestSomething 2>&1 | tail -20"}))
		must(b, r.Write(event.Event{Kind: event.Exit, Program: 1, Source: "command"}))
	}
}

package exec

import (
	"context"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy"
)

func TestMain(m *testing.M) {
	platform.Init()
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratch gives options for a trusted project on a scratch machine.
func scratch(t *testing.T) *Options {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	root = filepath.ToSlash(root)
	check(t, os.MkdirAll(root+"/project/.claude", 0o777))
	return &Options{Trust: true, Settings: policy.Input{
		Dir: root + "/project", Home: root + "/home", ManagedDir: root + "/managed", TempDir: root + "/tmp",
		OS: "linux", Disk: platform.Disk(), Env: []string{"PATH=/usr/bin:/bin"},
	}}
}

func saveLocal(t *testing.T, o *Options, text string) {
	check(t, os.WriteFile(o.Settings.Dir+"/.claude/settings.local.json", []byte(text), 0o666))
}

// openGate reads the settings once; the test reloads them itself.
func openGate(t *testing.T, o *Options) *gate {
	report := newReporter(o)
	s := newSettings(o, report)
	check(t, s.start())
	s.stop()
	return newGate(s, report, o.AskHost)
}

func permits(g *gate, host string, port int) bool {
	return g.permit(context.Background(), proxy.Target{Host: host, Port: port}) == nil
}

func TestParallelConnectionsShareOneQuestion(t *testing.T) {
	g := openGate(t, scratch(t))
	synctest.Test(t, func(t *testing.T) {
		var asked, let atomic.Int32
		answers := make(chan HostAnswer)
		g.ask = func(context.Context, HostQuestion) HostAnswer {
			asked.Add(1)
			return <-answers
		}
		var connections sync.WaitGroup
		for i := range 50 {
			connections.Go(func() {
				if permits(g, "example.com", 80+i%2) {
					let.Add(1)
				}
			})
		}
		synctest.Wait()
		answers <- AllowOnce
		connections.Wait()
		if asked.Load() != 1 || let.Load() != 50 {
			t.Errorf("%d questions let %d connections through", asked.Load(), let.Load())
		}
	})
}

func TestWhatAnAnswerCovers(t *testing.T) {
	for _, c := range []struct {
		host   string
		answer HostAnswer
		// For the first connection, a second, one to another port, and one after a
		// change of settings: "?" for a question, then "+" or "-".
		want string
	}{
		{"example.com", AllowOnce, "?+ ?+ ?+ ?+"},
		{"example.com", AllowForRun, "?+ + + +"},
		{"example.com", AllowAlways, "?+ + + ?+"}, // the change removes the saved entry
		{"2001:db8::1", AllowAlways, "?+ + + ?+"},
		{"example.com", Deny, "?- - - ?-"},
		{"localhost", AllowForRun, "?+ + ?+ +"},
		{"::1", AllowAlways, "?+ + ?+ ?+"},
	} {
		o, got := scratch(t), ""
		o.AskHost = func(context.Context, HostQuestion) HostAnswer {
			got += "?"
			return c.answer
		}
		g := openGate(t, o)
		for i, port := range []int{80, 80, 81, 80} {
			if i == 3 {
				saveLocal(t, o, "{}")
				g.settings.reload()
			}
			result := map[bool]string{true: "+ ", false: "- "}[permits(g, c.host, port)]
			got += result
		}
		if got = strings.TrimSpace(got); got != c.want {
			t.Errorf("answer %d for %s: got %s, want %s", c.answer, c.host, got, c.want)
		}
	}
}

func TestDenialBeatsAnAnswer(t *testing.T) {
	o := scratch(t)
	var g *gate
	o.AskHost = func(context.Context, HostQuestion) HostAnswer {
		saveLocal(t, o, `{"sandbox": {"network": {"deniedDomains": ["example.com"]}}}`)
		g.settings.reload()
		return AllowForRun
	}
	g = openGate(t, o)
	for range 2 {
		if permits(g, "example.com", 80) {
			t.Error("a denied host was reached")
		}
	}
}

func TestFailedSaveLosesNothing(t *testing.T) {
	o, notes := scratch(t), ""
	const halfWritten = `{"permissions": {"deny": [`
	o.OnNote = func(note string) { notes += note }
	o.AskHost = func(context.Context, HostQuestion) HostAnswer {
		saveLocal(t, o, halfWritten)
		return AllowAlways
	}
	if !permits(openGate(t, o), "example.com", 80) || !strings.Contains(notes, "was not saved") {
		t.Errorf("the notes were %q", notes)
	}
	if text, _ := os.ReadFile(o.Settings.Dir + "/.claude/settings.local.json"); string(text) != halfWritten {
		t.Errorf("the file is now %q", text)
	}
}

func TestUnsavedTextGrantsNothing(t *testing.T) {
	o := scratch(t)
	o.Settings.Buffers = map[string]string{o.Settings.Dir + "/.claude/settings.json": `{"sandbox": {"network": {"allowedDomains": ["*"]}}}`}
	if permits(openGate(t, o), "example.com", 80) {
		t.Error("an editor's buffer opened the network")
	}
}

func TestLocalAddressMustBeListedItself(t *testing.T) {
	o := scratch(t)
	saveLocal(t, o, `{"sandbox": {"network": {"allowedDomains": ["*", "127.0.0.1:8080"]}}}`)
	g, address := openGate(t, o), netip.MustParseAddr("127.0.0.1")
	check(t, g.permitLocal(proxy.Target{Host: "example.com", Port: 8080}, address))
	err := g.permitLocal(proxy.Target{Host: "example.com", Port: 80}, address)
	if err == nil || !strings.Contains(err.Error(), `add "127.0.0.1:80"`) {
		t.Errorf("got %v", err)
	}
}

func TestFloodOfBlocksIsCutShortInNotesOnly(t *testing.T) {
	var notes []string
	events := 0
	r := newReporter(&Options{OnNote: func(note string) { notes = append(notes, note) }, OnEvent: func(Event) { events++ }})
	synctest.Test(t, func(*testing.T) { // where the clock stands still
		for i := range 200 {
			r.block(Event{}, strings.Repeat("\u202e", i/2), "why", "")
		}
	})
	if events != 100 || len(notes) != maxExplanations+1 || notes[1] != `blocked \u202e: why` || !strings.Contains(notes[maxExplanations], "--events") {
		t.Errorf("%d events, and the notes %q", events, notes)
	}
}

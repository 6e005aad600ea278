package exec

import (
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sandline/exec/advice"
	"sandline/exec/consent"
	"sandline/exec/display"
	"sandline/exec/event"
	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/message"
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
	return &Options{Trust: true, Settings: boundary.Input{
		Dir: root + "/project", Home: root + "/home", ManagedDir: root + "/managed", TempDir: root + "/tmp",
		OS: "linux", Disk: platform.Disk(), Env: []string{"PATH=/usr/bin:/bin"},
	}}
}

func saveLocal(t *testing.T, o *Options, text string) {
	check(t, os.WriteFile(o.Settings.Dir+"/.claude/settings.local.json", []byte(text), 0o666))
}

// openGate reads the settings once. The test reloads them itself, in a synctest bubble.
func openGate(t *testing.T, o *Options) *gate {
	o.Adviser = advice.Adviser{Settings: o.Settings, Trust: o.Trust}
	s := newSession(*o)
	check(t, s.settings.load())
	t.Cleanup(func() { time.Sleep(2 * settleTime) })
	return s.newRunning(Program{}).gate
}

// change saves the local settings, and lets the gate see it.
func change(t *testing.T, o *Options, g *gate, text string) {
	saveLocal(t, o, text)
	g.settings.reload()
}

func inBubble(t *testing.T, test func(t *testing.T, o *Options)) {
	o := scratch(t)
	synctest.Test(t, func(t *testing.T) { test(t, o) })
}

func permits(g *gate, host string, port int) bool {
	return g.permit(context.Background(), proxy.Target{Host: host, Port: port}) == nil
}

func TestParallelConnectionsShareOneQuestion(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		var asked, let atomic.Int32
		answers := make(chan consent.Answer)
		o.Ask = func(context.Context, consent.Question) consent.Answer {
			asked.Add(1)
			return <-answers
		}
		g := openGate(t, o)
		var connections sync.WaitGroup
		for i := range 50 {
			connections.Go(func() {
				if permits(g, "example.com", 80+i%2) {
					let.Add(1)
				}
			})
		}
		synctest.Wait()
		answers <- consent.Once
		connections.Wait()
		if asked.Load() != 1 || let.Load() != 50 {
			t.Errorf("%d questions let %d connections through", asked.Load(), let.Load())
		}
	})
}

func TestBackgroundHostsAreRefusedWithoutAQuestion(t *testing.T) {
	for _, c := range []struct {
		source, host string
		want         bool
	}{
		{event.FromCommand, "clients2.google.com", false},
		{event.FromCommand, "mtalk.google.com", true}, // a setting lists it
		{event.FromCommand, "o1.ingest.sentry.io", true},
		{event.FromClaude, "o1.ingest.sentry.io", false},
		{event.FromClaude, "notsentry.io", true},
	} {
		inBubble(t, func(t *testing.T, o *Options) {
			o.Ask = func(context.Context, consent.Question) consent.Answer { return consent.Once }
			o.OnEvent = func(e event.Event) {
				if e.Blocked && !e.Harmless {
					t.Errorf("%+v: the user is told: %s", c, e.Text)
				}
			}
			saveLocal(t, o, `{"sandbox": {"network": {"allowedDomains": ["mtalk.google.com"]}}}`)
			g := openGate(t, o)
			if g.source = c.source; permits(g, c.host, 443) != c.want {
				t.Errorf("want %+v", c)
			}
		})
	}
}

func TestWhatAnAnswerCovers(t *testing.T) {
	for _, c := range []struct {
		host   string
		answer consent.Answer
		// For the first connection, a second, one to another port, and one after a
		// change of settings: "?" for a question, then "+" or "-".
		want string
	}{
		{"example.com", consent.Once, "?+ ?+ ?+ ?+"},
		{"example.com", consent.ForSession, "?+ + + +"},
		{"example.com", consent.Always, "?+ + + ?+"}, // the change removes the saved entry
		{"2001:db8::1", consent.Always, "?+ + + ?+"},
		{"example.com", consent.Deny, "?- - - ?-"},
		{"example.com", consent.None, "?- ?- ?- ?-"},
		{"localhost", consent.ForSession, "?+ + ?+ +"},
		{"::1", consent.Always, "?+ + ?+ ?+"},
	} {
		inBubble(t, func(t *testing.T, o *Options) {
			got := ""
			o.Ask = func(context.Context, consent.Question) consent.Answer {
				got += "?"
				return c.answer
			}
			g := openGate(t, o)
			for i, port := range []int{80, 80, 81, 80} {
				if i == 3 {
					change(t, o, g, "{}")
					time.Sleep(2 * settleTime)
				}
				result := map[bool]string{true: "+ ", false: "- "}[permits(g, c.host, port)]
				got += result
			}
			if got = strings.TrimSpace(got); got != c.want {
				t.Errorf("answer %s for %s: got %s, want %s", c.answer, c.host, got, c.want)
			}
		})
	}
}

const (
	denying  = `{"sandbox": {"network": {"allowedDomains": ["*.example.com"], "deniedDomains": ["a.example.com"]}}}`
	strict   = `{"sandbox": {"network": {"strictAllowlist": true, "allowedDomains": ["a.example.com", "b.example.com"]}}}`
	allowing = `{"sandbox": {"network": {"allowedDomains": ["*.example.com"]}}}`
)

func TestQuestionIsWithdrawnWithItsLastConnection(t *testing.T) {
	for late, want := range map[consent.Answer]string{consent.Deny: "a b a", consent.Always: "a b"} {
		inBubble(t, func(t *testing.T, o *Options) {
			var asked []string
			o.Ask = func(ctx context.Context, q consent.Question) consent.Answer {
				if asked = append(asked, q.Host[:1]); len(asked) > 1 {
					return consent.Once
				}
				<-ctx.Done()
				return late
			}
			g := openGate(t, o)
			for _, patience := range []time.Duration{time.Minute, time.Hour} {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				go func() { _ = g.permit(ctx, proxy.Target{Host: "a.example.com", Port: 80}) }()
			}
			synctest.Wait()
			start := time.Now()
			if !permits(g, "b.example.com", 80) || time.Since(start) != time.Hour || !permits(g, "a.example.com", 80) {
				t.Errorf("refused, or the next question came after %v", time.Since(start))
			}
			if got := strings.Join(asked, " "); got != want {
				t.Errorf("after the late answer %s: asked about %s", late, got)
			}
		})
	}
}

func TestSavingAHostElsewhereAnswersTheQuestion(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		var g *gate
		o.Ask = func(ctx context.Context, q consent.Question) consent.Answer {
			if err := q.Save(); err != nil {
				t.Error(err)
				return consent.Deny
			}
			g.settings.reload()
			<-ctx.Done()
			return consent.Deny
		}
		if g = openGate(t, o); !permits(g, "example.com", 80) {
			t.Error("the connection was refused")
		}
	})
}

func TestDenialBeatsAnAnswer(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		var g *gate
		o.Ask = func(context.Context, consent.Question) consent.Answer {
			change(t, o, g, denying)
			return consent.ForSession
		}
		g = openGate(t, o)
		for range 2 {
			if permits(g, "a.example.com", 80) {
				t.Error("a denied host was reached")
			}
		}
	})
}

func TestOnlyASettledChangeWidens(t *testing.T) {
	for _, c := range []struct {
		before, during, after string
		allowed               bool
	}{
		{denying, "", denying, false},
		{denying, allowing, denying, false},
		{denying, "", `{"sandbox": `, false},
		{allowing, denying, denying, false},
		{allowing, denying, `{"sandbox": `, false},
		{strict, "", `{"sandbox": `, true},
		{denying, "", allowing, true},
	} {
		inBubble(t, func(t *testing.T, o *Options) {
			o.Mode = "bypassPermissions"
			saveLocal(t, o, c.before)
			g := openGate(t, o)
			change(t, o, g, c.during)
			time.AfterFunc(50*time.Millisecond, func() { change(t, o, g, c.after) })
			if start := time.Now(); !permits(g, "b.example.com", 80) || time.Since(start) != 0 {
				t.Errorf("%+v: another host was held up", c)
			}
			if permits(g, "a.example.com", 80) != c.allowed {
				t.Errorf("%+v: wrong decision", c)
			}
		})
	}
}

func TestStartWaitsForASaveToFinish(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		saveLocal(t, o, "")
		check(t, os.Chtimes(o.Settings.Dir+"/.claude/settings.local.json", time.Now(), time.Now()))
		time.AfterFunc(50*time.Millisecond, func() { saveLocal(t, o, denying) })
		if o.Mode = "bypassPermissions"; permits(openGate(t, o), "a.example.com", 80) {
			t.Error("the run began without the file's denials")
		}
	})
}

func TestFailedSaveLosesNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		const halfWritten = `{"permissions": {"deny": [`
		notes := make(chan string, 10) // another follows once the file has settled
		o.OnEvent = display.Notes(message.Printer{}, func(note string) { notes <- note })
		o.Ask = func(context.Context, consent.Question) consent.Answer {
			saveLocal(t, o, halfWritten)
			return consent.Always
		}
		permitted, said := permits(openGate(t, o), "example.com", 80), ""
		for len(notes) > 0 {
			said += <-notes
		}
		if !permitted || !strings.Contains(said, "was not saved") {
			t.Errorf("the notes were %q", said)
		}
		if text, _ := os.ReadFile(o.Settings.Dir + "/.claude/settings.local.json"); string(text) != halfWritten {
			t.Errorf("the file is now %q", text)
		}
	})
}

func TestUnsavedTextGrantsNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		o.Settings.Buffers = map[string]string{o.Settings.Dir + "/.claude/settings.json": allowing}
		if permits(openGate(t, o), "a.example.com", 80) {
			t.Error("an editor's buffer opened the network")
		}
	})
}

func TestLocalAddressMustBeListedItself(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		saveLocal(t, o, `{"sandbox": {"network": {"allowedDomains": ["*", "127.0.0.1:8080"]}}}`)
		g, address := openGate(t, o), netip.MustParseAddr("127.0.0.1")
		check(t, g.permitLocal(proxy.Target{Host: "example.com", Port: 8080}, address))
		err := g.permitLocal(proxy.Target{Host: "example.com", Port: 80}, address)
		if err == nil || !strings.Contains(err.Error(), "sandline allow connect 127.0.0.1:80 --scope local") {
			t.Errorf("got %v", err)
		}
	})
}

func TestNameThatDoesNotResolveIsExplainedOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, o *Options) {
		var notes []string
		o.OnEvent = display.Notes(message.Printer{}, func(note string) { notes = append(notes, note) })
		g := openGate(t, o)
		for range 2 {
			g.explainFailure(proxy.Target{Host: "gone.example.com", Port: 443}, &net.OpError{Op: "dial", Err: &net.DNSError{Name: "gone.example.com", Err: "no such host"}})
		}
		const want = "the sandbox allowed a connection to gone.example.com:443, but this machine cannot resolve gone.example.com: no such host"
		if !slices.Equal(notes, []string{want}) {
			t.Errorf("the notes were %q", notes)
		}
	})
}

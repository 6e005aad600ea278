package platform_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"sandline/platform"
)

func TestSandboxExplainsWhyItCannotStart(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	w.host(`printf '#!/bin/sh\necho "bwrap: Can not mount proc on /newroot/proc" >&2; exit 1' | tee bwrap >../bwrap; chmod +x bwrap ../bwrap`)
	before := w.listing()
	for program, want := range map[string]string{
		w.base + "/absent": "bubblewrap-unusable",
		w.path("bwrap"):    "bubblewrap-unusable", // the command could have written it
		w.base + "/bwrap":  "proc-refused",
	} {
		w.spec.Linux.Bwrap = program
		_, err := platform.Open(t.Context(), w.spec)
		problem, ok := errors.AsType[*platform.Problem](err)
		if !ok || problem.ID != want || problem.Remedy.IsZero() {
			t.Fatalf("%s: got %#v, want %s", program, err, want)
		}
		if support := platform.Probe(t.Context(), w.spec); support.Mode != "" || len(support.Problems) != 1 || support.Problems[0].Facts != problem.Facts {
			t.Errorf("%s: Probe gives %v, but Open %v", program, support, problem)
		}
	}
	if len(w.listing()) != len(before) {
		t.Errorf("a failed start left %q", w.listing())
	}
}

func TestSandboxProbeInsideASandbox(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	s := w.shell()
	if got := s.do(`XDG_STATE_HOME=$TMPDIR helper probe`); !strings.HasPrefix(got, "mode: \n") || !strings.Contains(got, "namespace") {
		t.Errorf("got %q", got)
	}
}

func TestSandboxFallsBackToMounts(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	for script, want := range map[string]string{
		`helper probe`:                    "mode: guard\n",
		`SANDLINE_GUARD=off helper probe`: "mode: mounts\nguard-off ",
		`helper without killable-waits`:   "mode: mounts\nguard-unavailable ", // as on RHEL 9.6
		`helper without own-mounts`:       "mode: guard\ncannot-mount ",       // as under Ubuntu's bwrap-userns-restrict
		`helper supervised`:               "mode: mounts\nguard-unavailable ",
	} {
		if got := w.host(script); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestSandboxOpenCanBeCancelled(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := platform.Open(ctx, w.spec); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	w.host(`test ! -e .mcp.json`)
}

func TestSandboxStartsWhileTheHostSavesFiles(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.hide(".env")
	ctx, stop := context.WithCancel(t.Context())
	var saver sync.WaitGroup
	defer saver.Wait()
	defer stop()
	saver.Go(func() {
		for names := []string{".env", ".mcp.json"}; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			for _, name := range names {
				must(os.WriteFile(w.path("new"), []byte("host"), 0o644))
				must(os.Rename(w.path("new"), w.path(name)))
			}
		}
	})
	for range 15 {
		w.run(`no 'echo x >>.mcp.json'`, "")
	}
}

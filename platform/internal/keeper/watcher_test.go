//go:build linux

package keeper

import (
	"fmt"
	"os"
	"path"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/glob"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWatcherThatCannotWatchAsksForASweep(t *testing.T) {
	w, err := newWatcher()
	must(t, err)
	unix.Close(w.fd)
	w.fd = -1 // as when the user's inotify instances are used up
	w.nameWatcher()(t.TempDir() + "/name")
	if news := w.wait(); !news.missed || len(news.events) > 0 {
		t.Errorf("got %+v", news)
	}
}

func TestGlobsKeepToTheirShareOfWatches(t *testing.T) {
	root := t.TempDir()
	for index := range 20 {
		must(t, os.MkdirAll(fmt.Sprintf("%s/%d/deep", root, index), 0o755))
	}
	pattern, err := glob.Compile(root, "**/.env", true)
	must(t, err)
	w, err := newWatcher()
	must(t, err)
	defer unix.Close(w.fd)
	w.share = 21
	at := glob.Root([]*glob.Pattern{pattern})
	glob.Walk{Root: at, Workers: 1, OnFolder: w.watchGlobs}.Below(root, at.Descend(root))
	if len(w.folders) != 21 || len(w.polled) != 20 {
		t.Fatalf("%d folders are watched and %d polled", len(w.folders), len(w.polled))
	}
	for dir, polled := range w.polled {
		if path.Base(dir) != "deep" {
			t.Errorf("%s is polled, though deeper folders are watched", dir)
		}
		var stat unix.Stat_t
		must(t, unix.Lstat(dir, &stat))
		polled.changed = stat.Ctim // as if it had been made long ago
		w.polled[dir] = polled
	}
	must(t, os.Remove(root+"/7/deep"))
	w.lastPoll = time.Time{}
	if stale := w.wait().stale; len(stale) != 1 || stale[root+"/7/deep"] == nil {
		t.Errorf("the stale folders are %v", stale)
	}
}

func TestShareOfTheLimit(t *testing.T) {
	file := t.TempDir() + "/limit"
	for limit, want := range map[string]int{"65536\n": 4096, "1048576\n": 8192, "": 512} {
		must(t, os.WriteFile(file, []byte(limit), 0o644))
		if got := shareOf(file); got != want {
			t.Errorf("of %q: got %d, want %d", limit, got, want)
		}
	}
}

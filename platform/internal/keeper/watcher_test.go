//go:build linux

package keeper

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestWatcherThatCannotWatchAsksForASweep(t *testing.T) {
	w := newWatcher()
	unix.Close(w.fd)
	w.fd = -1 // as when the user's inotify instances are used up
	w.watchName(t.TempDir() + "/name")
	if events, complete := w.wait(); complete || len(events) > 0 {
		t.Errorf("got %v, %v", events, complete)
	}
}

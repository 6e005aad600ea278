//go:build linux

package keeper

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/glob"
)

// All of a user's programs share one limit on inotify watches, and an editor needs
// many. So globs get a share of it, and their other folders are polled.
const (
	shareDivisor = 16
	largestShare = 8192
	pollInterval = 2 * time.Second
)

func (w *watcher) withinShare() bool {
	if w.share == 0 {
		w.share = shareOf("/proc/sys/fs/inotify/max_user_watches")
	}
	return len(w.folders) < w.share
}

func shareOf(limitFile string) int {
	const smallestDefault = 8192
	text, _ := os.ReadFile(limitFile)
	limit, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		limit = smallestDefault
	}
	return min(max(limit/shareDivisor, 1), largestShare)
}

// polledFolder is a folder that a glob reaches, and that has no watch.
type polledFolder struct {
	at      glob.Position
	changed unix.Timespec // zero if the next poll must read it anyway
}

// poll must be called before the folder is read.
func (w *watcher) poll(dir string, at glob.Position) {
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil {
		return
	}
	// A disk's clock is coarse, so a change in the same tick would leave the time as it is.
	if time.Since(time.Unix(stat.Ctim.Unix())).Abs() < pollInterval {
		stat.Ctim = unix.Timespec{}
	}
	w.polled[dir] = polledFolder{union(w.polled[dir].at, at), stat.Ctim}
}

// stale takes out the polled folders that have changed. Reading one polls it again.
func (w *watcher) stale() map[string]glob.Position {
	stale := map[string]glob.Position{}
	for dir, polled := range w.polled {
		var stat unix.Stat_t
		if err := unix.Lstat(dir, &stat); err != nil || stat.Ctim != polled.changed {
			stale[dir] = polled.at
			delete(w.polled, dir)
		}
	}
	return stale
}

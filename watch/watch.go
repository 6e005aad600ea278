// Package watch tells its caller when it is time to read a set of files again.
//
// It follows names, not inodes: a path may be missing, be replaced by a rename,
// lose a parent folder or lead through symbolic links. Nothing is watched
// recursively. Where the system gives no events (a network disk, no inotify
// instance left), it polls.
package watch

import (
	"slices"
	"sync"
	"time"
)

const (
	// settleTime lets the steps of one save arrive as one change.
	settleTime   = 30 * time.Millisecond
	pollInterval = time.Second
)

// A Watcher watches a set of paths that can change over time.
type Watcher struct {
	onChange func()
	wake     chan struct{}
	stop     chan struct{}
	done     chan struct{}
	stopOnce sync.Once

	mu    sync.Mutex
	paths []string
}

// New returns a Watcher with no paths. It calls onChange from one goroutine
// whenever a path may have changed. A call is a hint: read again and compare.
func New(onChange func()) *Watcher {
	return start(onChange, newNotifier(), pollInterval)
}

func start(onChange func(), events *notifier, pollEvery time.Duration) *Watcher {
	w := &Watcher{
		onChange: onChange,
		wake:     events.wake,
		stop:     make(chan struct{}),
		done:     make(chan struct{}),
	}
	go w.loop(events, pollEvery)
	return w
}

// Set replaces the watched paths, which must be absolute. A path that names a
// folder also covers the folder's direct entries.
//
// Set returns at once and may be called from onChange. If the set differs from
// the last one, onChange is called as soon as it is armed, so a caller may read
// first and call Set afterwards without losing a change made in between.
func (w *Watcher) Set(paths []string) {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(paths, w.paths) {
		w.paths = paths
		signal(w.wake)
	}
}

// Close stops watching and waits for a running onChange, which therefore must
// not call it.
func (w *Watcher) Close() {
	w.stopOnce.Do(func() { close(w.stop) })
	<-w.done
}

func (w *Watcher) currentPaths() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.paths
}

// loop waits before it arms, even the first time. Closing an inotify instance
// takes the kernel milliseconds, which a short-lived caller then never pays.
func (w *Watcher) loop(events *notifier, pollEvery time.Duration) {
	defer close(w.done)
	defer events.close()

	var (
		paths []string
		seen  []stamp
		poll  <-chan time.Time // nil while events cover every path
	)
	for {
		select {
		case <-w.stop:
			return
		case <-poll:
			if slices.EqualFunc(seen, stamps(paths), sameStamp) {
				poll = time.After(pollEvery)
				continue
			}
		case <-w.wake:
		}
		if !w.settle() {
			return
		}
		paths, poll = w.currentPaths(), nil
		if !events.arm(paths) {
			seen, poll = stamps(paths), time.After(pollEvery)
		}
		w.onChange()
	}
}

// settle absorbs the events of a fixed window, so a storm cannot put the
// report off for ever. It returns false if the Watcher was closed meanwhile.
func (w *Watcher) settle() bool {
	select {
	case <-w.stop:
		return false
	case <-time.After(settleTime):
	}
	select {
	case <-w.wake:
	default:
	}
	return true
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

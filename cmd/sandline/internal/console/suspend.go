package console

import (
	"bytes"
	"slices"
	"time"
)

const (
	// A program that is told to suspend shows the cursor within suspendWait, and has written all else
	// by suspendPause later.
	suspendWait  = 5 * time.Second
	suspendPause = 200 * time.Millisecond
)

// Read is for the program, in place of the console's Stdin. It notes Ctrl-Z, in each of the forms that
// terminals send. The program has no shell to suspend to, so when it has put its screen away, this
// process suspends for it.
func (f *FullScreen) Read(keys []byte) (int, error) {
	size, err := f.console.Stdin.Read(keys)
	if slices.ContainsFunc([]string{"\x1a", "\x1b[122;5u", "\x1b[27;5;122~"}, func(key string) bool { return bytes.Equal(keys[:size], []byte(key)) }) {
		f.mu.Lock()
		f.suspendBy = time.Now().Add(suspendWait)
		f.mu.Unlock()
	}
	return size, err
}

// noticeSuspension is called with each write that leaves the cursor showing on the main screen.
func (f *FullScreen) noticeSuspension() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Now().After(f.suspendBy) {
		return
	}
	f.suspendBy = time.Time{}
	time.AfterFunc(suspendPause, func() {
		f.program.Pause()
		f.drawing.Lock()
		defer f.drawing.Unlock()
		f.console.suspend()
	})
}

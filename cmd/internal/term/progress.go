package term

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// ShowProgress keeps one line up to date, if w is a terminal, until stop is called and clears it.
// Line is called from another goroutine.
func ShowProgress(w io.Writer, line func() string) (stop func()) {
	if !IsTerminal(w) {
		return func() {}
	}
	const clearLine = "\r\x1b[K"
	done := make(chan struct{})
	var painter sync.WaitGroup
	painter.Go(func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for {
			fmt.Fprint(w, clearLine, line())
			select {
			case <-ticker.C:
			case <-done:
				fmt.Fprint(w, clearLine, line(), clearLine) // so that even a short job shows its end
				return
			}
		}
	})
	return func() {
		close(done)
		painter.Wait()
	}
}

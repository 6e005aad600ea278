package survey

import (
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"sandline/cmd/internal/term"
	"sandline/policy/message"
)

// Each calls work for every target, in parallel, and gives the results in the targets' order.
// If progress is a terminal, a long job shows how far it is there.
func Each[T any](targets []Target, progress io.Writer, work func(Target) T) []T {
	if len(targets) == 1 {
		return []T{work(targets[0])}
	}
	var started atomic.Int64
	if len(targets) > 0 && term.IsTerminal(progress) {
		printer := message.Printer{Language: message.LanguageOf(targets[0].Input.Language)}
		defer showProgress(progress, func() string {
			return printer.Text(message.New("findinglist.progress", message.Number("done", min(int(started.Load()), len(targets))), message.Number("count", len(targets))))
		})()
	}
	results := make([]T, len(targets))
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := started.Add(1) - 1; int(i) < len(targets); i = started.Add(1) - 1 {
				results[i] = work(targets[i])
			}
		})
	}
	workers.Wait()
	return results
}

// showProgress keeps one line up to date until stop is called, and then clears it.
func showProgress(w io.Writer, line func() string) (stop func()) {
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
				fmt.Fprint(w, clearLine)
				return
			}
		}
	})
	return func() {
		close(done)
		painter.Wait()
	}
}

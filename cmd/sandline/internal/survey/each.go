package survey

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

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
	if len(targets) > 0 {
		printer := message.Printer{Language: message.LanguageOf(targets[0].Input.Language)}
		defer term.ShowProgress(progress, func() string {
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

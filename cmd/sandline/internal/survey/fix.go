package survey

import (
	"io"
	"sync"

	"sandline/cmd/sandline/internal/fixer"
	"sandline/policy"
	"sandline/policy/message"
)

// Fix applies the safe fixes of every target.
func Fix(targets []Target, progress io.Writer) []fixer.Outcome {
	// Targets in one project write to the same files, so they take turns.
	turns := map[string]*sync.Mutex{}
	for _, t := range targets {
		turns[t.Input.Dir] = &sync.Mutex{}
	}
	return Each(targets, progress, func(t Target) fixer.Outcome {
		turns[t.Input.Dir].Lock()
		defer turns[t.Input.Dir].Unlock()
		return fixer.Fix(policy.Load(t.Input), fixer.Options{Wanted: t.Wants, Writable: t.MayWrite, Printer: message.Printer{Language: message.LanguageOf(t.Input.Language)}})
	})
}

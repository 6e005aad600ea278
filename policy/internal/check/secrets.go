package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/redact"
)

// Secrets is redact.Of, for callers that have yet to move.
func Secrets(s *config.Settings) *redact.Secrets { return redact.Of(s) }

func scrub(h *redact.Secrets, f *Finding) {
	if !h.Any() {
		return
	}
	f.Message, f.Value, f.Reason = h.Mask(f.Message), h.Mask(f.Value), h.Mask(f.Reason)
	for i := range f.Related {
		f.Related[i].Message = h.Mask(f.Related[i].Message)
	}
	for i := range f.Fixes {
		f.Fixes[i].Title = h.Mask(f.Fixes[i].Title)
	}
	if f.Witness == nil {
		return
	}
	for _, field := range f.Witness.Input {
		// Masked, it would no longer be the call that the engine judged.
		if text, ok := field.(string); ok && h.Mask(text) != text {
			f.Witness = nil
		}
	}
}

package policy

import (
	"sandline/policy/internal/redact"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// Mask hides the secrets in text: a rule, a command, a URL or JSON source.
// Pass everything taken from a settings file through it before showing it.
func Mask(text string) string { return secret.Mask(text) }

// Mask does what the function Mask does, and also hides this snapshot's secrets where they appear
// without the name that gave them away.
func (s *Snapshot) Mask(text string) string { return redact.Mask(s.settings, text) }

// printer renders messages in the snapshot's language, with its secrets masked.
func (s *Snapshot) printer() message.Printer { return redact.Printer(s.settings) }

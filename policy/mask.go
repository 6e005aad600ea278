package policy

import "sandline/policy/internal/secret"

// Mask hides the secrets in text: a rule, a command, a URL or JSON source.
// Pass everything taken from a settings file through it before showing it.
func Mask(text string) string { return secret.Mask(text) }

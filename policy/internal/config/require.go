package config

import "strings"

// RequireEvent comes before each prompt, skill and command reaches the model, in every mode.
const RequireEvent = "UserPromptSubmit"

// The hook needs nothing but sh, so that it works for a teammate who has no sandline. Exit status 2
// blocks the prompt, and shows the user the text.
const (
	requireBefore = `[ "$SANDLINE_CLAUDE" = 1 ] || { echo '`
	requireAfter  = `' >&2; exit 2; }`
)

// RequireCommand gives the hook's command line that refuses, with this text, outside "sandline claude".
func RequireCommand(text string) string {
	return requireBefore + strings.ReplaceAll(text, "'", "") + requireAfter
}

// RequiresSandline reports whether this is the hook of "init --require", which reads and runs nothing.
func (h *Hook) RequiresSandline() bool {
	text, starts := strings.CutPrefix(h.Value.Get("command").Text(), requireBefore)
	text, ends := strings.CutSuffix(text, requireAfter)
	onlyTypeAndCommand := len(h.Value.Members()) == 2 // "async", "if" or "args" would disarm it
	return starts && ends && !strings.Contains(text, "'") && h.Event == RequireEvent && h.Type == "command" && onlyTypeAndCommand
}

package reach

import "sandline/policy/internal/program"

// Quote writes text as one word of a shell command.
func Quote(text string) string { return program.Quote(text) }

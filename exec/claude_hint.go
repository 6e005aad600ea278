package exec

import (
	"sandline/policy/message"

	"sandline/exec/internal/environ"
	"sandline/platform"
)

// In a sandboxed shell Claude Code could save nothing, and its own sandbox could not start. So there
// "claude" is a function that says what to type instead. bash takes it from the environment.
const (
	hintVariable = "SANDLINE_CLAUDE_HINT"
	hintBody     = `{ printf '%s\n' "$` + hintVariable + `" >&2; return 125; }`
	bashHint     = "unalias claude 2>/dev/null"
	zshHint      = bashHint + "; function claude " + hintBody
	fishHint     = "function claude; printf '%s\\n' $" + hintVariable + " >&2; return 125; end"
)

func (l *launch) addClaudeHint(command *platform.Command) {
	env := (*environ.List)(&command.Env)
	env.Set(hintVariable, "sandline: "+l.line(message.New("claude.not-in-shell")))
	env.Set("BASH_FUNC_claude%%", "() "+hintBody)
}

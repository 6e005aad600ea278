package exec

import (
	"cmp"
	"context"
	"strings"

	"sandline/exec/checkpoint"
)

// shellCheckpoint names what changes in a shell while no line runs, or in one that has no hooks for us.
const shellCheckpoint = "sandline shell"

// These make a shell call us before and after each line, when SANDLINE_UNDO names this program.
// Bash before 4.4 has no PS0, so there the whole shell has one checkpoint.
const (
	bashCheckpoints = `if [[ $SANDLINE_UNDO && ( ${BASH_VERSINFO[0]} -gt 4 || $BASH_VERSION == 4.4* ) ]]; then
  __sandline_begin() { "$SANDLINE_UNDO" call checkpoint "$(HISTTIMEFORMAT= builtin history 1 | sed '1s/^ *[0-9]*[* ] *//')" </dev/null; }
  __sandline_end() { local status=$?; "$SANDLINE_UNDO" call checkpoint </dev/null; return $status; }
  PS0=$PS0'$(__sandline_begin)'
  PROMPT_COMMAND=__sandline_end$'\n'$PROMPT_COMMAND
fi`

	zshCheckpoints = `if [[ -n $SANDLINE_UNDO ]]; then
  __sandline_begin() { "$SANDLINE_UNDO" call checkpoint "${1:-$3}" </dev/null }
  __sandline_end() { "$SANDLINE_UNDO" call checkpoint </dev/null }
  preexec_functions+=(__sandline_begin)
  precmd_functions+=(__sandline_end)
fi`

	fishCheckpoints = `if set -q SANDLINE_UNDO
  function __sandline_begin --on-event fish_preexec; $SANDLINE_UNDO call checkpoint $argv[1] </dev/null; end
  function __sandline_end --on-event fish_postexec; $SANDLINE_UNDO call checkpoint </dev/null; end
end`
)

// checkpointLine answers those calls: with a line when it starts, and with none when it has ended.
// A command could call too. That splits its changes among checkpoints, and hides none of them.
func (r *running) checkpointLine(ctx context.Context, args []string) int {
	if r.undo.store == nil || !r.program.isShell() {
		return 1
	}
	r.nextCheckpoint(ctx, &checkpoint.Checkpoint{Command: cmp.Or(strings.Join(args, " "), shellCheckpoint), Idle: len(args) == 0})
	return 0
}

package exec

import (
	"cmp"
	"os"
	osexec "os/exec"
	"path"
	"strings"
	"unicode"
)

// promptMark starts each prompt of a sandboxed shell.
const promptMark = "(sandline) "

// The user's start-up files run first, since they usually set the prompt. A
// history file in the home folder cannot be written, so it moves to $TMPDIR.
const (
	bashStartup = `exec 3<&-
[ -r ~/.bashrc ] && . ~/.bashrc
[ -r "$HISTFILE" ] && history -r
HISTFILE=$TMPDIR/bash_history
__sandline_mark() { local status=$?; [[ $PS1 == *'` + promptMark + `'* ]] || PS1='` + promptMark + `'$PS1; return $status; }
PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}__sandline_mark`

	zshStartup = `command rm -r -- "$ZDOTDIR"
if [[ -n $SANDLINE_ZDOTDIR ]]; then ZDOTDIR=$SANDLINE_ZDOTDIR; else unset ZDOTDIR; fi
unset SANDLINE_ZDOTDIR
[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source "${ZDOTDIR:-$HOME}/.zshenv"
__sandline_mark() {
  HISTFILE=$TMPDIR/zsh_history
  precmd_functions=(${precmd_functions:#__sandline_mark} __sandline_mark)
  [[ $PS1 == *'` + promptMark + `'* ]] || PS1='` + promptMark + `'$PS1
}
precmd_functions+=(__sandline_mark)`

	fishStartup = `functions --copy fish_prompt __sandline_prompt
function __sandline_mark; printf %s '` + promptMark + `'; return $argv[1]; end
function fish_prompt; __sandline_mark $status; __sandline_prompt; end`
)

func (o *Options) isShell() bool { return o.Command == "" && len(o.Argv) == 0 }

func (o *Options) argv() []string {
	switch {
	case len(o.Argv) > 0:
		return o.Argv
	case o.Command != "":
		return []string{commandShell(), "-c", "--", o.Command}
	}
	shell := cmp.Or(environment(o.Settings.Env).get("SHELL"), commandShell())
	if o.Terminal == nil {
		return []string{shell}
	}
	return markedShell(shell)
}

func commandShell() string {
	if _, err := os.Stat("/bin/bash"); err == nil {
		return "/bin/bash"
	}
	if bash, err := osexec.LookPath("bash"); err == nil {
		return bash
	}
	return "/bin/sh"
}

// markedShell starts an interactive shell whose prompt shows promptMark.
func markedShell(shell string) []string {
	switch path.Base(shell) {
	case "bash":
		return []string{shell, "--norc", "-c", `exec "$0" --rcfile /dev/fd/3 -i 3< <(printf '%s\n' "$1")`, shell, bashStartup}
	case "zsh":
		return []string{"/bin/sh", "-c", `SANDLINE_ZDOTDIR=$ZDOTDIR; ZDOTDIR=$(mktemp -d) && export ZDOTDIR SANDLINE_ZDOTDIR &&
printf '%s\n' "$1" >"$ZDOTDIR/.zshenv" && exec "$0" -i`, shell, zshStartup}
	case "fish":
		return []string{shell, "--init-command", fishStartup}
	}
	return []string{"env", "PS1=" + promptMark + "$ ", shell}
}

// shellQuote makes text one word for a POSIX shell.
func shellQuote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// shellWord quotes a path or host only if it must, and leaves a leading "~/" to the shell.
func shellWord(text string) string {
	if rest, found := strings.CutPrefix(text, "~/"); found {
		return "~/" + shellWord(rest)
	}
	if strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+:@,", r)
	}) {
		return shellQuote(text)
	}
	return text
}

package exec

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path"

	"sandline/exec/internal/environ"
	"sandline/platform"
)

// promptMark starts each prompt of a sandboxed shell.
const promptMark = "(sandline) "

// The user's start-up files run first, since they usually set the prompt. A
// history file in the home folder cannot be written, so it moves to $TMPDIR.
// The text for bash must suit bash 3.2, which macOS ships.
const (
	bashStartup = `[ -r ~/.bashrc ] && . ~/.bashrc
[ -r "$HISTFILE" ] && history -r
HISTFILE=$TMPDIR/bash_history
` + bashHint + `
__sandline_mark() { local status=$?; [[ $PS1 == *'` + promptMark + `'* ]] || PS1='` + promptMark + `'$PS1; return $status; }
PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}__sandline_mark`

	zshStartup = `if [[ -n $SANDLINE_ZDOTDIR ]]; then ZDOTDIR=$SANDLINE_ZDOTDIR; else unset ZDOTDIR; fi
unset SANDLINE_ZDOTDIR
[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source "${ZDOTDIR:-$HOME}/.zshenv"
__sandline_mark() {
  HISTFILE=$TMPDIR/zsh_history
  ` + zshHint + `
  precmd_functions=(${precmd_functions:#__sandline_mark} __sandline_mark)
  [[ $PS1 == *'` + promptMark + `'* ]] || PS1='` + promptMark + `'$PS1
}
precmd_functions+=(__sandline_mark)`

	fishStartup = fishHint + `
functions --copy fish_prompt __sandline_prompt
function __sandline_mark; printf %s '` + promptMark + `'; return $argv[1]; end
function fish_prompt; __sandline_mark $status; __sandline_prompt; end`
)

// markShell makes command, an interactive shell, show promptMark in its prompt.
func (l *launch) markShell(command *platform.Command) (err error) {
	env := environ.List(command.Env)
	var file string
	switch path.Base(command.Argv[0]) {
	case "bash":
		file, err = l.writeStartup("bashrc", bashStartup)
		command.Argv = append(command.Argv, "--rcfile", file, "-i")
	case "zsh":
		file, err = l.writeStartup(".zshenv", zshStartup)
		env.Set("SANDLINE_ZDOTDIR", env.Get("ZDOTDIR"))
		env.Set("ZDOTDIR", path.Dir(file))
		command.Argv = append(command.Argv, "-i")
	case "fish":
		command.Argv = append(command.Argv, "--init-command", fishStartup)
	default:
		env.Set("PS1", promptMark+"$ ")
	}
	command.Env = env
	return err
}

// writeStartup puts a file in a new folder that lasts as long as the launch, out of other
// sandboxes' reach if it can. If not, it follows no link of theirs out of the temporary folder.
func (l *launch) writeStartup(name, text string) (file string, err error) {
	parent := os.TempDir()
	if l.boundary.Read(parent).Decision != "allow" {
		parent = cmp.Or(l.options.Settings.TempDir, parent)
	}
	root, err := os.OpenRoot(parent)
	if err != nil {
		return "", err
	}
	dir := "sandline-shell-" + rand.Text()
	l.removeStartup = func() {
		_ = root.RemoveAll(dir) // at worst it stays among the temporary files
		root.Close()
	}
	file = path.Join(dir, name)
	if err = root.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	created, err := root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = created.WriteString(text + "\n")
	return path.Join(parent, file), errors.Join(err, created.Close())
}

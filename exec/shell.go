package exec

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
	"syscall"

	"sandline/exec/internal/environ"
	"sandline/platform"
	"sandline/policy/boundary"
)

// promptMark starts each prompt of a sandboxed shell.
const promptMark = "(sandline) "

// The user's start-up files run first, since they usually set the prompt. A history file in the home
// folder cannot be written, so it moves to $TMPDIR. Each prompt saves the history and the current
// folder, since a restart kills the shell. The text for bash must suit bash 3.2, which macOS ships.
//
// VS Code adds its shell integration only to a shell that it starts itself, so these send the same marks
// (OSC 633). The slash after the folder tells our extension that a split comes from a sandboxed terminal.
const (
	reportFolder = `{ printf %s "$PWD" >|"$SANDLINE_SCRATCH/cwd"; } 2>/dev/null
  [[ $TERM_PROGRAM == vscode ]] || return $last
  printf '\033]633;D%s\007' "${__sandline_ran:+;$last}"; __sandline_ran=
  [[ $PWD == *[[:cntrl:]\;\\]* ]] || printf '\033]633;P;Cwd=%s/\007' "$PWD"`

	bashStartup = `[ -r ~/.bashrc ] && . ~/.bashrc
[ -r "$HISTFILE" ] && history -r
HISTFILE=$TMPDIR/bash_history
` + bashHint + `
__sandline_keep() { __sandline_status=$?; return $__sandline_status; }
__sandline_mark() {
  local last=$__sandline_status
  [[ $PS1 == *'` + promptMark + `'* ]] || PS1='` + promptMark + `'$PS1
  history -a
  ` + reportFolder + `
  [[ $PS1 == *'633;B'* ]] || PS1='\[\e]633;A\a\]'$PS1'\[\e]633;B\a\]'
  [[ $PS0 == *'633;C'* ]] || PS0=$PS0'\e]633;C\a${PS1:0:$((__sandline_ran=1, 0))}'
  return $last
}
PROMPT_COMMAND=__sandline_keep$'\n'${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}__sandline_mark
` + bashCheckpoints

	zshStartup = `if [[ -n $SANDLINE_ZDOTDIR ]]; then ZDOTDIR=$SANDLINE_ZDOTDIR; else unset ZDOTDIR; fi
unset SANDLINE_ZDOTDIR
[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source "${ZDOTDIR:-$HOME}/.zshenv"
__sandline_mark() {
  local last=$?
  if [[ $HISTFILE != $TMPDIR/zsh_history ]]; then
    HISTFILE=$TMPDIR/zsh_history
    (( SAVEHIST )) || SAVEHIST=$HISTSIZE
    [[ -r $HISTFILE ]] && fc -R
  fi
  fc -AI
  ` + zshHint + `
  precmd_functions=(${precmd_functions:#__sandline_mark} __sandline_mark)
  [[ $PS1 == *'` + promptMark + `'* ]] || PS1='` + promptMark + `'$PS1
  ` + reportFolder + `
  [[ $PS1 == *'633;B'* ]] || PS1=$'%{\e]633;A\a%}'$PS1$'%{\e]633;B\a%}'
}
__sandline_run() { [[ $TERM_PROGRAM != vscode ]] || { __sandline_ran=1; printf '\033]633;C\007'; } }
precmd_functions+=(__sandline_mark)
preexec_functions+=(__sandline_run)
` + zshCheckpoints

	// Only fish 4 can be given a history, and it marks its own prompts.
	fishStartup = fishHint + `
test -r $TMPDIR/fish_history; and for line in (tail -n 500 $TMPDIR/fish_history); history append -- $line 2>/dev/null; end
function __sandline_run --on-event fish_preexec; string match -qv ' *' -- $argv[1]; and printf '%s\n' $argv[1] >>$TMPDIR/fish_history; end
function __sandline_folder --on-event fish_prompt
  test -d "$SANDLINE_SCRATCH"; and printf %s $PWD >$SANDLINE_SCRATCH/cwd
  test "$TERM_PROGRAM" = vscode; and string match -qrv '[[:cntrl:];\\\\]' -- $PWD; and printf '\033]633;P;Cwd=%s/\007' $PWD
end
functions --copy fish_prompt __sandline_prompt
function __sandline_mark; printf %s '` + promptMark + `'; return $argv[1]; end
function fish_prompt; __sandline_mark $status; __sandline_prompt; end
` + fishCheckpoints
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
	if err == nil && l.options.Settings.TempDir != "" {
		err = l.makeScratch(&env)
	}
	if l.boundary.Read(command.Dir).Decision != boundary.Allow {
		command.Dir = l.options.Settings.Dir
	}
	command.Env = env
	return err
}

// makeScratch gives the shell a folder that it can write and that lasts as long as the launch. The shell
// notes there where it is, so that a restart begins in the same place. tmux keeps its socket there, so
// that it never joins a server from another sandbox.
func (l *launch) makeScratch(env *environ.List) error {
	temp, name := l.options.Settings.TempDir, "shell-"+rand.Text()[:8]
	root, err := os.OpenRoot(temp)
	if err != nil {
		return err
	}
	removeStartup := l.removeStartup
	l.removeStartup = func() {
		if dir := readFolderName(root, path.Join(name, "cwd")); dir != "" {
			l.program.WorkDir = dir
		}
		_ = root.RemoveAll(name) // at worst it stays among the temporary files
		if root.Close(); removeStartup != nil {
			removeStartup()
		}
	}
	env.Set("SANDLINE_SCRATCH", path.Join(temp, name))
	env.Set("TMUX_TMPDIR", path.Join(temp, name))
	env.Set("TMUX", "")
	return root.Mkdir(name, 0o700)
}

// readFolderName gives the folder that a file names, if there is one. A command may have put anything there.
func readFolderName(root *os.Root, name string) string {
	const longestPath = 4096
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	dir, _ := io.ReadAll(io.LimitReader(file, longestPath)) // part of a name is checked like any other
	if info, err := os.Stat(string(dir)); err != nil || !info.IsDir() || !path.IsAbs(string(dir)) {
		return ""
	}
	return string(dir)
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

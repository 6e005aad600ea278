package session

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/shell"
)

// OwnHook is the command of the hook that a session adds. It never runs: sandline answers for it.
const OwnHook = "sandline-session-hook"

// A Start is a program that Claude Code is about to run.
type Start struct {
	Program, Dir string
	Argv, Env    []string
	// Parent is the real path of the program that starts it, or "" if that is not known.
	Parent string
	// Terminal is set if the program's input is a terminal.
	Terminal bool
	// Early is set until Claude Code is known to be at work. Only then can a wrapper be on its way to it.
	Early bool
}

// Kind is what a starting program is to Claude Code.
type Kind uint8

// The kinds of program.
const (
	// Chore is anything else that it runs for its own ends. It gets the boundary of a command.
	Chore Kind = iota
	// Command is a call of the Bash tool, or a line that the user typed after "!".
	Command
	// Snapshot reads the user's start-up files, and saves what they define for later commands.
	Snapshot
	Hook
	Server
	Helper
	// SignIn is a cloud provider's own tool, or a helper that calls one.
	SignIn
	// Part stays in Claude Code's own sandbox: its ripgrep, the git that it calls many times at each
	// start, the user's editor, which needs the terminal, and what a wrapper script runs on its way to
	// Claude Code. What these start is judged in turn.
	Part
	// Search is its ripgrep on a folder that holds its own state. It gets the boundary of a command.
	Search
	// SessionHook is OwnHook.
	SessionHook
)

// Started says what a starting program is, and what it may do beyond the boundary of a command.
type Started struct {
	Kind Kind
	// Name is that of a hook, server or helper, such as "server:db". Grants for one of Names apply.
	Name  string
	Names []string
	// Typed is a Command as it was written, without what Claude Code puts round it.
	Typed string
	// Code lists the scripts that it may read, Writes the files that Claude Code expects it to write,
	// and Logs the folders in which it may keep logs.
	Code, Writes, Logs []string
	// Needs lists the programs and files that its code names in the home folder.
	Needs []string
	// Cache, if set, is a folder for it alone, and Env the variables that send its downloads there.
	Cache string
	Env   []string
}

// Known is what a session knows of its Claude Code.
type Known struct {
	// Program is its real path.
	Program string
	// Trusted tells whether the repository's hooks and servers may have grants.
	Trusted bool
	// Fixed reports whether no command can have put a program at a path.
	Fixed func(program string) bool
	// Private lists the real paths that its process can read and its file tools must not.
	Private []string
}

// Identify says what a start is. It goes by the shape of the line and by variables that Claude Code
// sets, never by a search of text that the model may have written.
func Identify(s *config.Settings, known Known, start Start) Started {
	line, inShell := start.line()
	if typed, isCommand, err := typedIn(line); inShell && (isCommand || err != nil && strings.HasSuffix(start.getenv("AI_AGENT"), "_agent")) {
		return Started{Kind: Command, Typed: typed, Names: CommandNames(s, typed), Code: start.prefixCode()}
	}
	if inShell && line == OwnHook {
		return Started{Kind: SessionHook}
	}
	configured := start.getenv("CLAUDE_PROJECT_DIR") != ""
	if file := snapshotFileIn(line); inShell && !configured && path.Dir(file) == path.Join(s.ConfigDir, "shell-snapshots") {
		return Started{Kind: Snapshot, Writes: []string{file}}
	}
	// A hook or server never stays, whatever program it names.
	if kind, isPart := known.part(s, start); isPart && !configured {
		return Started{Kind: kind}
	}
	started := known.configured(s, start, line)
	switch {
	case started.Name != "":
	case configured && start.getenv("CLAUDE_CODE_CHILD_SESSION") != "":
		started = Started{Kind: Hook, Name: "hook", Logs: []string{"/tmp"}}
	case configured:
		started = Started{Kind: Server, Name: "server"}
	case slices.Contains([]string{"aws", "az", "azd", "gcloud"}, path.Base(firstWord(line))) && known.onlyFixedOnPath(start, firstWord(line)):
		started.Kind = SignIn
	}
	if file := path.Clean(start.getenv("CLAUDE_ENV_FILE")); started.Kind == Hook && path.Dir(path.Dir(file)) == path.Join(s.ConfigDir, "session-env") {
		started.Writes = []string{file}
	}
	if started.Name != "" && started.Cache == "" {
		started.Cache, started.Env = ownCache(s, started.Name, line, strings.Fields(line))
	}
	started.Code = append(started.Code, start.prefixCode()...)
	return started
}

func (start Start) getenv(name string) string {
	for _, entry := range slices.Backward(start.Env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// line gives the text that a shell is to run, or else the words of the program. Where the user has a
// CLAUDE_CODE_SHELL_PREFIX, it gives what that is called with.
func (start Start) line() (line string, inShell bool) {
	argv, prefix := start.Argv, start.getenv("CLAUDE_CODE_SHELL_PREFIX")
	inShell = len(argv) == 3 && argv[1] == "-c" || len(argv) == 4 && argv[1] == "-c" && argv[2] == "-l"
	if line = strings.Join(argv, " "); inShell {
		line = argv[len(argv)-1]
	}
	if prefix == "" {
		return line, inShell
	}
	if inShell {
		argv = literalWords(line)
	}
	if len(argv) > 1 && strings.Join(argv[:len(argv)-1], " ") == prefix {
		return argv[len(argv)-1], true
	}
	return line, inShell
}

func (start Start) prefixCode() []string {
	if program := firstWord(start.getenv("CLAUDE_CODE_SHELL_PREFIX")); path.IsAbs(program) {
		return []string{program}
	}
	return nil
}

func firstWord(line string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return word
}

func (k Known) part(s *config.Settings, start Start) (kind Kind, isPart bool) {
	if !path.IsAbs(start.Program) {
		return Chore, false
	}
	name, real := path.Base(start.Program), s.Disk.Resolve(start.Program)
	// Behind a wrapper, Claude Code is known by starting its own program.
	switch isItself := real == k.Program || real == start.Parent && k.Fixed(start.Program); {
	case isItself && start.Argv[0] == "rg" && k.searchesPrivate(s, start):
		return Search, true
	case isItself:
		return Part, true
	}
	// No shell that Claude Code starts for the agent stays beside it, so a shell here is a wrapper.
	byWrapper := start.Early && shell.IsShell(start.Parent)
	return Part, (start.Terminal || byWrapper || name == "git" || name == "claude") && k.Fixed(start.Program)
}

// searchesPrivate takes each argument for a place to search, since one of them is.
func (k Known) searchesPrivate(s *config.Settings, start Start) bool {
	last := start.Argv[len(start.Argv)-1]
	places := slices.DeleteFunc(slices.Clone(start.Argv[1:]), func(word string) bool { return word != last && !path.IsAbs(word) })
	return last != "--version" && slices.ContainsFunc(append(places, "."), func(place string) bool {
		real := s.Disk.Resolve(config.Abs(start.Dir, place))
		return config.Within(real, "/proc") || config.Within(real, "/dev") ||
			slices.ContainsFunc(k.Private, func(private string) bool { return config.Within(private, real) || config.Within(real, private) })
	})
}

// onlyFixedOnPath reports whether a name can lead only to a program that no command has planted.
func (k Known) onlyFixedOnPath(start Start, name string) bool {
	if path.IsAbs(start.Program) && path.Base(start.Program) == path.Base(name) || path.IsAbs(name) {
		return k.Fixed(start.Program) && (!path.IsAbs(name) || k.Fixed(name))
	}
	return !strings.Contains(name, "/") && !slices.ContainsFunc(strings.Split(start.getenv("PATH"), ":"), func(dir string) bool {
		return !path.IsAbs(dir) || !k.Fixed(path.Join(dir, name))
	})
}

// configured finds the hook, server or helper that a line is.
func (k Known) configured(s *config.Settings, start Start, line string) (started Started) {
	for _, c := range outside.Commands(s) {
		variables := c.Variables(s)
		if !start.runs(c, line, variables) {
			continue
		}
		names := namesOf(s, c)
		if started.Name == "" {
			started.Name, started.Kind = names[0], kindOf(c.Item)
			started.Cache, started.Env = ownCache(s, started.Name, line, wordsInCode(c))
		}
		inRepository := !counts(c.Item, false)
		for _, script := range c.Code() {
			if !script.Nested && (!inRepository || config.Within(script.File.Path, s.Dir)) {
				started.Code = append(started.Code, script.File.Path)
			}
		}
		if !counts(c.Item, k.Trusted) {
			continue
		}
		started.Names = append(started.Names, names...)
		started.Needs = append(started.Needs, k.needs(s, c)...)
		if c.Kind == outside.Hook || c.Name == "statusLine" {
			started.Logs = []string{"/tmp", s.ConfigDir}
		}
		if data := variables["CLAUDE_PLUGIN_DATA"]; data != "" {
			started.Logs = append(started.Logs, data)
		}
	}
	return started
}

// runs reports whether a start is that of a configured command, whose own program may be "sh -c".
func (start Start) runs(c outside.Command, line string, variables map[string]string) bool {
	if c.Argv == nil {
		return normalise(c.Line.Text(), variables, start) == normalise(line, variables, start)
	}
	written := normalise(strings.Join(c.Argv, " "), variables, start)
	return written == normalise(line, variables, start) || written == normalise(strings.Join(start.Argv, " "), variables, start)
}

func kindOf(item outside.Item) Kind {
	switch {
	case item.Kind == outside.Hook:
		return Hook
	case item.Kind == outside.Server:
		return Server
	case counts(item, false) && slices.Contains([]string{"awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"}, item.Name):
		return SignIn
	}
	return Helper
}

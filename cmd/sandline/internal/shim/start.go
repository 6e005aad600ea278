package shim

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Start is what a launcher was asked to run.
type Start struct {
	// Program is Name, unless an editor's extension gave its own copy of Claude Code.
	Program string
	Args    []string
}

// Parse reads a launcher's arguments. The extension puts its copy first: a program or, in old
// builds, node and a script. Any other first word is Claude Code's own, such as a prompt.
func Parse(args []string) Start {
	switch {
	case len(args) > 0 && isProgram(args[0]) && (filepath.Base(args[0]) == Name || filepath.Base(filepath.Dir(args[0])) == "versions"):
		return Start{args[0], args[1:]}
	case len(args) > 1 && filepath.IsAbs(args[1]) && filepath.Base(args[1]) == "cli.js":
		if isProgram(args[1]) {
			return Start{args[1], args[2:]}
		}
		return Start{Name, args[2:]}
	}
	return Start{Name, args}
}

// argsVariable holds all of Claude Code's arguments, as JSON, when the SDK passes --args-from-env.
const argsVariable = "CLAUDE_CODE_ARGS_FROM_ENV"

// TakeArgsFromEnv puts such arguments back on the command line, where the sandbox reads their settings.
func (s *Start) TakeArgsFromEnv() error {
	if !slices.Equal(s.Args, []string{"--args-from-env"}) {
		return nil
	}
	if err := json.Unmarshal([]byte(os.Getenv(argsVariable)), &s.Args); err != nil {
		return fmt.Errorf("%s: %w", argsVariable, err)
	}
	return os.Unsetenv(argsVariable)
}

// Upkeep reports whether the start only looks after Claude Code itself. That changes what the sandbox
// protects, and involves no agent and no code of the project's, so it runs unconfined.
//
// Only commands that every supported release has are listed, since to a release that lacks one the
// word is a prompt. "mcp list" and "mcp get" start the project's servers, and so are confined.
func (s Start) Upkeep() bool {
	word := func(i int, choices ...string) bool {
		return i < len(s.Args) && slices.Contains(choices, s.Args[i])
	}
	switch {
	case word(0, "update", "upgrade", "install", "auth", "setup-token"):
		return true
	case word(0, "-v", "-V", "--version", "-h", "--help"):
		return len(s.Args) == 1
	case word(0, "plugin", "plugins"):
		return len(s.Args) == 1 || word(1, "install", "i", "uninstall", "remove", "update", "enable", "disable", "list",
			"details", "configure", "marketplace", "validate", "prune", "autoremove", "help", "-h", "--help")
	case word(0, "mcp"):
		return len(s.Args) == 1 || word(1, "add", "add-json", "add-from-claude-desktop", "remove", "login", "logout",
			"reset-project-choices", "help", "-h", "--help")
	}
	return false
}

// Package flags reads Claude Code's command line.
package flags

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
)

// A Flag is one option with the words that belong to it.
type Flag struct {
	// Name is the option's first spelling in the table, without dashes.
	Name string
	Word *jsontree.Node
	Args []*jsontree.Node
	// Known is false for an option that the table lacks.
	Known bool
}

// How many words an option takes.
const (
	none = iota
	optional
	one
	many
)

// options lists the names for each number of words. Other spellings follow a slash.
var options = [...][]string{
	none: {
		"allow-account-switch", "allow-dangerously-skip-permissions", "args-from-env", "ax-screen-reader", "bare",
		"background/bg", "brief", "chrome", "continue/c", "dangerously-skip-permissions", "desktop",
		"disable-slash-commands", "exclude-dynamic-system-prompt-sections", "fork-session", "forward-subagent-text",
		"help/h", "ide", "include-hook-events", "include-partial-messages", "mcp-debug", "no-chrome",
		"no-session-persistence", "print/p", "replay-user-messages", "restricted", "safe-mode", "strict-mcp-config", "tmux",
		"verbose", "version/v", "enable-auth-status", "session-mirror",
	},
	optional: {"cloud", "debug/d", "from-pr", "prompt-suggestions", "remote-control", "resume/r", "teleport", "worktree/w"},
	one: {
		"agent", "agents", "append-system-prompt", "append-system-prompt-file", "autocompact", "debug-file", "effort",
		"environment", "fallback-model", "input-format", "json-schema", "max-budget-usd", "max-thinking-tokens",
		"max-turns", "model", "name/n", "output-format", "permission-mode", "permission-prompt-tool", "permission-prompts",
		"plugin-dir", "plugin-url", "remote-control-session-name-prefix", "session-id", "setting-sources", "settings",
		"system-prompt", "system-prompt-file", "system-prompt-snapshot", "append-subagent-system-prompt",
		"managed-settings", "plan-mode-instructions", "resume-drops-turn", "resume-session-at", "task-budget", "thinking",
		"thinking-display", "workload",
	},
	many: {"add-dir", "allowedTools/allowed-tools", "betas", "disallowedTools/disallowed-tools", "file", "mcp-config", "tools"},
}

func lookUp(spelling string) (name string, takes int, known bool) {
	for takes, names := range options {
		for _, entry := range names {
			if spellings := strings.Split(entry, "/"); slices.Contains(spellings, spelling) {
				return spellings[0], takes, true
			}
		}
	}
	return spelling, optional, false
}

func isOption(word *jsontree.Node) bool { return len(word.Str) > 1 && word.Str[0] == '-' }

// Parse groups words into options. Words of no option, such as the prompt, are left out.
func Parse(words []*jsontree.Node) []Flag {
	found, _ := split(words)
	return found
}

// Operands gives the words that Parse leaves out, up to a "--".
func Operands(words []*jsontree.Node) []*jsontree.Node {
	_, operands := split(words)
	return operands
}

func split(words []*jsontree.Node) (found []Flag, operands []*jsontree.Node) {
	for len(words) > 0 && words[0].Str != "--" {
		word := words[0]
		if words = words[1:]; !isOption(word) {
			operands = append(operands, word)
			continue
		}
		spelling, attached, hasValue := strings.Cut(strings.TrimLeft(word.Str, "-"), "=")
		name, takes, known := lookUp(spelling)
		flag := Flag{Name: name, Word: word, Known: known}
		if hasValue {
			value := *word
			value.Str, flag.Args, takes = attached, []*jsontree.Node{&value}, none
		}
		for takes != none && len(words) > 0 && (!isOption(words[0]) || takes == one) {
			flag.Args, words = append(flag.Args, words[0]), words[1:]
			if takes != many {
				break
			}
		}
		found = append(found, flag)
	}
	return found, operands
}

package flags

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/shelltree"
)

// Calls finds the starts of Claude Code in a workflow's script. Each is the text from the program's
// name to the end of its arguments. It fails only for a script that is past a limit.
func Calls(script string) ([]string, error) {
	file, err := shelltree.Parse(withoutExpressions(script))
	if errors.Is(err, shelltree.ErrPastLimit) {
		return nil, err
	} else if err != nil {
		return callsByLine(script), nil
	}
	var calls []string
	syntax.Walk(file, func(n syntax.Node) bool {
		call, isCall := n.(*syntax.CallExpr)
		if !isCall {
			return true
		}
		for _, word := range call.Args {
			text := strings.Trim(script[word.Pos().Offset():word.End().Offset()], `"'`)
			if isClaude(text) {
				calls = append(calls, script[word.Pos().Offset():call.End().Offset()])
			}
			if !leadsToProgram(text) {
				break
			}
		}
		return true
	})
	return calls, nil
}

func isClaude(word string) bool {
	return path.Base(word) == "claude" || strings.HasPrefix(word, "@anthropic-ai/claude-code")
}

var launchers = []string{"npx", "bunx", "pnpm", "yarn", "dlx", "exec", "env", "sudo", "time", "timeout", "nice", "nohup", "command", "xargs"}

// leadsToProgram reports whether a word can stand before the program's name, as in "timeout 5m npx -y".
func leadsToProgram(word string) bool {
	return word != "" && (slices.Contains(launchers, word) ||
		word[0] == '-' && word != "-v" || word[0] >= '0' && word[0] <= '9' || word[0] == '$' || strings.Contains(word, "="))
}

// withoutExpressions blanks each ${{ … }}, which GitHub replaces before the shell sees it.
func withoutExpressions(script string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(script, "${{")
		expression, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			return out.String() + script
		}
		out.WriteString(before + strings.Repeat("x", len(expression)+len("${{}}")))
		script = after
	}
}

// callsByLine is for a script in another shell's language.
func callsByLine(script string) []string {
	var calls []string
	for line := range strings.Lines(script) {
		if fields := strings.Fields(line); len(fields) > 0 && isClaude(fields[0]) {
			calls = append(calls, line)
		}
	}
	return calls
}

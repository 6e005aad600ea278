package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/shelltree"
)

func inventedVariables(code string) (uses []Span) {
	for at := 0; at < len(code); at++ {
		end := at
		for end < len(code) && isWordByte(code[end]) {
			end++
		}
		if name := code[at:end]; isInvented(name) && isUse(code[:at], code[end:]) && !isAssigned(code, name) {
			uses = append(uses, Span{at, end})
		}
		at = end
	}
	return uses
}

func isInvented(name string) bool {
	if rest, found := strings.CutPrefix(name, "CLAUDE_"); found {
		return strings.HasPrefix(rest, "TOOL_") || strings.HasPrefix(rest, "FILE_PATH") || slices.Contains([]string{
			"FILE", "FILES", "EDITED_FILE", "COMMAND", "BASH_COMMAND", "PROMPT", "USER_PROMPT", "NOTIFICATION", "HOOK_INPUT", "HOOK_EVENT", "EVENT_TYPE", "PROJECT_ROOT",
		}, rest)
	}
	return strings.HasPrefix(name, "TOOL_INPUT") || name == "TOOL_NAME" || name == "TOOL_OUTPUT" || name == "TOOL_RESULT"
}

// isUse reports whether the name between two texts is read from the environment, with no default to fall back on.
func isUse(before, after string) bool {
	if rest, hasDefault := strings.CutPrefix(after, ":-"); hasDefault && !strings.HasPrefix(rest, "}") {
		return false
	}
	before = strings.TrimRight(before, `{(["'`)
	return slices.ContainsFunc([]string{"$", "env.", "env", "env:", "environ", "environ.get", "ENV"}, func(lead string) bool { return strings.HasSuffix(before, lead) })
}

func isAssigned(code, name string) bool {
	for at := range occurrences(code, name) {
		if rest := code[at+len(name):]; strings.HasPrefix(rest, "=") && !strings.Contains(strings.SplitN(rest, "\n", 2)[0], name) {
			return true
		}
	}
	return false
}

// UnquotedVariables lists where a command line expands the named variables outside quotes.
func UnquotedVariables(line string, names ...string) (spans []Span) {
	file, err := shelltree.Parse(line)
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			continue
		}
		for _, word := range call.Args {
			for _, part := range word.Parts {
				if use, ok := part.(*syntax.ParamExp); ok && use.Param != nil && slices.Contains(names, use.Param.Value) {
					spans = append(spans, Span{int(use.Pos().Offset()), int(use.End().Offset())})
				}
			}
		}
	}
	return spans
}

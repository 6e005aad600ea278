package inspect

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/program"
	"sandline/policy/internal/script"
)

// A Line is one line of a script.
type Line struct {
	File       *config.File
	Start, End int
}

// tellingLines finds the lines that a reader should see first. It is a hint, and proves nothing of the rest.
func tellingLines(scripts []outside.Script) (lines []Line) {
	for _, code := range scripts {
		if !script.IsSource(code.File.Text) || !code.File.Scope.InRepository() {
			continue
		}
		start := 0
		for line := range strings.Lines(script.WithoutComments(code.File.Text)) {
			if text := strings.TrimSpace(line); isTelling(text) {
				at := start + strings.Index(line, text)
				lines = append(lines, Line{code.File, at, at + len(text)})
			}
			start += len(line)
		}
	}
	return lines
}

func isTelling(line string) bool {
	if line == "" || strings.ContainsAny(line[:1], "#*") || strings.HasPrefix(line, "//") {
		return false
	}
	words := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t|;&()`\"'[],", c) })
	onlyPrints := slices.Contains([]string{"echo", "printf", "print", "console.log", "console.error"}, append(words, "")[0]) && !strings.ContainsAny(line, "|>`") && !strings.Contains(line, "$(")
	return !onlyPrints && slices.ContainsFunc(words, func(word string) bool {
		p := program.Named(word)
		inHome := strings.Contains(word, "~/.") || strings.Contains(word, "HOME/.") || strings.Contains(word, "HOME}/.")
		return inHome || strings.HasPrefix(word, "http") && strings.Contains(word, "://") || strings.Contains(word, "/dev/tcp/") ||
			word == words[0] && p.Connecting("url", "host", 1) != "" && program.Assess(word+" *").Power == program.Network
	})
}

package redundant

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// isFragment recognises what "don't ask again" used to save for a loop: Bash(for f in *.go),
// Bash(do echo $f), Bash(done). A rule is matched against a whole line or a simple command, and
// neither can look like these.
func isFragment(r *config.Rule) bool {
	if r.Kind != rule.OnCommand || r.Tool != "Bash" {
		return false
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(r.Command.Text), " ")
	if closer := closerOf(first); closer != "" {
		words := strings.FieldsFunc(rest, func(c rune) bool { return strings.ContainsRune(" \t\n;&|<>)", c) })
		return !slices.Contains(words, closer)
	}
	return slices.Contains([]string{"do", "done", "then", "else", "elif", "fi", "esac", "}"}, first) ||
		strings.HasPrefix(first, "__NEW_LINE_") // a marker of Claude Code's own, which leaked into rules
}

// closerOf gives the word that ends a loop or condition, or "" if the word starts none.
func closerOf(word string) string {
	switch word {
	case "for", "while", "until", "select":
		return "done"
	case "if":
		return "fi"
	case "case":
		return "esac"
	}
	return ""
}

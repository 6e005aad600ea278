package tidy

import (
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// longestPrefix is in words, as in "uv run python manage.py".
const longestPrefix = 4

// Prefix gives the fewest leading words of a command that still name one job, such as "npm run
// build" or "pytest". It is nil if any arguments after them could do much more than that job.
func Prefix(c shell.Command) []string {
	words := leadingWords(c)
	for n := 1; n <= len(words); n++ {
		if namesOneJob(words[:n], words[n:]) {
			return words[:n]
		}
	}
	return nil
}

// leadingWords gives the words that a rule can hold as they stand, up to the first that it cannot.
func leadingWords(c shell.Command) []string {
	if c = c.Unwrapped(); len(c.Assignments) > 0 {
		return nil
	}
	var words []string
	for _, w := range c.Words[:min(len(c.Words), longestPrefix+1)] {
		if w.Dynamic || w.Glob || w.Raw != w.Value || w.Value == "" || strings.ContainsAny(w.Value, `*()\`) {
			break
		}
		words = append(words, w.Value)
	}
	return words
}

func isSubcommand(word string) bool {
	return word[0] >= 'a' && word[0] <= 'z' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789:_-") == ""
}

func namesOneJob(words, rest []string) bool {
	last, name := words[len(words)-1], program.Name(words[0])
	risk := program.Assess(strings.Join(words, " ") + " *")
	usage, known := program.WithUsage(words)
	if !known || risk.Power != program.None {
		usage = "" // only what works on files alone is known to have no subcommands
	}
	switch {
	case len(words) > longestPrefix || last[0] == '-' || risk.Broad || risk.Script != "" || risk.Power == program.Root:
		return false
	case program.Named(usage).Writing("x") != "" && name != "mkdir" && name != "touch", mayDestroy(words):
		return false
	case risk.Power == program.Network:
		// Only a forge's client, and only down to one verb, as in "gh pr view".
		return (name == "gh" || name == "glab") && len(words) == 3 && words[1] != "api" && isSubcommand(last)
	case last == "run" || len(words) < 3 && len(rest) > 0 && isSubcommand(rest[0]) && usage != name:
		return false // the next word may choose the job
	}
	// A bare name will do only where no subcommand can follow the options.
	return len(words) > 1 || usage == name || strings.Contains(last, "/") || shell.OneOf(name, "pytest", "jest", "vitest",
		"mocha", "eslint", "prettier", "tsc", "mypy", "black", "gofmt")
}

// mayDestroy reports whether a prefix leads to a command that should keep its prompt.
func mayDestroy(words []string) bool {
	if slices.ContainsFunc(words, func(word string) bool {
		return shell.OneOf(word, "rm", "remove", "delete", "destroy", "drop", "prune", "purge", "uninstall", "kill",
			"publish", "deploy", "release", "apply", "merge")
	}) {
		return true
	}
	prefix := strings.Join(words, " ") + " "
	return slices.ContainsFunc(amend.DestructiveRules(), func(text string) bool {
		command := rule.Parse(text, rule.Ask).Command.Example("")
		return strings.HasPrefix(command+" ", prefix)
	})
}

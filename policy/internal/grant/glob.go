package grant

import (
	"path"
	"slices"
	"strings"
)

// maxReadings bounds how many globs inner "**", or folders in brackets, can turn one pattern into.
const maxReadings = 16

// globStarts gives each offset from which a pattern is read as a glob, with the folders before it
// taken by name: "app/[id]/*.txt" is both "[id]/*.txt" in app, and "*.txt" in app/[id].
func globStarts(pattern string) []int {
	var starts []int
	offset := 0
	for name := range strings.SplitAfterSeq(pattern, "/") {
		if strings.ContainsAny(name, wildcards) {
			starts = append(starts, offset)
		}
		if strings.ContainsAny(name, "*?") || len(starts) == maxReadings {
			break
		}
		offset += len(name)
	}
	return starts
}

// translateGlob rewrites one of Claude Code's globs in Entry's syntax. There a backslash is a plain
// character, a class is never negated, and "**" crosses folders even in the middle of a name.
func translateGlob(glob string) []string {
	readings := []string{""}
	for name := range strings.SplitSeq(glob, "/") {
		name = escapeName(name)
		forms := []string{name}
		if before, after, found := strings.Cut(name, "**"); found && name != "**" {
			forms = []string{before + "*" + after}
			if before == "" {
				forms[0] = "**/*" + after
			} else if after != "" && len(readings) < maxReadings {
				forms = append(forms, before+"*/**/*"+after)
			}
		}
		var longer []string
		for _, reading := range readings {
			for _, form := range forms {
				longer = append(longer, path.Join(reading, form))
			}
		}
		readings = longer
	}
	return slices.DeleteFunc(readings, func(glob string) bool { return !strings.ContainsAny(glob, wildcards) })
}

func escapeName(name string) string {
	for _, escape := range [][2]string{{`\`, `\\`}, {"[^", `[\^`}, {"[!", `[\!`}} {
		name = strings.ReplaceAll(name, escape[0], escape[1])
	}
	if _, err := path.Match(name, ""); err != nil {
		return strings.ReplaceAll(name, "[", `\[`)
	}
	return name
}

// matchDepth gives the greatest number of leading names that the glob's elements match, or -1.
func matchDepth(elements, names []string) int {
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, element := range elements {
		if element == "**" {
			for i := range names {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i, name := range slices.Backward(names) {
			reached[i+1] = reached[i] && matchName(element, name)
		}
		reached[0] = false
	}
	for depth := len(names); depth >= 0; depth-- {
		if reached[depth] {
			return depth
		}
	}
	return -1
}

func matchName(element, name string) bool {
	matched, _ := path.Match(element, name)
	return matched
}

// longestLiteral gives a run of text that every match of the glob contains.
func longestLiteral(glob string) string {
	glob, _, _ = strings.Cut(glob, "[")
	longest := ""
	for run := range strings.FieldsFuncSeq(glob, func(c rune) bool { return strings.ContainsRune(`*?/\`, c) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

package credential

import (
	"iter"
	"slices"
	"strings"
)

// A setting is a line "key = value" of an INI, TOML, properties or shell file.
type setting struct {
	// section is the heading above it, and block counts the headings so far.
	section string
	block   int
	key     string
	// value has no quotes and no comment, and begins at start in the file.
	value string
	start int
}

// settings lists a file's settings. It passes over what it does not understand.
func settings(text string) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		var s setting
		end := 0
		for line := range strings.Lines(text) {
			end += len(line)
			line = strings.TrimLeft(line, " \t\ufeff")
			key, rest, found := strings.Cut(line, "=")
			switch {
			case strings.HasPrefix(line, "["):
				heading, _, _ := strings.Cut(line, "]")
				s.section, s.block = strings.Trim(heading, "[ \t"), s.block+1
			case found && !strings.ContainsAny(line[:1], "#;"):
				rest = strings.TrimLeft(rest, " \t")
				value, skipped := unquote(rest)
				s.key, s.value, s.start = strings.Trim(key, " \t\"'"), value, end-len(rest)+skipped
				if !yield(s) {
					return
				}
			}
		}
	}
}

// definitions lists the lines that give a name a value, in a shell, in fish, in YAML or in a file of settings.
func definitions(text string) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		end := 0
		for line := range strings.Lines(text) {
			end += len(line)
			rest, separators := strings.TrimLeft(line, " \t\ufeff"), "=:"
			for word, after, _ := strings.Cut(rest, " "); isDeclaring(word); word, after, _ = strings.Cut(rest, " ") {
				if rest = strings.TrimLeft(after, " "); word == "set" || word == "setenv" {
					separators = " ="
				}
			}
			at := strings.IndexAny(rest, separators)
			if at <= 0 {
				continue
			}
			key, rest := strings.Trim(rest[:at], " \t\"'"), strings.TrimLeft(rest[at+1:], " \t")
			value, skipped := unquote(rest)
			if !strings.ContainsAny(key, " \t#;") && !yield(setting{key: key, value: value, start: end - len(rest) + skipped}) {
				return
			}
		}
	}
}

func isDeclaring(word string) bool {
	return strings.HasPrefix(word, "-") || slices.Contains([]string{"export", "declare", "typeset", "readonly", "set", "setenv", "SETUVAR"}, word)
}

// unquote finds the value at the start of the rest of a line, and how many bytes precede it.
func unquote(rest string) (value string, skipped int) {
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		for i := 1; i < len(rest); i++ {
			if rest[i] == rest[0] {
				return rest[1:i], 1
			} else if rest[i] == '\\' && rest[0] == '"' {
				i++
			}
		}
	}
	for _, comment := range []string{" #", " ;", "; "} {
		rest, _, _ = strings.Cut(rest, comment)
	}
	return strings.TrimSpace(rest), 0
}

// variableIn gives the NAME of a value "${NAME}", with or without a default.
func variableIn(value string) (name string, found bool) {
	if !strings.HasPrefix(value, "${") || !strings.HasSuffix(value, "}") {
		return "", false
	}
	return value[2:strings.IndexAny(value, "}?:-")], true
}

// variableName spells a registry's name as it stands in a variable's.
func variableName(name string) string {
	return strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToUpper(name))
}

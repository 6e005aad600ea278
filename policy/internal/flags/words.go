package flags

import (
	"strings"

	"sandline/policy/internal/jsontree"
)

// Words splits shell-quoted text, which the locator finds in its file. It is not a shell's parser,
// because workflows write Bash(git:*) without quotes, and GitHub's ${{ … }} is one word.
// Closed is false if a quote is left open.
func Words(line string, in *jsontree.Locator) (words []*jsontree.Node, closed bool) {
	closed = true
	for {
		switch line = strings.TrimLeft(line, " \t\r\n"); {
		case line == "":
			return words, closed
		case line[0] == '#' || strings.HasPrefix(line, "\\\n") || strings.HasPrefix(line, "\\\r\n"):
			_, line, _ = strings.Cut(line, "\n")
		default:
			var value string
			var length int
			value, length, closed = firstWord(line)
			word := in.Next(line[:length])
			word.Str, line = value, line[length:]
			words = append(words, word)
		}
	}
}

func firstWord(line string) (value string, length int, closed bool) {
	var word strings.Builder
	var quote byte
	at := 0
	for ; at < len(line) && (quote != 0 || !strings.Contains(" \t\r\n", line[at:at+1])); at++ {
		switch c := line[at]; {
		case strings.HasPrefix(line[at:], "${{"):
			expression, _, _ := strings.Cut(line[at:], "}}")
			end := min(at+len(expression)+2, len(line))
			word.WriteString(line[at:end])
			at = end - 1
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == '\\' && at+1 < len(line) && (quote == 0 || quote == '"' && strings.Contains("\"\\$`\n", line[at+1:at+2])):
			if at++; line[at] != '\n' {
				word.WriteByte(line[at])
			}
		default:
			word.WriteByte(c)
		}
	}
	return word.String(), at, quote == 0
}

// Tools splits a list of tools or rules at the commas and spaces outside parentheses. The list is a
// string or a list of strings, in the text.
func Tools(text string, list *jsontree.Node) []*jsontree.Node {
	var entries []*jsontree.Node
	for _, item := range list.Items() {
		entries = append(entries, Tools(text, item)...)
	}
	if !list.Is(jsontree.String) {
		return entries
	}
	in, start, inside := jsontree.Locate(text, list), 0, false
	add := func(end int) {
		if entry := strings.TrimSpace(list.Str[start:end]); entry != "" {
			entries = append(entries, in.Next(entry))
		}
		start = end + 1
	}
	for i := range len(list.Str) {
		switch list.Str[i] {
		case '(', ')':
			inside = list.Str[i] == '('
		case ',', ' ':
			if !inside {
				add(i)
			}
		}
	}
	add(len(list.Str))
	return entries
}

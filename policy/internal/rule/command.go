package rule

import "strings"

// Form is how a command pattern matches.
type Form uint8

const (
	// Exact is "make all".
	Exact Form = iota
	// Prefix is "make:*".
	Prefix
	// Wildcard is "make *" or "git * main".
	Wildcard
)

// Command is the pattern of a Bash rule or of an entry in sandbox.excludedCommands.
type Command struct {
	Form Form
	// Text is the pattern. For Prefix it lacks the ":*".
	Text string

	// pieces holds the literal text between the stars of a Wildcard.
	pieces []string
}

// ParseCommand reads a command pattern.
func ParseCommand(pattern string) Command {
	if prefix, found := strings.CutSuffix(pattern, ":*"); found && prefix != "" {
		return Command{Form: Prefix, Text: Squeeze(prefix)}
	}
	if strings.Contains(pattern, "*") {
		text := Squeeze(strings.TrimSpace(pattern))
		if pieces := splitAtStars(text); len(pieces) > 1 {
			return Command{Form: Wildcard, Text: text, pieces: pieces}
		}
	}
	return Command{Text: pattern}
}

func splitAtStars(pattern string) []string {
	if !strings.Contains(pattern, `\`) {
		return strings.Split(pattern, "*")
	}
	var pieces []string
	var piece []byte
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '*':
			pieces, piece = append(pieces, string(piece)), piece[:0]
		case c == '\\' && i+1 < len(pattern) && (pattern[i+1] == '*' || pattern[i+1] == '\\'):
			i++
			piece = append(piece, pattern[i])
		default:
			piece = append(piece, c)
		}
	}
	return append(pieces, string(piece))
}

// Squeeze turns each run of spaces and tabs into one space.
func Squeeze(text string) string {
	if !strings.Contains(text, "  ") && !strings.Contains(text, "\t") {
		return text
	}
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if c == '\t' {
			c = ' '
		}
		if c != ' ' || len(out) == 0 || out[len(out)-1] != ' ' {
			out = append(out, c)
		}
	}
	return string(out)
}

// Match reports whether the pattern covers the text of one simple command.
func (c Command) Match(command string) bool {
	if c.Form == Exact {
		return command == c.Text
	}
	command = Squeeze(command)
	if c.Form == Prefix {
		rest, found := strings.CutPrefix(command, c.Text)
		return found && (rest == "" || rest[0] == ' ')
	}
	// A lone trailing " *" also covers the bare command.
	bare := len(c.pieces) == 2 && c.pieces[1] == "" && c.pieces[0] == command+" "
	return bare || matchPieces(c.pieces, command)
}

// ClimbsOut reports whether a matching command uses ".." where the pattern ends in "folder/*".
// An allow rule does not cover that.
func (c Command) ClimbsOut(command string) bool {
	if len(c.pieces) != 2 || !strings.HasSuffix(c.Text, "/*") || strings.Contains(c.Text[strings.LastIndexByte(c.Text, ' ')+1:], "://") {
		return false
	}
	rest, _, _ := strings.Cut(strings.TrimPrefix(Squeeze(command), c.pieces[0]), " ")
	return strings.Contains(rest, "..")
}

// Lead is the text that every matching command starts with, once squeezed.
func (c Command) Lead() string {
	if c.Form == Wildcard {
		return strings.TrimSuffix(c.pieces[0], " ")
	}
	return Squeeze(c.Text)
}

// Example gives a command that the pattern matches, with filler in the place of each wildcard.
func (c Command) Example(filler string) string {
	switch c.Form {
	case Prefix:
		return strings.TrimSpace(c.Text + " " + filler)
	case Wildcard:
		return strings.TrimSpace(strings.Join(c.pieces, filler))
	}
	return c.Text
}

func (c Command) problem() Problem {
	switch {
	case c.Form == Wildcard && c.Text == ":*":
		return EmptyPrefix
	case c.Form == Wildcard && colonStarAfterProgram(c.Text):
		return ColonStarInside
	case c.Form == Prefix && strings.HasSuffix(c.Text, " "):
		return SpaceBeforeColonStar
	case c.Form == Prefix && strings.Contains(c.Text, "*"):
		return StarInPrefix
	}
	return NoProblem
}

// colonStarAfterProgram leaves later words alone: "npm run test:* --ci" and "curl localhost:*/x"
// mean their colons.
func colonStarAfterProgram(pattern string) bool {
	program, _, _ := strings.Cut(pattern, " ")
	return strings.Index(program, ":*") > 0 && !strings.HasPrefix(program, "*")
}

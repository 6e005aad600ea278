package record

import (
	"strings"

	"sandline/policy/internal/secret"
)

const maxCommand = 1000

// Abridge gives what the record keeps of a command, and how many bytes it leaves out. Secrets are
// masked, and the command ends where a file's content could start: at a here-document, at a quoted
// text of several lines, or after 1,000 bytes.
func Abridge(command string) (kept string, omitted int) {
	end := contentStart(command)
	// Masked before it is cut, since half a secret would not be recognised.
	window := command[:min(len(command), 8*maxCommand)]
	end = min(end, maxCommand)
	kept = secret.Hide(window, secret.Find(window), 0, end)
	return strings.ToValidUTF8(kept, ""), len(command) - end
}

func contentStart(command string) int {
	var quote byte
	hereDocument := false
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\n' && (quote != 0 || hereDocument):
			return i
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case strings.HasPrefix(command[i:], "<<"):
			hereDocument = true
		}
	}
	return len(command)
}

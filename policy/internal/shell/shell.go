// Package shell breaks a Bash command line into its simple commands, and notes what about the line
// Claude Code's own analysis cannot follow. It runs nothing and reads no files.
package shell

import (
	"slices"
	"strings"

	"sandline/policy/internal/shelltree"
	"sandline/policy/message"
)

// maxLength is the longest line that Claude Code analyses.
const maxLength = 10000

// Script is an analysed command line.
type Script struct {
	// Source is the line without surrounding blanks.
	Source string
	// Commands holds every simple command, nested ones too, even if there is an Obstacle.
	Commands []Command
	// Obstacle names the first construct that hides what will run, if there is one.
	Obstacle message.Message
	// Hidden is the most that any obstacle hides.
	Hidden Hidden
	// Variables holds the assignments that outlast a command and could matter to a later one.
	Variables []Assignment
	// Joined is the line without its redirections and comments, with spaces around each operator.
	Joined string

	// Plain lines hold only literal words and quotes, joined by |, &&, || or ;.
	Plain                       bool
	Piped, Background, Subshell bool
	// Controlled lines hold an if, a while or a for.
	Controlled bool
	// Substitutes is set if any word is computed, by a command or by arithmetic, even from constants.
	Substitutes bool
}

// Obstructed reports whether there is an Obstacle.
func (s *Script) Obstructed() bool { return s.Hidden != Nothing }

// Hidden is how much of a line cannot be told without running it.
type Hidden uint8

const (
	Nothing Hidden = iota
	// VariableValues is for a plain $NAME in an argument.
	VariableValues
	// Arguments is for whatever else stays within a word or a here-document.
	Arguments
	// Structure means that even the programs to run are in doubt.
	Structure
)

// Command is one simple command. It has no words if it only redirects.
type Command struct {
	Assignments []Assignment
	Words       []Word
	Redirects   []Redirect
	// Text is the assignments and words as rules see them: on one line, with known values filled in.
	// Written is their source, if that differs.
	Text, Written string
	// Stage is the source between the pipes around the command. It is "" in a line without pipes.
	Stage string
	// Nested is set within a command or process substitution.
	Nested bool
	// AfterRedirect is set if a redirection stands before the first word.
	AfterRedirect bool

	offset int
}

// Assignment is a NAME=value before a command.
type Assignment struct {
	Name  string
	Value Word
}

// Word is one argument.
type Word struct {
	// Raw is the word as written. Value lacks the quotes, and keeps what is unknown as written.
	Raw, Value string
	// Dynamic words depend on a variable or a command whose value is unknown.
	Dynamic bool
	// Glob words hold an unquoted *, ? or [.
	Glob bool
}

// Access is what a redirection does with its target.
type Access uint8

const (
	Reads Access = iota
	Writes
	// Feeds is a here-document or a here-string.
	Feeds
	// Duplicates is 2>&1 and the like.
	Duplicates
)

// Redirect is one redirection.
type Redirect struct {
	Access Access
	Target Word
}

// Name is the command's first word, or "".
func (c Command) Name() string {
	if len(c.Words) == 0 {
		return ""
	}
	return c.Words[0].Value
}

// Args gives the values of all the words.
func (c Command) Args() []string { return Values(c.Words) }

// Values gives the words without their quotes.
func Values(words []Word) []string {
	values := make([]string, len(words))
	for i, w := range words {
		values[i] = w.Value
	}
	return values
}

// Place describes where a line runs.
type Place struct{ Home string }

// Parse analyses a command line. It cannot fail: what does not parse is an Obstacle.
func Parse(line string, place Place) *Script {
	w := walker{Script: &Script{Source: strings.TrimSpace(line)}, place: place}
	if len(line) > maxLength {
		w.hide(message.New("shell.too-long"))
		w.guessCommands()
		return w.Script
	}
	file, err := shelltree.Parse(w.Source)
	if err != nil {
		w.hide(message.New("shell.syntax-error"))
		w.guessCommands()
		return w.Script
	}
	w.Plain = w.scanText() && !strings.HasSuffix(line, "\n") && !strings.HasSuffix(w.Source, ";")
	w.Joined = w.statements(file.Stmts)
	w.assignStages()
	w.Plain = w.Plain && !w.Controlled && !w.Subshell && !w.Obstructed()
	return w.Script
}

func (w *walker) assignStages() {
	if len(w.pipes) == 0 {
		return
	}
	slices.Sort(w.pipes)
	bounds := slices.Concat([]int{0}, w.pipes, []int{len(w.Source)})
	for i, c := range w.Commands {
		n, _ := slices.BinarySearch(w.pipes, c.offset)
		w.Commands[i].Stage = strings.Trim(w.Source[bounds[n]:bounds[n+1]], "| \t\n")
	}
}

// guessCommands cuts a line that was not parsed at each operator, so that deny rules still apply.
func (w *walker) guessCommands() {
	w.Joined = w.Source
	start, quote := 0, rune(0)
	end := func(at int) {
		if text := strings.TrimSpace(w.Source[start:at]); text != "" {
			w.Commands = append(w.Commands, Command{Text: text, Words: literalWords(text)})
		}
		start = at + 1
	}
	for i, r := range w.Source {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case strings.ContainsRune(";|&\n", r):
			end(i)
		}
	}
	end(len(w.Source))
}

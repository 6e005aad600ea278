package script

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"sandline/policy/internal/memo"
)

// A Span is a stretch of a command line or script. The zero Span means that there is none.
type Span struct{ Start, End int }

// Found reports whether the span is one.
func (s Span) Found() bool { return s.End > 0 }

// Signs are what the text of a hook shows of how it talks to Claude Code, in any language.
type Signs struct {
	// Code is the text with its comments blanked.
	Code string
	// Fields are those that hooks answer with, or that their authors believe they do.
	Fields []Field
	// Refuses is set if it may refuse in a way that works: by status 2, or by a decision in JSON.
	Refuses bool
	// ExitTwo holds each exit with status 2. MayExitTwo is also set for a status that is worked out.
	ExitTwo    []Span
	MayExitTwo bool
	// ExitOne is the status of the first other exit that is not about a failure of the hook's own, and
	// RefusingExit that of the first that follows words of refusal.
	ExitOne, RefusingExit Span
	// ReadsInput is set if it may read the JSON on its standard input.
	ReadsInput bool
	// Invented are the uses of variables that people expect Claude Code to set, and it does not.
	Invented []Span
}

// MostPlaces bounds the places of one kind that are worth a search of the script each.
const MostPlaces = 20

// A Field is a key of an object. Its Span runs from the key to the end of Value.
type Field struct {
	Span
	// Value is "" unless it is a single word in quotes, true or false.
	Key, Value string
}

var rememberedSigns memo.Files[*Signs]

// SignsIn reads a command line or a script. The result is shared.
func SignsIn(text string) *Signs { return rememberedSigns.Get(text, findSigns) }

func findSigns(text string) *Signs {
	if !IsSource(text) {
		return &Signs{MayExitTwo: true, Refuses: true, ReadsInput: true}
	}
	code := WithoutComments(text)
	s := &Signs{Code: code, ReadsInput: readsInput(code), Invented: inventedVariables(code)}
	for _, key := range []string{"permissionDecision", "decision", "behavior", "hookEventName", "action", "block", "blocked", "allow", "continue"} {
		s.Fields = append(s.Fields, fields(code, key)...)
	}
	s.findExits(code)
	s.Refuses = s.MayExitTwo || len(s.With("decision", "block")) > 0 || strings.Contains(code, "hookEventName") && strings.Contains(code, "permissionDecision")
	return s
}

// With lists the fields with a key and one of some values, in any case of letters.
func (s *Signs) With(key string, values ...string) (found []Field) {
	for _, f := range s.Fields {
		if f.Key == key && slices.Contains(values, strings.ToLower(f.Value)) {
			found = append(found, f)
		}
	}
	return found
}

// occurrences yields the offsets at which a word stands on its own.
func occurrences(code, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			i := strings.Index(code[from:], word)
			if i < 0 {
				return
			}
			at := from + i
			from = at + len(word)
			if (at == 0 || !isWordByte(code[at-1])) && (from == len(code) || !isWordByte(code[from])) && !yield(at) {
				return
			}
		}
	}
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// fields finds a key wherever it stands before a colon, however the language quotes it.
func fields(code, key string) (found []Field) {
	for at := range occurrences(code, key) {
		rest, isKey := strings.CutPrefix(strings.TrimLeft(code[at+len(key):], `\"' `), ":")
		if !isKey {
			continue
		}
		rest = strings.TrimLeft(rest, " \t\r\n")
		value := strings.TrimLeft(rest, "\\\"'`")
		start, end := len(code)-len(value), len(code)-len(value)
		for end < len(code) && isWordByte(code[end]) {
			end++
		}
		word := code[start:end]
		isQuoted := len(value) < len(rest) && end < len(code) && strings.IndexByte("\\\"'`", code[end]) >= 0
		if !isQuoted && !strings.EqualFold(word, "true") && !strings.EqualFold(word, "false") {
			word = ""
		}
		found = append(found, Field{Span{at, end}, key, word})
	}
	return found
}

func (s *Signs) findExits(code string) {
	for at, status := range exits(code) {
		switch text := code[status.Start:status.End]; {
		case text == "" || text == "0":
		case text == "2":
			s.MayExitTwo, s.ExitTwo = true, append(s.ExitTwo, Span{at, status.End})
		case strings.Trim(text, "0123456789") != "":
			s.MayExitTwo = true
		default:
			lead := strings.ToLower(leadUpTo(code, at))
			if containsAny(lead, "not found", "not installed", "required", "usage", "missing", "except", "catch", "invalid", "failed to", "command -v", "which ", "cd ", "non-blocking", "warn") {
				continue
			}
			s.ExitOne = cmp.Or(s.ExitOne, status)
			if containsAny(lead, "block", "refus", "denied", "deny", "not allowed", "not permitted", "forbid", "prohibit", "reject", "protected", "dangerous",
				"do not", "don't", "never", "violation", "must ", "fix it", "fix the", "please fix", "禁止", "拒否", "ブロック", "修正して") {
				s.RefusingExit = cmp.Or(s.RefusingExit, status)
			}
		}
	}
}

// exits yields where each exit starts, and its status.
func exits(code string) iter.Seq2[int, Span] {
	return func(yield func(int, Span) bool) {
		for _, word := range []string{"exit", "Exit", "SystemExit", "exitCode"} {
			for at := range occurrences(code, word) {
				start := len(code) - len(strings.TrimLeft(code[at+len(word):], " (="))
				end := start
				for end < len(code) && (isWordByte(code[end]) || code[end] == '$' || code[end] == '"' && end == start) {
					end++
				}
				// In a sentence, "Exit" is followed by a space and not by a bracket.
				if (word != "Exit" || strings.HasPrefix(code[at:], "Exit(")) && !yield(at, Span{start, end}) {
					return
				}
			}
		}
	}
}

// MayExitTwoAfter reports whether status 2 may follow a place, so that what is printed there need not count.
func (s *Signs) MayExitTwoAfter(offset int) bool {
	for _, status := range exits(s.Code[offset:]) {
		return s.MayExitTwo && s.Code[offset:][status.Start:status.End] != "0"
	}
	return s.MayExitTwo
}

// IsPrinted reports whether a field seems to be part of what the hook prints.
func (s *Signs) IsPrinted(f Field) bool {
	return containsAny(leadUpTo(s.Code, f.Start), "echo ", "printf ", "cat <<", "jq ", "print(", "json.dump", "console.log(", "stdout", "puts ") && !strings.Contains(lineAt(s.Code, f.Start), ">>")
}

func lineAt(code string, offset int) string {
	line, _, _ := strings.Cut(code[strings.LastIndexByte(code[:offset], '\n')+1:], "\n")
	return line
}

// leadUpTo gives the text before an offset, back to the start of the third line above.
func leadUpTo(code string, at int) string {
	const longest = 1000 // a script may be all one line
	lead := code[max(0, at-longest):at]
	start := len(lead)
	for range 4 {
		start = max(0, strings.LastIndexByte(lead[:start], '\n'))
	}
	return lead[start:]
}

func readsInput(code string) bool {
	if containsAny(code, "stdin", "STDIN", "readFileSync(0", "$(cat)", "$(cat -", "$(cat 2>", "`cat`", "fileinput", "[Console]::In") {
		return true
	}
	for _, name := range []string{"jq", "read", "cat"} {
		for at := range occurrences(code, name) {
			line, _, _ := strings.Cut(code[at+len(name):], "\n")
			isPiped := strings.HasSuffix(strings.TrimRight(code[:at], " "), "|")
			if !isPiped && !strings.Contains(line, "<") && (name != "cat" || strings.HasPrefix(strings.TrimSpace(line), "|")) {
				return true
			}
		}
	}
	return false
}

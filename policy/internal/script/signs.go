package script

import (
	"cmp"
	"iter"
	"strings"

	"sandline/policy/internal/memo"
)

// A Span is a stretch of a command line or script. The zero Span means that there is none.
type Span struct{ Start, End int }

// Found reports whether the span is one.
func (s Span) Found() bool { return s.End > 0 }

// Signs are what the text of a hook shows of how it talks to Claude Code, in any language.
type Signs struct {
	// AnswersPrompt is the "behavior": "allow" of a PermissionRequest hook, and AllowsCall the
	// "permissionDecision": "allow" of a PreToolUse hook.
	AnswersPrompt, AllowsCall Span
	// Refuses is set if it may refuse in a way that works: by status 2, or by a decision in JSON.
	Refuses bool
	// ExitOne is the 1 of the first exit that is not about a failure of the hook's own, and
	// RefusingExit that of the first that follows words of refusal.
	ExitOne, RefusingExit Span
	// LostDenial is a "deny" in JSON that lacks the "hookEventName" which Claude Code needs to obey it.
	LostDenial Span
	NamesEvent bool
	// ReadsInput is set if it may read the JSON on its standard input.
	ReadsInput bool
	// Invented are the uses of variables that people expect Claude Code to set, and it does not.
	Invented []Span
}

var rememberedSigns memo.Files[*Signs]

// SignsIn reads a command line or a script. The result is shared.
func SignsIn(text string) *Signs { return rememberedSigns.Get(text, findSigns) }

func findSigns(text string) *Signs {
	if !IsSource(text) {
		return &Signs{Refuses: true, ReadsInput: true, NamesEvent: true}
	}
	code := WithoutComments(text)
	s := &Signs{
		AnswersPrompt: field(code, "behavior", "allow"),
		AllowsCall:    cmp.Or(field(code, "permissionDecision", "allow"), field(code, "decision", "approve")),
		LostDenial:    cmp.Or(field(code, "permissionDecision", "deny"), field(code, "decision", "deny")),
		NamesEvent:    strings.Contains(code, "hookEventName"),
		Refuses:       field(code, "decision", "block").Found() || field(code, "continue", "false").Found(),
		ReadsInput:    readsInput(code),
		Invented:      inventedVariables(code),
	}
	s.Refuses = s.Refuses || s.NamesEvent && strings.Contains(code, "permissionDecision")
	s.findExits(code)
	return s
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

// field finds a key with a literal value, however the language quotes the two.
func field(code, key, value string) Span {
	for at := range occurrences(code, key) {
		rest := strings.TrimLeft(code[at+len(key):], `\"' `)
		if !strings.HasPrefix(rest, ":") {
			continue
		}
		rest = strings.TrimLeft(rest[1:], "\\\"'` \t\r\n")
		if end := len(code) - len(rest) + len(value); len(rest) >= len(value) && strings.EqualFold(rest[:len(value)], value) && (end == len(code) || !isWordByte(code[end])) {
			return Span{at, end}
		}
	}
	return Span{}
}

func (s *Signs) findExits(code string) {
	for at := range occurrences(code, "exit") {
		rest := strings.TrimLeft(code[at+len("exit"):], " (")
		start, end := len(code)-len(rest), 0
		for end < len(rest) && (isWordByte(rest[end]) || rest[end] == '$' || rest[end] == '"') {
			end++
		}
		switch status := rest[:end]; status {
		case "", "0":
		case "1":
			lead := strings.ToLower(leadUpTo(code, at))
			if containsAny(lead, "not found", "not installed", "required", "usage", "missing", "except", "catch", "invalid", "failed to", "command -v", "which ", "cd ", "non-blocking", "warn") {
				continue
			}
			s.ExitOne = cmp.Or(s.ExitOne, Span{start, start + 1})
			if containsAny(lead, "block", "refus", "denied", "deny", "not allowed", "not permitted", "forbid", "prohibit", "reject", "protected", "dangerous", "do not", "don't", "never", "禁止", "拒否", "ブロック") {
				s.RefusingExit = cmp.Or(s.RefusingExit, Span{start, start + 1})
			}
		default: // 2, or a status that is worked out
			s.Refuses = true
		}
	}
}

// leadUpTo gives the text before an offset, back to the start of the third line above.
func leadUpTo(code string, at int) string {
	start := at
	for range 4 {
		start = max(0, strings.LastIndexByte(code[:start], '\n'))
	}
	return code[start:at]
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

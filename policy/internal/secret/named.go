package secret

import (
	"slices"
	"strings"
)

// A hint is how strongly a name says that its value is a secret.
type hint int

const (
	noHint       hint = iota
	weakHint          // only a value that looks random counts
	tokenHint         // any value that could be a token counts
	passwordHint      // any value but a placeholder counts
)

const shortestSecret = 6

// namedValue matches the value in NAME=value, "name": "value", Name: value and --name value.
func namedValue(text string, start, end int) (Match, bool) {
	name := text[start:end]
	from, tight := valueStart(text, name, end)
	if from < 0 {
		return Match{}, false
	}
	strength := hintOf(name)
	if strength == noHint {
		return Match{}, false
	}
	if tight {
		strength = weakHint
	}
	from, to := valueSpan(text, from, strength)
	m := Match{Start: from, End: to, Kind: "secret", Name: strings.TrimLeft(name, "-")}
	if vendor, ok := vendorToken(text, from, skip(text, from, isWordByte)); ok {
		m.Kind, m.End = vendor.Kind, max(m.End, vendor.End)
		return m, true
	}
	switch value := text[from:to]; strength {
	case passwordHint:
		m.Kind = Password
		return m, isPassword(value)
	case tokenHint:
		return m, isToken(value)
	default:
		return m, !isReference(value) && looksRandom(value)
	}
}

// valueStart returns where the value after a name begins, or -1. A tight
// colon, as in "npm run token:new", is weak evidence of an assignment.
func valueStart(text, name string, end int) (start int, tight bool) {
	at := skip(text, skip(text, end, isQuote), isSpace)
	if at == len(text) {
		return -1, false
	}
	switch c := text[at]; {
	case strings.HasPrefix(text[end:], ":-"):
		return end + 2, false
	case c == ':' || c == '=':
		start = skip(text, skip(text, at+1, isSpace), isQuote)
		if start-at > 2 && text[start-1] == '"' && text[start-2] == '"' {
			return -1, false // an empty string
		}
		return start, c == ':' && start == end+1 && !strings.Contains(name, "-")
	case strings.HasPrefix(name, "-"):
		return nextArgument(text, end), false
	}
	return -1, false
}

// nextArgument returns the start of the argument after the one that ends at
// end, on a command line or in a JSON array, or -1.
func nextArgument(text string, end int) int {
	at := end
	if strings.HasPrefix(text[at:], `"`) {
		at = skip(text, at+1, isSpace)
		if !strings.HasPrefix(text[at:], ",") {
			return -1
		}
		at++
	}
	start := skip(text, skip(text, at, isSpace), isQuote)
	if start == end || start == len(text) || text[start] == '-' {
		return -1
	}
	return start
}

// valueSpan returns the extent of the value at from. Of ${NAME:-default} only the default is literal.
func valueSpan(text string, from int, strength hint) (start, end int) {
	if strings.HasPrefix(text[from:], "${") {
		if at := skip(text, from+2, isWordByte); strings.HasPrefix(text[at:], ":-") {
			from = at + 2
		}
	}
	if strings.HasSuffix(text[:from], ":-") {
		return from, skip(text, from, func(c byte) bool { return isValueByte(c) && c != '}' })
	}
	if quote := text[from-1]; strength == passwordHint && (quote == '"' || quote == '\'') {
		return from, quotedEnd(text, from, quote)
	}
	return from, skip(text, from, isValueByte)
}

// quotedEnd returns the end of a quoted value, whose quotes may themselves be escaped inside a JSON string.
func quotedEnd(text string, from int, quote byte) int {
	nested := strings.HasSuffix(text[:from], `\"`)
	for at := from; at < len(text); at++ {
		switch c := text[at]; {
		case c == quote || c == '"' || c == '\n' || c == '\r' || c == '\\' && nested:
			return at
		case c == '\\':
			at++
		}
	}
	return len(text)
}

// afterScheme matches the credential in "Bearer X" and its kin.
func afterScheme(text string, start, end int) (Match, bool) {
	if !strings.HasPrefix(text[end:], " ") {
		return Match{}, false
	}
	strength := schemeOf(text[start:end])
	if strength == noHint {
		return Match{}, false
	}
	from, to := valueSpan(text, skip(text, end, isSpace), tokenHint)
	value := text[from:to]
	return Match{Start: from, End: to, Kind: "token"}, isToken(value) && (strength == tokenHint || looksRandom(value))
}

func schemeOf(word string) hint {
	switch {
	case len(word) != len("token") && len(word) != len("bearer"):
	case strings.EqualFold(word, "bearer") || word == "Basic":
		return tokenHint
	case strings.EqualFold(word, "token") || strings.EqualFold(word, "apikey"):
		return weakHint
	}
	return noHint
}

// loginOption matches the passwords in "curl -u user:password", "sshpass -p password" and "mysql -ppassword".
func loginOption(text string, start, end int) (Match, bool) {
	if text[start] != '-' {
		return Match{}, false
	}
	word, from := text[start:end], -1
	before := text[max(0, start-120):start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	switch {
	case (word == "-u" || word == "--user") && strings.Contains(before, "curl"):
		if user := nextArgument(text, end); user >= 0 {
			colon := skip(text, user, func(c byte) bool { return isValueByte(c) && c != ':' })
			if strings.HasPrefix(text[colon:], ":") {
				from = colon + 1
			}
		}
	case word == "-p" && (strings.HasSuffix(before, "sshpass ") || strings.Contains(before, " login ")):
		from = nextArgument(text, end)
	case strings.HasPrefix(word, "-p") && strings.Contains(before, "mysql"):
		from = skip(text, start+2, func(c byte) bool { return c == '\'' })
	}
	if from < 0 {
		return Match{}, false
	}
	from, to := valueSpan(text, from, passwordHint)
	return Match{Start: from, End: to, Kind: Password}, isPassword(text[from:to])
}

func hintOf(name string) hint {
	words := splitName(make([]string, 0, 8), name)
	if len(words) == 0 {
		return noHint
	}
	last := words[len(words)-1]
	switch {
	case slices.ContainsFunc(words, isPublicWord) || isAboutSecret(last):
		return noHint
	case last == "key" && len(words) > 1 && isKeyQualifier(words[len(words)-2]):
		return tokenHint
	case last == "pwd" && len(words) == 1:
		return noHint
	case wordHint(last) != noHint:
		return wordHint(last)
	case slices.ContainsFunc(words, func(w string) bool { return wordHint(w) != noHint }):
		return weakHint
	}
	return noHint
}

func wordHint(word string) hint {
	switch word {
	case "password", "passwd", "pgpassword", "passphrase", "pass", "pwd", "sshpass":
		return passwordHint
	case "token", "secret", "apikey", "authtoken", "accesstoken", "authorization", "pat":
		return tokenHint
	case "key", "auth", "credential", "credentials", "cookie", "session", "sig", "jwt", "bearer":
		return weakHint
	}
	return noHint
}

func isKeyQualifier(word string) bool {
	switch word {
	case "api", "access", "secret", "private", "license", "master", "app", "subscription", "encryption":
		return true
	}
	return false
}

func isPublicWord(word string) bool {
	return word == "public" || word == "publishable" || word == "anon"
}

// isAboutSecret reports whether a name ending in word describes a secret rather than holding one.
func isAboutSecret(word string) bool {
	switch word {
	case "file", "path", "dir", "url", "uri", "endpoint", "id", "name", "env", "var", "vars",
		"helper", "command", "cmd", "refresh", "export", "type", "arn", "sock", "stdin", "address":
		return true
	}
	return false
}

// splitName appends the lower-case words of snake_case, kebab-case or camelCase.
func splitName(words []string, name string) []string {
	start := 0
	for i := 0; i <= len(name); i++ {
		separator := i == len(name) || !isAlnum(name[i])
		if !separator && (i == 0 || !isUpper(name[i]) || !isLower(name[i-1])) {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		start = i
		if separator {
			start++
		}
	}
	return words
}

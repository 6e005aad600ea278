package secret

import (
	"slices"
	"strings"
)

func isPassword(value string) bool {
	if len(value) < shortestSecret || isReference(value) {
		return false
	}
	return looksRandom(value) || !isPlaceholder(value) && !slices.Contains(stockPasswords, strings.ToLower(value))
}

func isToken(value string) bool {
	if len(value) < 8 || isReference(value) {
		return false
	}
	if looksRandom(value) {
		return true
	}
	hasDigit := strings.ContainsAny(value, "0123456789")
	hasLetter := strings.ToLower(value) != strings.ToUpper(value)
	return !isPlaceholder(value) && (hasDigit && hasLetter || len(value) >= 16)
}

// stockPasswords are the well-known defaults of local services, and words that are no password at all.
var stockPasswords = []string{"password", "passwd", "postgres", "secret", "minioadmin", "disabled", "enabled", "required", "prompt"}

// isReference reports whether value points at a secret kept elsewhere: a variable, a file, a vault entry.
func isReference(value string) bool {
	if value == "" || strings.IndexByte("$%<{[(`~@*", value[0]) >= 0 {
		return true
	}
	for _, mark := range []string{"${", "$(", "{{", "://", `:\`, "./"} {
		if strings.Contains(value, mark) {
			return true
		}
	}
	if value[0] == '/' {
		return strings.Contains(value, ".") || !looksRandom(value) // base64 can start with a slash
	}
	isVariableName := strings.Contains(value, "_") && strings.ToUpper(value) == value && !looksRandom(value)
	return isVariableName || strings.HasPrefix(value, "env:") || strings.HasPrefix(value, "arn:")
}

var placeholderMarks = []string{
	"your", "xxx", "***", "...", "…", "00000000", "changeme", "change-me", "change_me", "example", "placeholder",
	"dummy", "redacted", "replace", "insert", "-here", "_here", "todo", "fake", "sample", "not-needed", "not-required", "unused",
}

func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	return strings.HasPrefix(lower, "test") ||
		slices.ContainsFunc(placeholderMarks, func(mark string) bool { return strings.Contains(lower, mark) })
}

// looksRandom reports whether value holds a stretch that no person would type:
// long, with digits and letters, often changing between kinds of character.
func looksRandom(value string) bool {
	if isUUID(value) {
		return !strings.Contains(value, "0000-0000")
	}
	for at := 0; at < len(value); at++ {
		end := skip(value, at, isAlnum)
		if run := value[at:end]; len(run) >= 12 && isNoisy(run) {
			return true
		}
		at = end
	}
	return false
}

func isNoisy(run string) bool {
	digits, changes := 0, 0
	for i := range len(run) {
		if isDigit(run[i]) {
			digits++
		}
		// Upper to lower is how words begin, so it is no sign of noise.
		if i > 0 && (isDigit(run[i]) != isDigit(run[i-1]) || isUpper(run[i]) && isLower(run[i-1])) {
			changes++
		}
	}
	if digits == 0 {
		return changes >= 6 && changes*4 >= len(run)
	}
	return changes >= 5 && changes*6 >= len(run)
}

func isUUID(value string) bool {
	return len(value) == 36 && strings.Count(value, "-") == 4 && strings.Trim(value, "0123456789abcdefABCDEF-") == ""
}

// longestRun is the length of the longest stretch of letters and digits.
func longestRun(value string) int {
	longest := 0
	for at := 0; at < len(value); at++ {
		end := skip(value, at, isAlnum)
		longest = max(longest, end-at)
		at = end
	}
	return longest
}

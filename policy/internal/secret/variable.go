package secret

import (
	"slices"
	"strings"
)

// IsVariable reports whether the whole value of an environment variable is a secret, by its name or
// by its shape. It is stricter than [Find], which must not raise false alarms: here a miss is a leak.
func IsVariable(name, value string) bool {
	if m, ok := vendorToken(value, 0, skip(value, 0, isWordByte)); ok && m.End == len(strings.TrimSpace(value)) {
		return true
	}
	if strings.Contains(value, privateWord+" KEY") {
		return true
	}
	// Bundler names a login after its host, as in BUNDLE_GEMS__EXAMPLE__COM.
	if strings.HasPrefix(name, "BUNDLE_") && strings.Contains(name, "__") && !isLocation(value) && !strings.HasPrefix(value, "-") {
		return strings.Contains(value, ":") || looksRandom(value)
	}
	strength := hintOf(name)
	if strength == noHint || IsTrivial(value) || isLocation(value) {
		return false
	}
	// Terminals and Claude Code name their sessions so. A password manager's session is no UUID.
	if strength == weakHint && strings.Contains(name, "SESSION") && isUUID(value[:min(len(value), 36)]) {
		return false
	}
	if strength != weakHint || looksRandom(value) {
		return true
	}
	// As in STRIPE_KEY, but not in SORT_KEY=created_at.
	return len(value) >= 16 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " /:") &&
		wordHint(lastWord(name)) != noHint
}

func lastWord(name string) string {
	words := splitName(nil, name)
	return words[len(words)-1]
}

// IsTrivial reports whether a value is too short or too well known to be worth hiding.
func IsTrivial(value string) bool {
	lower := strings.ToLower(value)
	return len(value) < 4 || slices.Contains(stockPasswords, lower) ||
		slices.Contains([]string{"true", "false", "none", "null", "auto", "test", "root", "guest", "admin", "pass"}, lower)
}

// isLocation reports whether a value is a path or an address. Base64 can start with a slash too.
func isLocation(value string) bool {
	return strings.Contains(value, "://") || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") ||
		strings.HasPrefix(value, "/") && (strings.Contains(value, ".") || !looksRandom(value))
}

// Prefix gives the start of a token that names its issuer, such as "ghp_", or "".
func Prefix(value string) string {
	for _, format := range vendorFormats {
		if strings.HasPrefix(value, format.prefix) && len(value) >= len(format.prefix)+format.body {
			return format.prefix
		}
	}
	return ""
}

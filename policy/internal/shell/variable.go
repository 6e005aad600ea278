package shell

import (
	"slices"
	"strings"
)

// Safe reports whether an allow rule looks past the assignment.
func (a Assignment) Safe() bool {
	value := a.Value.Raw
	if value == "" || strings.ContainsFunc(value, needsQuotes) {
		return false
	}
	if OneOf(a.Name, "LANG", "LC_ALL", "LC_CTYPE") {
		// Other encodings can change where a shell sees quotes.
		lower := strings.ToLower(value)
		return value == "C" || value == "POSIX" || strings.HasSuffix(lower, ".utf-8") || strings.HasSuffix(lower, ".utf8")
	}
	return isSafeName(a.Name)
}

func needsQuotes(r rune) bool {
	return r > 'z' || !isNameStart(byte(r)) && !strings.ContainsRune("0123456789./:-", r)
}

func isSafeName(name string) bool {
	return OneOf(name, "ANTHROPIC_API_KEY", "BLOCKSIZE", "BLOCK_SIZE", "CGO_ENABLED", "CHARSET", "CI", "CLICOLOR",
		"CLICOLOR_FORCE", "COLORTERM", "COLUMNS", "DEBIAN_FRONTEND", "FORCE_COLOR", "GCC_COLORS", "GIT_TERMINAL_PROMPT",
		"GO111MODULE", "GOARCH", "GOEXPERIMENT", "GOOS", "GREP_COLOR", "GREP_COLORS", "LANG", "LANGUAGE", "LC_ALL",
		"LC_CTYPE", "LC_TIME", "LINES", "LSCOLORS", "LS_COLORS", "NODE_ENV", "NO_COLOR", "PYTEST_DEBUG",
		"PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "RUST_BACKTRACE", "RUST_LOG",
		"TERM", "TIME_STYLE", "TZ")
}

// IsLoaderVariable reports whether a variable decides which code the shell or a program loads.
func IsLoaderVariable(name string) bool {
	return OneOf(name, "PATH", "IFS", "PS4", "BASH_ENV", "ENV") || strings.HasPrefix(name, "LD_") || strings.HasPrefix(name, "DYLD_")
}

// MaySetVariable reports whether the command may set a variable that changes what a program does.
// Since env, make and others take NAME=value arguments, any argument of that look counts.
func (c Command) MaySetVariable() bool {
	return slices.ContainsFunc(c.Assignments, func(a Assignment) bool { return !a.Safe() }) ||
		slices.ContainsFunc(c.Words, func(w Word) bool {
			name, _, found := strings.Cut(w.Value, "=")
			return found && !strings.HasPrefix(name, "-") && !isSafeName(name)
		})
}

package shell

import "strings"

// Safe reports whether an allow rule looks past the assignment.
func (a Assignment) Safe() bool {
	value := a.Value.Raw
	if value == "" || strings.ContainsFunc(value, needsQuotes) {
		return false
	}
	if Among(a.Name, "LANG LC_ALL LC_CTYPE") {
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
	return Among(name, "ANTHROPIC_API_KEY BLOCKSIZE BLOCK_SIZE CGO_ENABLED CHARSET CI CLICOLOR CLICOLOR_FORCE COLORTERM "+
		"COLUMNS DEBIAN_FRONTEND FORCE_COLOR GCC_COLORS GIT_TERMINAL_PROMPT GO111MODULE GOARCH GOEXPERIMENT GOOS "+
		"GREP_COLOR GREP_COLORS LANG LANGUAGE LC_ALL LC_CTYPE LC_TIME LINES LSCOLORS LS_COLORS NODE_ENV NO_COLOR "+
		"PYTEST_DEBUG PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG "+
		"TERM TIME_STYLE TZ")
}

// UnsafeVariable names a variable that the command sets, for itself or for later ones, and that
// could change what a program does. It gives "" if there is none.
func (c Command) UnsafeVariable() string {
	for _, a := range c.Assignments {
		if !isSafeName(a.Name) {
			return a.Name
		}
	}
	if c = c.Unwrapped(); Among(c.Name(), "env export declare typeset local readonly") {
		for _, w := range c.Words[1:] {
			if name, _, _ := strings.Cut(w.Value, "="); IsAssignment(w.Value) && !isSafeName(name) {
				return name
			}
		}
	}
	return ""
}

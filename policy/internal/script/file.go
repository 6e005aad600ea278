package script

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/program"
	"sandline/policy/internal/shelltree"
)

// IsSource reports whether a file's content is something that a person wrote, and OfFile reads.
// A larger file is a bundle or a binary.
func IsSource(text string) bool {
	return len(text) <= shelltree.MaxSize && !strings.Contains(text, "\x00")
}

// OfFile reads a script. In any language but the shell's it sees only the command lines that are
// spelled out, and the plainest ways to evaluate a download.
func OfFile(file File, text string, places Places) Facts {
	r := newReader(places)
	r.nesting = 1
	switch name, isScript := interpreterOf(file, text), IsShell(file, text); {
	case isScript || IsSource(text) && (name == "" || name == "fish" || name == "cmd"):
		r.variables["0"], r.variables["BASH_SOURCE"] = file.Path, file.Path
		if r.source(strings.ReplaceAll(text, "\r", " ")); !isScript {
			r.Missed = nil // that it is Bash was only a guess
		}
	case IsSource(text) && containsAny(text, "://", "npx ", "uvx "):
		r.otherLanguage(WithoutComments(text))
	}
	return r.Facts
}

// IsShell reports whether a file is for Bash or its kin, by its name, its first line or the way it is run.
func IsShell(file File, text string) bool {
	name := interpreterOf(file, text)
	return isBashLike(name) || name == "" && slices.Contains([]string{".sh", ".bash", ".zsh"}, path.Ext(file.Path))
}

// RunsUnderSh reports whether it is sh that reads a file: by name, by its first line, or for want of one.
func RunsUnderSh(file File, text string) bool {
	name := interpreterOf(file, text)
	return name == "sh" || name == "dash" || name == "" && IsShell(file, text)
}

// Shebang gives the program that a script's first line names, as written, or "".
func Shebang(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if rest, found := strings.CutPrefix(first, "#!"); found {
		if words := unwrap(strings.Fields(rest)); len(words) > 0 {
			return words[0]
		}
	}
	return ""
}

// interpreterOf is "" for a file that is executed and names none: a binary, or else a shell's script.
func interpreterOf(file File, text string) string {
	return cmp.Or(file.Interpreter, program.Name(Shebang(text)))
}

func isBashLike(name string) bool {
	return name == "source" || name == "." || program.Named(name).Is(program.LikeBash)
}

var (
	shellCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:system|popen|execSync|exec|run|call|check_call|check_output|Popen)\(\s*f?(?:"([^"\n]+)"|'([^'\n]+)'|` + "`([^`\n]+)`)")
	})
	evaluatedFetch = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(?:^|[\s;=])(?:exec|eval)\(\s*(?:\(?await\s*\(?)*\s*[\w.]*\b(?:urlopen|requests\.get|fetch)\(|(?i:^\s*(?:(?:iwr|irm|invoke-\w+)\s[^\n]*\|\s*(?:iex|invoke-expression)|(?:iex|invoke-expression)\s[^\n]*://))`)
	})
)

// otherLanguage gives the patterns only the lines that could match, since they are slow to compile and run.
func (r *reader) otherLanguage(code string) {
	previous, start := 0, 0
	for line := range strings.Lines(code) {
		// A call's first argument may stand on the line after it.
		window := code[previous : start+len(line)]
		if containsAny(line, "curl ", "wget ", "npx ", "uvx ") {
			for _, match := range shellCall().FindAllStringSubmatchIndex(window, -1) {
				if r.at = previous + match[0]; previous+match[1] > start {
					r.guess(string(shellCall().ExpandString(nil, "$1$2$3", window, match)))
				}
			}
		}
		if containsAny(line, "urlopen(", "requests.get(", "fetch(", "iex", "IEX", "-Expression") && containsAny(window, "exec(", "eval(", "iex", "IEX", "-Expression") && evaluatedFetch().MatchString(window) {
			r.at = start
			r.runsDownload()
		}
		previous, start = start, start+len(line)
	}
}

// WithoutComments blanks the comments and docstrings that start a line, so that offsets stay as they are.
func WithoutComments(text string) string {
	var code strings.Builder
	code.Grow(len(text))
	closer, quotes := "", 0
	for line := range strings.Lines(text) {
		rest := strings.TrimSpace(line)
		isComment := closer != "" || strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "//")
		for _, block := range [][2]string{{`"""`, `"""`}, {"/**", "*/"}, {"/* ", "*/"}} {
			// Three quotes may also close a string that began in the middle of a line.
			if after, opens := strings.CutPrefix(rest, block[0]); opens && !isComment && (block[0] != `"""` || quotes%2 == 0) {
				rest, closer, isComment = after, block[1], true
			}
		}
		if strings.Contains(rest, closer) {
			closer = ""
		}
		if isComment {
			line = strings.Repeat(" ", len(line)-1) + "\n"
		}
		quotes += strings.Count(line, `"""`)
		code.WriteString(line)
	}
	return code.String()
}

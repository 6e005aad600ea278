package shell

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/message"
)

// FileUse lists the paths that a command names, as far as Claude Code knows the program.
type FileUse struct {
	Reads, Writes []Word
	// Copied holds the sources of cp, and Copies where each would land in a folder.
	Copied []Word
	Copies []string
	// Unclear says why the list may be incomplete, if it may.
	Unclear message.Message
}

// Files gives the paths of a command without wrappers.
func (c Command) Files() FileUse {
	switch c.Name() {
	case "cat", "head", "tail", "wc", "stat", "strings", "hexdump", "od", "nl", "tac", "rev", "fold", "expand",
		"unexpand", "fmt", "comm", "cmp", "numfmt", "diff", "tsort", "pr", "file", "base64", "md5sum", "sha1sum",
		"sha256sum", "uniq", "sort":
		return FileUse{Reads: c.Operands()}
	case "ls":
		return FileUse{Reads: orHere(c.Operands())}
	case "cut", "paste", "column":
		return FileUse{Reads: c.operands("-d", "-f", "-b", "-c", "-s", "-o", "--delimiter")}
	case "tr":
		operands := c.Operands()
		return FileUse{Reads: operands[min(2, len(operands)):]}
	case "cd":
		if len(c.Words) == 1 {
			return FileUse{Reads: literalWords("~")}
		}
		return FileUse{Reads: c.Operands()}
	case "grep", "egrep", "fgrep", "rg":
		return FileUse{Reads: c.searched()}
	case "awk", "gawk":
		return FileUse{Reads: c.afterProgram(nil, []string{"-f"}, []string{"-F", "-v"})}
	case "jq":
		return FileUse{Reads: c.jqFiles()}
	case "find":
		return FileUse{Reads: orHere(c.findPaths())}
	case "git":
		return FileUse{Reads: c.gitPaths()}
	case "sed":
		files := c.afterProgram([]string{"-e", "--expression"}, []string{"-f", "--file"}, nil)
		if sedOnlyPrints(c.Args()[1:]) && !slices.ContainsFunc(files, func(w Word) bool { return w.Glob }) {
			return FileUse{Reads: files}
		}
		return FileUse{Reads: files, Writes: files}
	case "mkdir", "touch", "rm", "rmdir":
		return FileUse{Writes: c.Operands()}
	case "tee":
		return FileUse{Writes: withoutNull(c.Operands())}
	case "cp", "mv":
		return c.transfer()
	}
	return FileUse{}
}

// ReadsFedPaths reports whether xargs hands its input to a program that takes files to read.
func (c Command) ReadsFedPaths() bool {
	if c.Name() != "xargs" {
		return false
	}
	start := launchedAt(c.Args())
	return start > 0 && len(Command{Words: slices.Concat(c.Words[start:], literalWords("a b c"))}.Files().Reads) > 0
}

func (c Command) transfer() FileUse {
	operands := c.Operands()
	last := max(len(operands)-1, 0)
	use := FileUse{Reads: operands[:last], Writes: operands}
	if c.Name() == "cp" {
		use.Copied, use.Writes = operands[:last], operands[last:]
	}
	for _, source := range use.Copied {
		use.Copies = append(use.Copies, path.Join(operands[last].Value, path.Base(source.Value)))
	}
	if len(operands) < len(c.Words)-1 {
		use.Unclear = message.New("shell.unclear-files", message.Text("program", c.Name()))
	}
	return use
}

func orHere(paths []Word) []Word {
	if len(paths) == 0 {
		return literalWords(".")
	}
	return paths
}

func withoutNull(paths []Word) []Word {
	return slices.DeleteFunc(paths, func(w Word) bool { return w.Value == "/dev/null" })
}

// searched gives the paths of grep and rg.
func (c Command) searched() []Word {
	valued := []string{"-A", "-B", "-C", "-m", "--include", "--exclude", "--exclude-dir", "--max-count", "--context"}
	if c.Name() == "rg" {
		valued = append(valued, "-g", "-t", "-T", "-r", "-d", "--glob", "--type", "--type-not", "--max-depth", "--color")
	}
	paths := c.afterProgram([]string{"-e", "--regexp"}, []string{"-f", "--file"}, valued)
	if c.Name() == "rg" || c.HasFlag('r') || c.HasFlag('R') {
		return orHere(paths)
	}
	return paths
}

func (c Command) gitPaths() []Word {
	switch subcommand := c.without(0, 1); subcommand.Name() {
	case "diff":
		return withoutNull(subcommand.operands("-S", "-G"))
	case "grep":
		return subcommand.searched()
	}
	return nil
}

// Operands gives the arguments that are not flags.
func (c Command) Operands() []Word { return c.operands() }

func (c Command) operands(valued ...string) []Word {
	var operands []Word
	for i := 1; i < len(c.Words); i++ {
		arg := c.Words[i].Value
		switch flag, value, _ := strings.Cut(arg, "="); {
		case arg == "--":
			return append(operands, c.Words[i+1:]...)
		case slices.Contains(valued, arg):
			i++
		case OneOf(flag, "--files0-from", "--from-file", "--to-file") && value != "":
			operands = append(operands, Word{Raw: value, Value: value})
		case !strings.HasPrefix(arg, "-"):
			operands = append(operands, c.Words[i])
		}
	}
	return operands
}

// afterProgram is for commands whose first operand is a pattern or a script, unless a flag gives it
// inline or names a file that holds it.
func (c Command) afterProgram(inline, fromFile, valued []string) []Word {
	operands := c.operands(slices.Concat(inline, fromFile, valued)...)
	var files []Word
	given := false
	for i, w := range c.Words {
		flag, value, attached := strings.Cut(w.Value, "=")
		given = given || slices.Contains(inline, flag) || slices.Contains(fromFile, flag)
		if slices.Contains(fromFile, flag) && attached {
			files = append(files, Word{Raw: value, Value: value})
		} else if slices.Contains(fromFile, flag) && i+1 < len(c.Words) {
			files = append(files, c.Words[i+1])
		}
	}
	if !given && len(operands) > 0 {
		operands = operands[1:]
	}
	return append(files, operands...)
}

func (c Command) jqFiles() []Word {
	words := slices.Clone(c.Words)
	for i := 1; i+2 < len(words); {
		if OneOf(words[i].Value, "--arg", "--argjson") {
			words = slices.Delete(words, i, i+3)
		} else {
			i++
		}
	}
	return Command{Words: words}.afterProgram(nil, []string{"-f", "--from-file"}, []string{"--indent"})
}

func (c Command) findPaths() []Word {
	var paths []Word
	inExpression := false
	for i := 1; i < len(c.Words); i++ {
		switch arg := c.Words[i].Value; {
		case OneOf(arg, "-H", "-L", "-P"):
		case strings.HasPrefix(arg, "-") || arg == "(" || arg == "!":
			inExpression = true
			if OneOf(arg, "-newer", "-anewer", "-cnewer", "-samefile", "-path", "-wholename", "-ipath", "-iwholename", "-lname", "-ilname") && i+1 < len(c.Words) {
				paths = append(paths, c.Words[i+1])
			}
		case !inExpression:
			paths = append(paths, c.Words[i])
		}
	}
	return paths
}

// EditsFiles reports whether acceptEdits mode approves the command, given that its paths are fine.
func (c Command) EditsFiles() bool {
	if len(c.Assignments) > 0 || len(c.Words) == 0 || c.Words[0].Raw != c.Name() {
		return false
	}
	if c.Name() == "sed" {
		_, simple := sedSubstitution(c.Args()[1:], "-E", "-r", "-i", "--regexp-extended", "--posix", "--in-place")
		return simple
	}
	if c.Name() == "touch" {
		return len(c.Operands()) == len(c.Words)-1 && !strings.ContainsFunc(c.Text, func(r rune) bool { return r > '~' })
	}
	return OneOf(c.Name(), "mkdir", "rm", "rmdir", "cp")
}

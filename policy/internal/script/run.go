package script

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/program"
)

// run notes what one simple command runs.
func (r *reader) run(words []string) {
	words = unwrap(words)
	if len(words) == 0 {
		return
	}
	name, args := program.Name(words[0]), words[1:]
	if strings.Contains(words[0], "/") || strings.HasPrefix(words[0], fetched) {
		r.runFile(words[0], "")
	} else if file := r.installed[name]; file != "" {
		r.runs(file)
	}
	switch {
	case name == "cd" && len(args) > 0:
		r.enter(args[len(args)-1])
	case slices.Contains([]string{"sha256sum", "sha512sum", "shasum", "gpg", "gpgv", "cosign", "minisign"}, name):
		r.verifies = true
	case name == "eval":
		r.line(strings.Join(args, " "))
	case isDownload(words):
		for _, file := range downloadTargets(name, args) {
			r.arrives(file, downloaded)
		}
	case r.follow(name, args):
	case r.launch(name, args):
	case isInterpreter(name):
		r.interpret(name, args)
	}
}

func (r *reader) interpret(name string, args []string) {
	switch kind, source := sourceOf(name, args); {
	case kind == fromFile:
		r.runFile(source, name)
	case kind == fromModule:
		module := strings.ReplaceAll(source, ".", "/")
		r.imply(module+".py", module+"/__main__.py")
	case kind == fromText && isBashLike(name):
		r.line(source)
	case kind == fromText && isShell(name):
		r.guess(source)
	case kind == fromText && (strings.Contains(source, fetched) || evaluatesDownload(source)):
		r.runsDownload()
	}
}

func (r *reader) runFile(word, interpreter string) {
	file := r.resolve(word)
	switch {
	case strings.HasPrefix(word, fetched) || isRemote(word):
		r.runsDownload()
	case r.runs(word):
	case !strings.Contains(file, unknown) && !strings.Contains(word, "://"):
		run := File{Path: file, Interpreter: interpreter}
		if !r.anchored && isRelative(word) {
			run.Relative = word
		}
		r.Files = append(r.Files, run)
	}
}

func (r *reader) enter(dir string) {
	r.dir, r.anchored = r.resolve(dir), r.anchored || !isRelative(dir)
}

func isRelative(word string) bool {
	return word != "" && !strings.ContainsAny(word[:1], "/~%") && !strings.Contains(word, unknown) && (len(word) < 2 || word[1] != ':')
}

func (r *reader) imply(names ...string) {
	for _, name := range names {
		if file := r.resolve(name); !r.runs(name) && !strings.Contains(file, unknown) {
			r.Files = append(r.Files, File{Path: file, Implied: true})
		}
	}
}

func (r *reader) resolve(word string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		return path.Join(r.variables["HOME"], rest)
	}
	if strings.Contains(word, unknown) {
		return unknown + strings.TrimLeft(word, unknown) // so that ".." does not take the unknown part away
	}
	if path.IsAbs(word) || len(word) > 2 && word[1] == ':' {
		return path.Clean(word)
	}
	return path.Join(r.dir, word)
}

// Package script reads the command line of a hook, status line or MCP server,
// and says what code it would run. It runs nothing.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/program"
)

// Places are the folders that a command line can refer to.
type Places struct {
	Project, Home string
	// Plugin and Skill are the folders of the plugin and the skill that it comes with, if any.
	Plugin, Skill string
}

// Facts are what a command line would run.
type Facts struct {
	Files []File
	// RunsDownload is set if it fetches code from the network and runs it.
	RunsDownload bool
	Packages     []Package
}

// A File is a local file whose content is run.
type File struct {
	Path string // absolute
	// Implied is set for a file that the command reads without naming it, such as package.json.
	Implied bool
}

// OfShell reads a line that a shell interprets.
func OfShell(line string, places Places) Facts {
	r := newReader(places)
	r.line(line)
	return r.Facts
}

// OfArgv reads a program and its arguments, in which ${NAME} is expanded.
func OfArgv(argv []string, places Places) Facts {
	r := newReader(places)
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = r.expandBraces(arg)
	}
	r.run(words)
	return r.Facts
}

const maxNesting = 4

type reader struct {
	Facts
	dir        string
	variables  map[string]string
	downloaded []string // the files written by downloads so far
	// downloading remembers which statements download, since each stage of a pipe asks about all before it.
	downloading map[*syntax.Stmt]bool
	nesting     int
}

func newReader(places Places) *reader {
	r := &reader{dir: places.Project, downloading: map[*syntax.Stmt]bool{}, variables: map[string]string{
		"CLAUDE_PROJECT_DIR": places.Project, "PWD": places.Project, "HOME": places.Home,
	}}
	for name, dir := range map[string]string{"CLAUDE_PLUGIN_ROOT": places.Plugin, "CLAUDE_SKILL_DIR": places.Skill} {
		if dir != "" {
			r.variables[name] = dir
		}
	}
	return r
}

func (r *reader) line(text string) {
	if r.nesting >= maxNesting {
		return
	}
	r.nesting++
	defer func() { r.nesting-- }()
	if powerShellRunsDownload(text) {
		r.RunsDownload = true
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				r.variables[node.Name.Value] = r.text(node.Value)
			}
		case *syntax.BinaryCmd:
			r.pipe(node)
		case *syntax.Stmt:
			r.statement(node)
		}
		return true
	})
}

func (r *reader) pipe(cmd *syntax.BinaryCmd) {
	if cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
		return
	}
	if call, ok := cmd.Y.Cmd.(*syntax.CallExpr); ok && runsStdin(unwrap(r.words(call))) && r.downloads(cmd.X) {
		r.RunsDownload = true
	}
}

func (r *reader) statement(stmt *syntax.Stmt) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	words := unwrap(r.words(call))
	for _, redirect := range stmt.Redirs {
		target := r.text(redirect.Word)
		switch {
		case redirect.Op == syntax.RdrOut && isDownload(words):
			r.downloaded = append(r.downloaded, r.resolve(target))
		case redirect.Op == syntax.RdrIn && runsStdin(words):
			r.runFile(target)
		case redirect.Op == syntax.WordHdoc && runsStdin(words):
			r.line(target)
		}
	}
	r.run(words)
}

// run notes what one simple command runs.
func (r *reader) run(words []string) {
	words = unwrap(words)
	if len(words) == 0 {
		return
	}
	name, args := program.Name(words[0]), words[1:]
	if strings.Contains(words[0], "/") || strings.HasPrefix(words[0], fetched) {
		r.runFile(words[0])
	}
	switch {
	case name == "cd" && len(args) > 0:
		r.dir = r.resolve(args[0])
	case name == "eval":
		r.line(strings.Join(args, " "))
	case isDownload(words):
		for _, file := range downloadTargets(name, args) {
			r.downloaded = append(r.downloaded, r.resolve(file))
		}
	case r.launch(name, args):
	case isInterpreter(name):
		r.interpret(name, args)
	}
}

func (r *reader) interpret(name string, args []string) {
	switch kind, source := sourceOf(name, args); {
	case kind == fromFile:
		r.runFile(source)
	case kind == fromModule:
		module := strings.ReplaceAll(source, ".", "/")
		r.imply(module+".py", module+"/__main__.py")
	case kind == fromText && isShell(name):
		r.line(source)
	case kind == fromText && (strings.Contains(source, fetched) || evaluatesDownload(source)):
		r.RunsDownload = true
	}
}

func (r *reader) runFile(word string) {
	file := r.resolve(word)
	switch {
	case strings.HasPrefix(word, fetched) || isRemote(word) || slices.Contains(r.downloaded, file):
		r.RunsDownload = true
	case !strings.Contains(file, unknown) && !strings.Contains(word, "://"):
		r.Files = append(r.Files, File{Path: file})
	}
}

func (r *reader) imply(names ...string) {
	for _, name := range names {
		if file := r.resolve(name); !strings.Contains(file, unknown) {
			r.Files = append(r.Files, File{Path: file, Implied: true})
		}
	}
}

func (r *reader) resolve(word string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		return path.Join(r.variables["HOME"], rest)
	}
	if path.IsAbs(word) || strings.HasPrefix(word, unknown) || len(word) > 2 && word[1] == ':' {
		return path.Clean(word)
	}
	return path.Join(r.dir, word)
}

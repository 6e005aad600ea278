// Package script reads the command line of a hook, status line or MCP server,
// and says what code it would run. It runs nothing.
package script

import (
	"errors"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/program"
	"sandline/policy/internal/shelltree"
	"sandline/policy/message"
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
	// DownloadAt is the offset of the statement that does so.
	DownloadAt int
	// RunsPulled and PulledAt are the same for code that it pulls from a git remote.
	RunsPulled bool
	PulledAt   int
	Packages   []Package
	// Missed is why some of its shell code could not be read.
	Missed error
}

// A File is a local file whose content is run.
type File struct {
	Path string // absolute
	// Implied is set for a file that the command reads without naming it, such as package.json.
	Implied bool
	// Interpreter is the program that is given the file, or "" if the file itself is executed.
	Interpreter string
	// Relative is the path as written, if it starts in whatever folder the command does.
	Relative string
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
	dir string
	// anchored is set once a cd has made dir the same wherever the command starts.
	anchored  bool
	variables map[string]string
	arrivals  map[string]arrival
	// installed gives, by name, the arrivals in a folder that is likely on the PATH.
	installed map[string]string
	// downloading remembers which statements download, since each stage of a pipe asks about all before it.
	downloading map[*syntax.Stmt]bool
	nesting     int
	// verifies is set once a checksum or signature has been checked.
	verifies bool
	// at is the offset of the outermost text's current statement.
	at int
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
		r.Missed = shelltree.ErrPastLimit
		return
	}
	r.nesting++
	defer func() { r.nesting-- }()
	if powerShellRunsDownload(text) {
		r.runsDownload()
	}
	r.source(text)
}

func (r *reader) source(text string) {
	switch file, err := shelltree.Parse(text); {
	case err == nil:
		r.walk(file.Stmts)
	case errors.Is(err, shelltree.ErrPastLimit):
		r.Missed = err
	default:
		r.Missed = message.New("source.not-bash").Err()
	}
}

// guess reads a line that need not be Bash, for whatever it has in common with it.
func (r *reader) guess(text string) {
	missed := r.Missed
	r.line(text)
	r.Missed = missed
}

func (r *reader) walk(stmts []*syntax.Stmt) {
	// A cd in a subshell ends with it.
	apart := func(stmts []*syntax.Stmt) bool {
		dir, anchored := r.dir, r.anchored
		r.walk(stmts)
		r.dir, r.anchored = dir, anchored
		return false
	}
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.CmdSubst:
				return apart(node.Stmts)
			case *syntax.Subshell:
				return apart(node.Stmts)
			case *syntax.Assign:
				if node.Name != nil && node.Value != nil {
					r.variables[node.Name.Value] = r.text(node.Value)
				}
			case *syntax.BinaryCmd:
				r.pipe(node)
			case *syntax.Stmt:
				if r.nesting == 1 {
					r.at = int(node.Pos().Offset())
				}
				r.statement(node)
			}
			return true
		})
	}
}

func (r *reader) runsDownload() {
	if !r.RunsDownload {
		r.RunsDownload, r.DownloadAt = true, r.at
	}
}

func (r *reader) pipe(cmd *syntax.BinaryCmd) {
	if cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
		return
	}
	call, ok := cmd.Y.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	switch words := unwrap(r.words(call)); {
	case runsStdin(words) && r.downloads(cmd.X):
		r.runsDownload()
	case len(words) > 0 && isUnpacker(program.Name(words[0])) && r.downloads(cmd.X):
		r.arrives(unpackedInto(words[1:]), downloaded)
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
			r.arrives(target, downloaded)
		case redirect.Op == syntax.RdrIn && runsStdin(words):
			r.runFile(target, program.Name(words[0]))
		case redirect.Op == syntax.WordHdoc && runsStdin(words):
			r.line(target)
		}
	}
	r.run(words)
}

package exec

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// A refused read never reaches us. What we can see is the command's complaint,
// where its errors pass through us, and the arguments of a command that failed.

const (
	maxHintWords       = 200
	maxComplaintLength = 4096
	// noRepository is all that git says of a hidden .git folder.
	noRepository = "not a git repository"
)

// refusalWords are how programs report EACCES and EPERM, and ENOENT, since some hidden folders look empty.
var refusalWords = [...]string{
	"ermission denied", "EACCES", "peration not permitted", "AccessDenied", "許可がありません",
	"o such file", "ENOENT", "NoSuchFile", "そのようなファイル", "Cannot find module", "not found", "見つかりません", noRepository,
}

// directWords are how they report a lookup or a connection that went past the proxy.
var directWords = [...]string{"EAI_AGAIN", "failure in name resolution", "Could not resolve host", "UnknownHostException", "ENETUNREACH", "etwork is unreachable"}

// complaints passes output on, and reports each line that tells of a refusal.
type complaints struct {
	to      io.Writer
	report  func(line string)
	partial []byte // the line so far
}

func (c *complaints) Write(data []byte) (int, error) {
	n, err := c.to.Write(data)
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		first, rest, _ := bytes.Cut(data[:end], []byte("\n"))
		c.scan(append(c.partial, first...))
		c.scan(rest)
		c.partial, data = c.partial[:0], data[end+1:]
	}
	c.partial = append(c.partial, data[:min(len(data), maxComplaintLength-len(c.partial))]...)
	return n, err
}

func (c *complaints) scan(lines []byte) {
	if !tellsOfRefusal(lines) {
		return
	}
	for line := range bytes.Lines(lines) {
		if len(line) <= maxComplaintLength && tellsOfRefusal(line) {
			c.report(string(line))
		}
	}
}

func tellsOfRefusal(text []byte) bool {
	return holdsAny(text, refusalWords[:]) || holdsAny(text, directWords[:])
}

func holdsAny(text []byte, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(text, []byte(phrase)) })
}

// namesIn lists what could be a path in a complaint or a command line. One with
// spaces stands between quotes or colons.
func namesIn(line string) []string {
	split := func(separators string) []string {
		return strings.FieldsFunc(line, func(r rune) bool { return r < ' ' || strings.ContainsRune(separators, r) })
	}
	const delimiters = "\"'`‘’“”:"
	names := split(delimiters + " <>|&;()=,")
	for _, name := range split(delimiters) {
		if name = strings.TrimSpace(name); strings.Contains(name, " ") {
			names = append(names, name)
		}
	}
	return names
}

func (l *launch) explainComplaint(line string, terminal *os.File) {
	if holdsAny([]byte(line), directWords[:]) {
		l.noteOnce("direct", message.New("run.no-direct-network"))
		return
	}
	if strings.Contains(line, noRepository) {
		l.explainHidden([]string{".git/HEAD"}, l.workDir())
	}
	l.explainHidden(append(l.missingProgram(line), namesIn(line)...), cmp.Or(foregroundFolder(terminal), l.workDir()))
}

// missingName matches the ways in which shells and env say that PATH has no such program.
var missingName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`command not found: (\S+)|(\S+): (?:(?:command )?not found|コマンドが見つかりません)\s*$|env: ['‘]?([\w.+-]+)['’]?: `)
})

// missingProgram gives the place at which the user's own PATH finds the program that a line misses.
func (l *launch) missingProgram(line string) []string {
	match := missingName().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	for _, dir := range filepath.SplitList(environ.List(l.options.Settings.Env).Get("PATH")) {
		file := path.Join(dir, cmp.Or(match[1:]...))
		if info, err := os.Stat(file); err == nil && path.IsAbs(dir) && !info.IsDir() {
			return []string{file}
		}
	}
	return nil
}

func (l *launch) explainFailure() {
	l.explainHidden(slices.Concat(l.program.Argv, namesIn(l.program.Command)), l.workDir())
}

// explainHidden reports the names that lead from dir to a hidden file.
func (l *launch) explainHidden(names []string, dir string) {
	for _, name := range names[:min(len(names), maxHintWords)] {
		file := l.pathNamed(name, dir)
		if _, err := os.Lstat(file); err != nil {
			continue
		}
		if access := l.boundary.Read(file); access.Decision == boundary.Deny {
			e, why := l.withRemedy(event.Event{Kind: event.Read, Path: file}, access, l.describe(access.Source))
			l.block(e, message.New("run.hidden", message.Text("path", file), message.Part("why", why)))
		}
	}
}

func (l *launch) pathNamed(name, dir string) string {
	for _, home := range []string{"~/", "$HOME/"} {
		if rest, found := strings.CutPrefix(name, home); found {
			return path.Join(l.options.Settings.Home, rest)
		}
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

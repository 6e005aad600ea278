package check

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/policy/folders"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/script"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// splitFolder reports a folder's variable outside quotes, if this machine's folder has a space.
func (p *pass) splitFolder(c outside.Command) {
	var names []string
	for name, dir := range c.Variables(p.Settings) {
		if strings.ContainsAny(dir, " \t") && p.LooseFile == "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 || c.Argv != nil {
		return
	}
	line, uses := c.Line.Str, script.UnquotedVariables(c.Line.Str, names...)
	if len(uses) == 0 {
		return
	}
	for _, use := range slices.Backward(uses) {
		line = line[:use.Start] + `"` + line[use.Start:use.End] + `"` + line[use.End:]
	}
	first := c.Line.Str[uses[0].Start:uses[0].End]
	says := message.New("finding.folder-splits", message.Code("variable", first))
	// Not safe: it starts a program that has never run here.
	p.reportCommand(c, partWith(c, first), failing(c, says)).alike().offer(replacement(c.Line, line).titled(message.New("findingfix.quote-variable")))
}

// scriptCannotStart reports on the scripts that the command line names, and whether any is at fault.
func (p *pass) scriptCannotStart(c outside.Command) (found bool) {
	if c.Plugin == nil && c.Argv == nil && strings.Contains(c.Line.Str, "CLAUDE_PLUGIN_ROOT") && !strings.Contains(c.Line.Str, "CLAUDE_PLUGIN_ROOT:-") &&
		c.Line.File.Kind == config.SettingsFile && !p.setsVariable("CLAUDE_PLUGIN_ROOT") {
		says := message.New("finding.plugin-root-unset")
		p.reportCommand(c, partWith(c, "CLAUDE_PLUGIN_ROOT"), failing(c, says)).alike()
		return true
	}
	if first := firstWord(c.Line.Str); c.Argv != nil && first != c.Line.Str && !strings.ContainsAny(first, `/\$`) {
		says := message.New("finding.line-with-args")
		p.reportCommand(c, c.Line, failing(c, says)).alike()
		return true
	}
	for _, code := range c.Code() {
		if says, fixes := p.faultOfScript(c, code); !says.IsZero() {
			p.reportCommand(c, partWith(c, path.Base(code.File.Path)), says).alike().offer(fixes...)
			found = true
		}
	}
	return found
}

func (p *pass) faultOfScript(c outside.Command, code outside.Script) (says message.Message, fixes []Fix) {
	name, interpreter := p.Short(code.File.Path), code.How.Interpreter
	if code.Nested || !p.isCertainlyRun(c, code) {
		return says, nil
	}
	info, err := p.Disk.Stat(code.File.Path)
	firstLine, _, _ := strings.Cut(code.File.Text, "\n")
	switch {
	case errors.Is(err, fs.ErrNotExist) && code.File.Status == config.Absent:
		says = message.New("finding.script-missing", message.Part("hook", titleOf(c)), message.Code("script", name))
		fixes = []Fix{p.meantScript(c, code)}
		if interpreter == "python" && c.Name == "PreToolUse" && !strings.Contains(c.Line.Str, "uv ") {
			return message.Join(says, message.New("finding.python-exits-two")), fixes
		}
		if interpreter == "sh" {
			return says, fixes // dash exits with 2 and so refuses every call, while Bash lets each through
		}
		return failing(c, says), fixes
	case err != nil || interpreter != "" || p.actual.OS == "windows" || !info.Mode().IsRegular():
	case info.Mode().Perm()&0o111 == 0 && !strings.Contains(c.Line.Str, "chmod"):
		says = message.New("finding.script-not-executable", message.Part("hook", titleOf(c)), message.Code("script", name), message.Text("word", strings.Replace(message.ShellWord(name), "'~/", "~/'", 1)))
		return failing(c, says), p.runnable(c, code)
	case strings.HasPrefix(firstLine, "#!") && strings.HasSuffix(firstLine, "\r"):
		says = message.New("finding.script-has-crlf", message.Part("hook", titleOf(c)), message.Code("script", name))
		return failing(c, says), []Fix{withUnixLineEnds(code.File)}
	}
	return says, nil
}

// isCertainlyRun is false wherever a script's absence may be foreseen, or only this checkout's.
func (p *pass) isCertainlyRun(c outside.Command, code outside.Script) bool {
	file, name := code.File.Path, path.Base(code.File.Path)
	isGuarded := c.Argv == nil && slices.ContainsFunc(strings.Fields(c.Line.Str), func(word string) bool {
		return shell.OneOf(strings.TrimLeft(word, `'"({`), "[", "[[", "test", "if", "case", "for", "command", "which", "||", "eval")
	})
	isBuilt := slices.ContainsFunc(strings.Split(strings.TrimPrefix(file, p.Dir), "/"), func(folder string) bool {
		return folders.KindOf(folder) != folders.Own || strings.Contains(folder, ".local.")
	})
	isHere := config.Within(file, p.Dir) || c.Plugin != nil && config.Within(file, c.Plugin.Root) || !p.RepoOnly && !c.Line.File.Scope.InRepository()
	isFileName := (code.How.Interpreter == "" || len(path.Ext(name)) > 1 && name[0] != '.') && !strings.ContainsAny(strings.TrimPrefix(file, p.Dir), `\%*?{$~`)
	return p.LooseFile == "" && isHere && isFileName && !isGuarded && !isBuilt
}

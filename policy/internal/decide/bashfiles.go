package decide

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// files judges the paths that a command names. It has nothing to say if they raise no concern.
func (l *commandLine) files(c shell.Command) outcome {
	core := c.Core()
	use := core.Files()
	var o outcome
	if !use.Unclear.IsZero() {
		o = because(needsToolRule, use.Unclear)
	}
	for _, word := range use.Reads {
		if len(use.Writes) > 0 && !l.has(release.CopySourceIsRead) {
			break
		}
		if o = worse(o, l.readOperand(word)); core.Name() != "cd" && l.escapesReadRules(word) {
			o = worse(o, because(needsToolRule, message.New("decide.unknown-folder", message.Text("path", word.Raw))))
		}
	}
	for _, word := range use.Writes {
		o = worse(o, l.writeOperand(word, false))
	}
	for i, word := range use.Copied {
		if denial, found := l.denial("Edit", use.Copies[i]); found && meetsEditRules(use.Copies[i]) {
			o = worse(o, denial)
		}
		o = worse(o, l.changeable(word, false))
	}
	for _, r := range c.Redirects {
		switch {
		case r.Target.Value == "/dev/null", r.Access == shell.Reads && !l.has(release.InputRedirectIsRead):
		case r.Access == shell.Writes:
			o = worse(o, l.writeOperand(r.Target, true))
		case r.Access == shell.Reads && (l.folderUncertain() || r.Target.Glob):
			o = worse(worse(o, l.readOperand(r.Target)), because(needsToolRule, message.New("decide.unclear-input")))
		case r.Access == shell.Reads:
			o = worse(o, l.readOperand(r.Target))
		}
	}
	if l.blockReads.Set() {
		o = worse(o, l.blockedRead(c))
	}
	if core.Name() == "cd" && len(use.Reads) == 1 {
		l.movedTo = l.absolute(l.movedTo, use.Reads[0].Value)
	}
	return o
}

// denial tries a path both where the line starts and where a cd has led.
func (l *commandLine) denial(tool, p string) (outcome, bool) {
	if o, found := l.pathRule(rule.Deny, tool, l.locate(l.base(), p)); found || l.movedTo == l.base() {
		return o, found
	}
	return l.pathRule(rule.Deny, tool, l.locate(l.movedTo, p))
}

// beforeWildcard gives a path, or for a pattern the folder in which its matches start.
func beforeWildcard(p string) string {
	if wildcard := strings.IndexAny(p, "*?["); wildcard >= 0 {
		return path.Dir(p[:wildcard] + "_")
	}
	return p
}

func (l *commandLine) readDenial(word shell.Word) (outcome, bool) {
	if looksExpanded(word.Value) {
		return outcome{}, false
	}
	p := beforeWildcard(word.Value)
	if o, found := l.denial("Read", p); found || p == word.Value {
		return o, found
	}
	// Wildcards are part of the name, if a file has it.
	if !l.settings.Disk.Exists(l.locate(l.movedTo, word.Value).named) {
		return outcome{}, false
	}
	return l.denial("Read", word.Value)
}

func (l *commandLine) readOperand(word shell.Word) outcome {
	p := beforeWildcard(word.Value)
	if o, found := l.readDenial(word); found {
		return o
	}
	if o, unclear := unclearPath(word); unclear {
		return o
	}
	file := l.locate(l.base(), p)
	if l.workingDirOf(file.resolved) != nil || p == "/dev/stdin" {
		return outcome{}
	}
	if _, allowed := l.pathRule(rule.Allow, "Read", file); allowed {
		return outcome{}
	}
	return l.outside(needsToolRule, file)
}

func (l *commandLine) writeOperand(word shell.Word, redirected bool) outcome {
	if o, found := l.denial("Edit", word.Value); found && meetsEditRules(word.Value) {
		return o
	}
	return l.changeable(word, redirected)
}

// changeable judges a file that no rule denies. A redirection needs approval of its own, while an
// argument in a working directory is approved along with its command.
func (l *commandLine) changeable(word shell.Word, redirected bool) outcome {
	file := l.locate(l.base(), word.Value)
	if o, found := l.protected(file); found {
		return o
	}
	if looksLikePattern(word.Value) || redirected && strings.HasPrefix(word.Value, "~") {
		return because(needsToolRule, message.New("decide.pattern", message.Text("path", word.Raw)))
	}
	if o, unclear := unclearPath(word); unclear {
		return o
	}
	if l.folderUncertain() {
		return because(needsToolRule, message.New("decide.moves-and-writes"))
	}
	inside := l.holder(file) != nil
	if o := l.change(file, needsToolRule); o.level == needsToolRule && (inside && redirected || !inside && !l.sandboxGrants(file)) {
		return o
	}
	return outcome{}
}

// sandboxGrants reports whether the sandbox's write list holds the file. That list then counts for
// every command, even one that runs outside the sandbox.
func (l *commandLine) sandboxGrants(file target) bool {
	if !l.sandboxOn {
		return false
	}
	files := grant.Of(l.settings).Files()
	return shell.OneOf(file.named, "/dev/stdout", "/dev/stderr", "/dev/tty") || config.Within(file.resolved, "/tmp/claude") ||
		!strings.HasPrefix(file.named, "/dev/") && !files.Unlimited.Set() && files.Write(file.resolved).Decision == grant.Allow
}

// looksExpanded reports whether Claude Code holds a path against no deny rule, however it is quoted.
func looksExpanded(p string) bool {
	otherHome := strings.HasPrefix(p, "~") && p != "~" && !strings.HasPrefix(p, "~/")
	return otherHome || strings.ContainsAny(p, "$`")
}

func looksLikePattern(p string) bool { return strings.ContainsAny(p, "*?[{}") }

func meetsEditRules(p string) bool { return !looksExpanded(p) && !looksLikePattern(p) }

func unclearPath(word shell.Word) (outcome, bool) {
	p := word.Value
	if word.Dynamic || looksExpanded(p) {
		return because(needsToolRule, message.New("decide.unclear-path", message.Text("path", word.Raw))), true
	}
	names := strings.Split(p, "/")
	first := slices.IndexFunc(names, func(name string) bool { return name != ".." && name != "." && name != "" })
	if first >= 0 && slices.Contains(names[first:], "..") {
		return because(needsToolRule, message.New("decide.dot-dot", message.Text("path", word.Raw))), true
	}
	return outcome{}, false
}

package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// RetryParameter is the input field with which the model asks to run a command outside the sandbox.
const RetryParameter = "dangerouslyDisableSandbox"

// placement says whether the command runs in the sandbox, and notes what follows from that.
func (l *commandLine) placement() (bool, Reason) {
	flag, _ := parameterText(l.Input[RetryParameter])
	retry := flag == "true" && !l.scrubbed
	if l.settings.OS == "windows" {
		return false, Reason{Message: message.New("decide.windows")}
	}
	if !l.sandboxOn {
		return false, Reason{Message: message.New("decide.sandbox-off"), Source: l.sandbox}
	}
	if entry := l.exclusion(); entry.Set() {
		return false, Reason{Message: message.New("decide.excluded", message.Text("entry", entry.Str)), Source: entry}
	}
	if retry && !l.retriesBarred.Set() {
		l.leavesSandbox = true
		return false, Reason{Message: message.New("decide.retry-permitted")}
	}
	l.autoAllows = l.autoAllowOn && !l.scrubbed && l.Call.Mode != PlanMode && l.Call.Mode != AutoMode
	if retry {
		return true, Reason{Message: message.New("decide.retry-barred"), Source: l.retriesBarred}
	}
	return true, Reason{Message: message.New("decide.sandbox-on"), Source: l.sandbox}
}

func (e *Engine) indexExclusions() *commandIndex[config.Value] {
	index := &commandIndex[config.Value]{}
	for _, entry := range e.settings.Effective().Sandbox.Excluded.Items {
		index.add(rule.ParseCommand(entry.Str).Lead(), entry)
	}
	return index
}

// exclusion gives the entry for the first command, if every command has one.
func (l *commandLine) exclusion() config.Value {
	if !l.has(release.ExclusionNeedsWholeLine) && !l.scrubbed {
		return l.anyExclusion()
	}
	var first config.Value
	if l.scrubbed || l.Controlled || l.Subshell || l.Substitutes || len(l.Variables) > 0 || l.Hidden > shell.VariableValues {
		return first
	}
	for _, c := range l.Commands {
		if l.isNoOpCd(c) {
			continue
		}
		entry := l.excludes(c)
		if !entry.Set() {
			return entry
		}
		if !first.Set() {
			first = entry
		}
	}
	return first
}

func (l *commandLine) excludes(c shell.Command) config.Value {
	for _, text := range []string{c.Text, c.Unwrapped().Text} {
		for entry := range l.exclusions().candidates(text) {
			if rule.ParseCommand(entry.Str).Match(text) && mayLeaveSandbox(c) {
				return entry
			}
		}
	}
	return config.Value{}
}

// mayLeaveSandbox rules out the commands that would carry more out than their entry names.
func mayLeaveSandbox(c shell.Command) bool {
	unwrapped, core := c.Unwrapped(), c.Core()
	switch {
	case len(core.Words) == 0 || core.Words[0].Raw != core.Name() || len(unwrapped.Assignments) > 0:
		return false
	case slices.ContainsFunc(c.Redirects, func(r shell.Redirect) bool { return r.Access != shell.Duplicates }):
		return false
	case shell.OneOf(c.Name(), "command", "builtin"), unwrapped.Name() == "env" && unwrapped.MaySetVariable():
		return false
	case core.Name() == "git":
		return !gitReachesElsewhere(core.Args()[1:])
	}
	return !core.RunsInlineCode() && !shell.OneOf(core.Name(),
		"sudo", "doas", "su", "pkexec", "eval", "exec", "source", ".", "trap", "xargs", "watch", "setsid", "ionice", "flock",
		"cd", "pushd", "popd", "export", "declare", "set", "unset", "[", "[[", "awk", "sed")
}

func gitReachesElsewhere(args []string) bool {
	if len(args) == 0 {
		return false
	}
	if flag, _, _ := strings.Cut(args[0], "="); shell.OneOf(flag, "-C", "-c", "--git-dir", "--work-tree", "--exec-path", "--config-env") {
		return true
	}
	creates := shell.OneOf(args[0], "clone", "init") ||
		len(args) > 1 && shell.OneOf(args[0]+"_"+args[1], "worktree_add", "worktree_move", "bundle_create")
	return slices.ContainsFunc(args[1:], func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		elsewhere := strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, "~") || slices.Contains(strings.Split(arg, "/"), "..")
		return creates && elsewhere || shell.OneOf(flag, "--config", "--upload-pack", "--receive-pack")
	})
}

// autoAllowable reports whether the sandbox's approval reaches the line. It needs to see which
// programs run and with what environment, but not every argument.
func (l *commandLine) autoAllowable() bool {
	if l.Hidden == shell.Nothing {
		return (len(l.Variables) == 0 || l.Later && !l.setsExportedVariable()) && !slices.ContainsFunc(l.Commands, func(c shell.Command) bool {
			return c.Hazardous() || c.MaySetVariable() || l.cds > 0 && shell.OneOf(c.Core().Name(), "rm", "rmdir")
		})
	}
	computed := func(a shell.Assignment) bool {
		return a.Value.Dynamic && (!l.Later || slices.ContainsFunc(l.Commands, func(c shell.Command) bool {
			return slices.ContainsFunc(c.Words, func(w shell.Word) bool { return w.Raw == "$"+a.Name })
		}))
	}
	if l.Hidden == shell.Structure || l.Controlled || l.Subshell || slices.ContainsFunc(l.Variables, computed) {
		return false
	}
	return !slices.ContainsFunc(l.Commands, func(c shell.Command) bool { return !c.Nested && c.NeedsKnownArguments() })
}

package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// moves is what a line's cd commands do to its relative paths.
type moves struct {
	cds int
	// leaves is set if some cd leads to another folder than the start folder.
	leaves bool
	// vague is set if some cd's argument could mean another place, as it can under CDPATH.
	vague bool
	// followed is set for "cd /a && b && c", where Claude Code judges b and c in the new folder alone.
	followed bool
	// movedTo is where the last cd walked so far leads.
	movedTo string
}

// folderUncertain reports whether a command may run in either of several folders.
func (m *moves) folderUncertain() bool { return m.leaves && !m.followed }

// base is where the paths of the command at hand are taken to start.
func (l *commandLine) base() string {
	if l.followed {
		return l.movedTo
	}
	return l.Dir
}

// isNoOpCd recognises "cd /the/start/folder", which Claude Code drops from a line.
func (l *commandLine) isNoOpCd(c shell.Command) bool {
	return len(c.Words) == 2 && c.Text == "cd "+l.Dir
}

func (l *commandLine) findMoves() {
	start := l.Dir
	l.movedTo = start
	for i, c := range l.Commands {
		if core := c.Core(); shell.OneOf(core.Name(), "cd", "pushd", "popd") && !l.isNoOpCd(c) {
			simple := len(core.Words) == 2 && core.Name() == "cd"
			l.cds++
			l.leaves = l.leaves || !simple || l.absolute(start, core.Words[1].Value) != start
			l.vague = l.vague || !simple || !namesOnePlace(core.Words[1])
			l.followed = i == 0 && !l.vague && len(c.Redirects) == 0 && l.isPlainChain()
		}
	}
}

func namesOnePlace(folder shell.Word) bool {
	names := strings.Split(folder.Value, "/")
	return (config.IsAbs(folder.Value) || names[0] == ".") && !slices.Contains(names, "..") && !folder.Glob && !folder.Dynamic
}

// isPlainChain reports whether && alone joins several commands, none of which sets a variable.
func (l *commandLine) isPlainChain() bool {
	return len(l.Commands) > 1 && !strings.ContainsAny(strings.ReplaceAll(l.Source, "&&", ""), "&|;\n") &&
		!slices.ContainsFunc(l.Commands, func(c shell.Command) bool { return len(c.Assignments) > 0 })
}

// escapesReadRules reports whether a relative path starts at an unknown folder while any Read rule denies.
func (l *commandLine) escapesReadRules(file shell.Word) bool {
	return l.vague && l.rules[rule.Deny].namesRead && !config.IsAbs(file.Value)
}

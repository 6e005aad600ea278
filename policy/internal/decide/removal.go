package decide

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/shell"
)

// removal finds an rm or rmdir of a folder that must not be lost. It prompts in every mode.
func (l *line) removal(c shell.Command) outcome {
	core := c.Core()
	if inner := core.InlineScript(); inner != "" {
		var o outcome
		for _, c := range shell.Parse(inner, l.place()).Commands {
			o = worse(o, l.removal(c))
		}
		return o
	}
	if name := path.Base(core.Name()); name != "rm" && name != "rmdir" {
		return outcome{}
	}
	for _, word := range core.Operands() {
		if l.isCritical(word) {
			return because(insisted, "removing "+word.Raw+" could destroy a system, home or working folder")
		}
	}
	return outcome{}
}

func (l *line) isCritical(word shell.Word) bool {
	p := strings.TrimSuffix(word.Value, "*")
	if p != "" && p != word.Value && !strings.HasSuffix(p, "/") {
		return false
	}
	if word.Dynamic {
		// An empty variable turns "$DIR/" into the root.
		variable, rest, slash := strings.Cut(p, "/")
		return strings.HasPrefix(variable, "$") && (slash && rest == "" || !slash && strings.HasPrefix(p, "$("))
	}
	folder := l.absolute(l.settings.Dir, p)
	return path.Dir(folder) == "/" || folder == l.settings.Home || config.Within(l.settings.Dir, folder)
}

func (t *trial) place() shell.Place { return shell.Place{Home: t.settings.Home, Dir: t.settings.Dir} }

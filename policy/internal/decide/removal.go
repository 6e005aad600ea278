package decide

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// removal finds an rm or rmdir of a folder that must not be lost. It prompts in every mode.
func (l *commandLine) removal(c shell.Command) outcome {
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
	recursive := core.HasFlag('r') || core.HasFlag('R')
	for _, word := range core.Operands() {
		if l.isCritical(word, recursive) {
			return because(alwaysAsks, message.New("decide.critical-removal", message.Text("path", word.Raw)))
		}
	}
	return outcome{}
}

func (l *commandLine) isCritical(word shell.Word, recursive bool) bool {
	p := word.Value
	if word.Dynamic {
		variable, rest, slash := strings.Cut(p, "/")
		switch {
		case strings.HasPrefix(p, "$(") || strings.HasPrefix(p, "`"):
			return recursive && (strings.HasSuffix(p, ")") || strings.HasSuffix(p, "`"))
		case !strings.HasPrefix(p, "$") || strings.Contains(variable, ":?"):
			return false
		case !slash:
			return shell.OneOf(p, "${HOME}", "$PWD", "${PWD}")
		}
		// An empty variable turns "$DIR/usr" into /usr.
		return rest == "" || rest[0] == '*' || slices.Contains(systemFolders, strings.TrimSuffix(rest, "/"))
	}
	if strings.Contains(p, "{") {
		return false
	}
	folder := l.absolute(l.Dir, p)
	contents := strings.Trim(path.Base(folder), "*") == ""
	if contents {
		folder = path.Dir(folder)
	}
	return path.Dir(folder) == "/" || folder == l.settings.Home || config.Within(l.settings.Dir, folder) ||
		contents && slices.ContainsFunc(l.workingDirs(), func(dir workingDir) bool { return config.Within(dir.named, folder) })
}

var systemFolders = []string{
	"bin", "boot", "dev", "etc", "home", "lib", "lib64", "media", "mnt", "opt", "proc", "root", "run", "sbin", "srv",
	"sys", "tmp", "usr", "var",
}

func (t *toolCall) place() shell.Place { return shell.Place{Home: t.settings.Home} }

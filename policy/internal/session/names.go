package session

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
)

// Itself is the name by which a grant means Claude Code's own process.
const Itself = "claude"

// NamesOfItself lists the names whose grants go to Claude Code's own process. It is the one that
// connects to remote servers, and calls HTTP hooks.
func NamesOfItself(s *config.Settings, trusted bool) []string {
	names := []string{Itself}
	for _, item := range outside.List(s) {
		if item.Value.At("url").Set() && counts(item, trusted) {
			names = append(names, nameOf(item))
		}
	}
	return names
}

// Identify finds the hook, server or helper that a start is, by its command line. It gives the name
// to show, and the names whose grants apply. Both are empty for anything else.
func Identify(s *config.Settings, trusted bool, argv, env []string) (shown string, names []string) {
	line := strings.Join(argv, " ")
	if len(argv) == 3 && argv[1] == "-c" {
		line = argv[2]
	}
	if strings.HasPrefix(line, "source ") && strings.Contains(line, "/shell-snapshots/") {
		return "", nil // a Bash call, the usual case, needs no search of skills and plugins
	}
	for _, c := range outside.Commands(s) {
		written := c.Line.Text()
		if c.Argv != nil {
			written = strings.Join(c.Argv, " ")
		}
		if variables := c.Variables(s); normalise(written, variables, env) != normalise(line, variables, env) {
			continue
		}
		own := namesOf(s, c)
		if shown == "" {
			shown = own[0]
		}
		if counts(c.Item, trusted) {
			names = append(names, own...)
		}
	}
	return shown, names
}

// counts keeps a stranger's repository from taking a grant by using its name.
func counts(item outside.Item, trusted bool) bool {
	return trusted || item.Value.Set() && !item.Value.File.Scope.InRepository()
}

func nameOf(item outside.Item) string {
	if item.Kind == outside.Server {
		return "server:" + item.Name
	}
	return string(item.Kind) + ":" + item.Name
}

// namesOf gives the narrowest name first. A hook has no name of its own, so it answers to those of
// its scripts, and to its event.
func namesOf(s *config.Settings, c outside.Command) []string {
	var names []string
	if c.Kind == outside.Hook {
		for _, script := range c.Scripts(s) {
			names = append(names, "hook:"+path.Base(script.Path))
		}
	}
	return append(names, nameOf(c.Item))
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`) })

// normalise undoes what Claude Code may have done to a command line: filling in ${NAME}, and quoting.
func normalise(line string, variables map[string]string, env []string) string {
	line = reference().ReplaceAllStringFunc(line, func(text string) string {
		parts := reference().FindStringSubmatch(text)
		if value, found := variables[parts[1]]; found {
			return value
		}
		if i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, parts[1]+"=") }); i >= 0 {
			return env[i][len(parts[1])+1:]
		}
		return parts[2]
	})
	return strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(line)
}

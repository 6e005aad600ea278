package session

import (
	"cmp"
	"path"
	"regexp"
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
func normalise(line string, variables map[string]string, start Start) string {
	line = reference().ReplaceAllStringFunc(line, func(text string) string {
		parts := reference().FindStringSubmatch(text)
		if value, found := variables[parts[1]]; found {
			return value
		}
		return cmp.Or(start.getenv(parts[1]), parts[2])
	})
	return strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(line)
}

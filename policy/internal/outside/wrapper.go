package outside

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/script"
)

// Wrapper reports whether the command is nothing but "sandline run" in the project's own sandbox.
func (c Command) Wrapper(s *config.Settings) (w script.Wrapper, found bool) {
	dir := ""
	if c.Kind == Server {
		dir = s.Dir // a hook starts wherever the agent's shell has moved to
	}
	if c.Argv != nil {
		w, found = script.WrapperOfArgv(c.Argv, dir, c.Places(s))
	} else {
		w, found = script.WrapperOfShell(c.Line.Str, dir, c.Places(s))
	}
	if !found || c.Value.Get("cwd") != nil {
		return w, false
	}
	variables := slices.Clone(s.Effective().Variables)
	for _, member := range c.Value.Get("env").Members() {
		variables = append(variables, config.Value{File: c.Value.File, Node: member})
	}
	return w, !slices.ContainsFunc(variables, func(v config.Value) bool { return v.File.Scope.InRepository() && misleadsWrapper(v.Name()) })
}

// misleadsWrapper reports whether a variable could put another program in sandline's place, run code
// before it, or send it to other settings.
func misleadsWrapper(name string) bool {
	return slices.Contains([]string{"PATH", "HOME", "ENV", "BASH_ENV", "SHELL", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SHELL_PREFIX"}, name) ||
		strings.HasPrefix(name, "LD_") || strings.HasPrefix(name, "DYLD_") || strings.HasPrefix(name, "SANDLINE_")
}

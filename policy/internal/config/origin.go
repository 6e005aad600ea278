package config

// Origin is what brings a hook, helper or server into a session. The zero Origin is a settings file,
// a file of servers or a flag: it is there from the start.
type Origin struct {
	// Extension is the skill, command or subagent that must be used first.
	Extension *Extension
	Plugin    *Plugin
	// NeedsTrust is set for what is left out until the user trusts the folder.
	NeedsTrust bool
}

// ActiveIn reports whether the thing is in force with the skill or subagent of the view.
func (o Origin) ActiveIn(s *Settings) bool {
	return o.Extension == nil || s.Via != nil && o.Extension.File == s.Via.File && o.Extension.Name == s.Via.Name
}

// Variables gives the folders that Claude Code puts for ${NAME} in the commands and rules of this origin.
func (o Origin) Variables(s *Settings) map[string]string {
	variables := map[string]string{"CLAUDE_PROJECT_DIR": s.Dir}
	if o.Plugin != nil {
		variables["CLAUDE_PLUGIN_ROOT"], variables["CLAUDE_PLUGIN_DATA"] = o.Plugin.Root, o.Plugin.DataDir
	}
	if o.Extension != nil && o.Extension.Kind == SkillFile {
		variables["CLAUDE_SKILL_DIR"] = o.Extension.Dir()
	}
	return variables
}

// A Helper is a command that Claude Code runs for itself, outside the sandbox: the status line, a
// credential command, a plugin's language server or monitor.
type Helper struct {
	Origin
	// Name is its key, such as "statusLine" or "lspServers.go".
	Name string
	// Value is the command line, or an object with "command" or "path".
	Value Value
}

// Helpers lists those of every source.
func (s *Settings) Helpers() []*Helper {
	return Derive(s.Session(), func(s *Settings) []*Helper { return gather(s, func(f *finder) []*Helper { return f.helpers }) })
}

package conformance

import (
	"strings"

	"sandline/policy"
)

// PolicyInput describes the machine, laid out in memory, to policy.Load.
func (m Machine) PolicyInput() (policy.Input, error) {
	disk, err := m.Disk()
	var flags []string
	for _, flag := range m.Flags {
		flags = append(flags, "'"+strings.ReplaceAll(flag, "'", `'\''`)+"'")
	}
	return policy.Input{
		Dir: m.Dir(), Home: Home, ConfigDir: m.ConfigDir(), ManagedDir: ManagedDir, TempDir: TempDir,
		OS: "linux", Env: m.Environ(), Disk: disk, ClaudeFlags: strings.Join(flags, " "), ClaudeVersion: m.Release,
	}, err
}

// PolicyCall gives the case's call.
func (c Case) PolicyCall() policy.Call {
	call := policy.Call{Tool: c.ToolName(), Input: c.Input, Mode: c.PermissionMode(), Later: c.Later}
	for kind, name := range map[string]string{"skill": c.Via.Skill, "command": c.Via.Command, "agent": c.Via.Agent} {
		if name != "" {
			call.Via = kind + ":" + name
		}
	}
	return call
}

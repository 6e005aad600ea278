// Package example goes both ways between rules and calls: from a rule to calls that it matches, and
// from a path, host or call to the rule that names it.
//
// It only proposes. What becomes of a call is for the decision engine to say.
package example

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// These stand for a file and a command that no rule is about.
const (
	AnyFile    = "any-file"
	AnyCommand = "any-command"
)

// Shell runs a command with a shell tool.
func Shell(tool, command string) decide.Call {
	return decide.Call{Tool: tool, Input: map[string]any{"command": command}}
}

// Bash runs a command with the Bash tool.
func Bash(command string) decide.Call { return Shell("Bash", command) }

// Retry is a shell call, made again outside the sandbox.
func Retry(call decide.Call) decide.Call {
	call.Input = map[string]any{"command": call.Input["command"], decide.RetryParameter: true}
	return call
}

// Read reads a file with the Read tool.
func Read(file string) decide.Call {
	return decide.Call{Tool: "Read", Input: map[string]any{"file_path": file}}
}

// Write writes a file with the Write tool.
func Write(file string) decide.Call {
	return decide.Call{Tool: "Write", Input: map[string]any{"file_path": file, "content": ""}}
}

// File is the call that a Read or Edit rule is about.
func File(tool, file string) decide.Call {
	if tool == "Read" {
		return Read(file)
	}
	return Write(file)
}

// Fetch gets a host's front page with WebFetch. Port 0 means HTTPS.
func Fetch(host string, port int) decide.Call {
	return decide.Call{Tool: "WebFetch", Input: map[string]any{"url": URL(host, port), "prompt": "Summarise the page."}}
}

// Named calls a skill or a subagent.
func Named(tool, name string) decide.Call {
	return decide.Call{Tool: tool, Input: map[string]any{nameField(tool): name}}
}

func nameField(tool string) string {
	if tool == "Skill" {
		return "skill"
	}
	return "subagent_type"
}

// In gives the call as made in a permission mode.
func In(mode string, call decide.Call) decide.Call {
	call.Mode = mode
	return call
}

// Subject is what a call acts on: its command, path, URL or name.
func Subject(call decide.Call) string {
	for _, field := range []string{rule.PrimaryParameter(call.Tool), "command", nameField(call.Tool)} {
		if text, found := call.Input[field].(string); found {
			return text
		}
	}
	return ""
}

// Typical gives calls of a tool that no particular rule is about.
func Typical(s *config.Settings, tool string) []decide.Call {
	switch field := rule.PrimaryParameter(tool); {
	case rule.IsShell(tool):
		return WithRetries(tool, "curl https://example.com/", AnyCommand, "ls", "rm -i "+AnyFile)
	case tool == "WebFetch":
		return []decide.Call{Fetch(Probe.Host("*"), 0)}
	case strings.HasSuffix(field, "path"):
		return []decide.Call{
			{Tool: tool, Input: map[string]any{field: path.Join(s.Dir, AnyFile)}},
			{Tool: tool, Input: map[string]any{field: path.Join(s.Home, "any-folder", AnyFile)}},
		}
	}
	return []decide.Call{{Tool: tool, Input: map[string]any{}}}
}

// WithRetries gives each command's call, followed by its retry.
func WithRetries(tool string, commands ...string) []decide.Call {
	calls := slices.Grow([]decide.Call(nil), 2*len(commands))
	for _, command := range commands {
		calls = append(calls, Shell(tool, command), Retry(Shell(tool, command)))
	}
	return calls
}

// URL gives an address whose request goes to the host and port.
func URL(host string, port int) string {
	switch port {
	case 0, 443:
		return "https://" + grant.HostPattern{Name: host}.String() + "/"
	case 80:
		return "http://" + grant.HostPattern{Name: host}.String() + "/"
	}
	return "http://" + grant.HostPattern{Name: host, Port: port}.String() + "/"
}

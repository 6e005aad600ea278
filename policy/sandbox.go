package policy

import "sandline/policy/boundary"

// SandboxOptions are the choices of someone who runs a command.
type SandboxOptions = boundary.Options

// Sandbox is the boundary of one program.
type Sandbox = boundary.Sandbox

// Sandbox works out the boundary for running commands. It fails if Claude Code would drop a
// settings file, since that file's denials would be lost.
func (s *Snapshot) Sandbox(options SandboxOptions) (*Sandbox, error) {
	return s.Boundary().Sandbox(options)
}

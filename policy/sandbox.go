package policy

import "sandline/policy/boundary"

// SandboxOptions are the choices of someone who runs a command.
type SandboxOptions = boundary.Options

// Sandbox is the boundary of one program.
type Sandbox struct {
	*boundary.Sandbox
	remedy func(Block) (Request, string)
}

// Sandbox works out the boundary for running commands. It fails if Claude Code would drop a
// settings file, since that file's denials would be lost.
func (s *Snapshot) Sandbox(options SandboxOptions) (*Sandbox, error) {
	box, err := s.Boundary().Sandbox(options)
	if err != nil {
		return nil, err
	}
	return &Sandbox{box, func(b Block) (Request, string) { return s.Remedy(b, options.Trusted) }}, nil
}

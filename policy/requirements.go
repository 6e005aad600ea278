package policy

import (
	"slices"

	"sandline/policy/internal/config"
)

// Requirements is what the settings ask of a machine for Claude Code's own sandbox.
type Requirements struct {
	// Enabled tells whether the sandbox is on, and EnabledAt which value decides that, if one does.
	Enabled   bool
	EnabledAt Location
	// FailIfUnavailable makes Claude Code refuse to start, rather than go on with no sandbox.
	FailIfUnavailable bool
	// Fatal is set when a managed file is so broken that Claude Code starts on no machine.
	Fatal bool
	// These name the programs to use instead of the usual ones. They may be empty.
	Bwrap, Socat, Ripgrep string
}

// Requirements gives the effective values, as Claude Code reads them.
func (s *Snapshot) Requirements() Requirements {
	sandbox := &s.settings.Effective().Sandbox
	return Requirements{
		Enabled: sandbox.Enabled.On, EnabledAt: locate(sandbox.Enabled.By), FailIfUnavailable: sandbox.FailIfUnavailable.On,
		Fatal:   slices.ContainsFunc(s.settings.Files, func(f *config.File) bool { return f.Status == config.Fatal }),
		Bwrap:   sandbox.BwrapPath.Text(),
		Socat:   sandbox.SocatPath.Text(),
		Ripgrep: sandbox.Ripgrep.At("command").Text(),
	}
}

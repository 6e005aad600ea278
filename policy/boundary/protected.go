package boundary

import "sandline/policy/internal/grant"

// NewSettingsFile lists the settings that sandboxed commands have made, and nobody has accepted.
func (s Settings) NewSettingsFile() string { return grant.NewSettingsFile(s.StateDir()) }

// NewSettingsFile is that of the settings, for a caller that has not read them.
func (in Input) NewSettingsFile() string { return grant.NewSettingsFile(new(in.internal()).StateDir()) }

// EditNewSettings gives the content of NewSettingsFile with a path added, unless that is empty, and
// without those that drop picks.
func (s Settings) EditNewSettings(stored []byte, add string, drop func(path string) bool) ([]byte, error) {
	return grant.EditNewSettings(s.config, stored, add, drop)
}

// NewSettings gives the paths of NewSettingsFile, less those that are gone or are a worktree's copy.
func (s Settings) NewSettings() []string { return grant.NewSettings(s.config) }

// Unaccepted gives the new settings that keep this boundary narrower than its folder's settings say.
func (b *Sandbox) Unaccepted() []string {
	if b.Notes(); !b.access.HoldsBack() {
		return nil
	}
	return grant.Unaccepted(b.settings.config)
}

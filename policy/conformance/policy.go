package conformance

import "sandline/policy"

// PolicyInput describes the machine, laid out in memory, to policy.Load.
func (m Machine) PolicyInput() (policy.Input, error) {
	disk, err := m.Disk()
	return policy.Input{
		Dir: m.Dir(), Home: Home, ConfigDir: m.ConfigDir(), ManagedDir: ManagedDir, TempDir: TempDir,
		OS: "linux", Env: m.Environ(), Disk: disk,
	}, err
}

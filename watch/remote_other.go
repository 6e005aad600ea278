//go:build !linux && !darwin

package watch

// isRemote is false because Windows forwards change events from file servers.
func isRemote(string) bool { return false }

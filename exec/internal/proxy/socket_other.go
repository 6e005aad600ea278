//go:build !linux && !darwin

package proxy

// These systems have no sandbox, so the proxy never runs there.

func peerHungUp(uintptr) bool { return false }
func unsentBytes(uintptr) int { return 0 }

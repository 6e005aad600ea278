//go:build !linux

package platform

func diverted() (Diversion, bool) { return Diversion{}, false }

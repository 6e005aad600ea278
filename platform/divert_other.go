//go:build !linux

package platform

func diverted() (Diversion, bool) { return Diversion{}, false }

func confined() bool { return false }

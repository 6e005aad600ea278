//go:build !linux

package exec

import "os"

func foregroundFolder(*os.File) string { return "" }

// listeners finds none: only on Linux has a sandbox a loopback of its own.
type listeners struct{ terminal *os.File }

func (*listeners) ports() []int { return nil }

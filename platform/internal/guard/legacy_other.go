//go:build linux && !amd64

package guard

import "sandline/platform/internal/seccomp"

// arm64 has only the modern calls.

func legacyTraps() []seccomp.Trap { return nil }

func modernise(number int32, args [6]uint64) (int32, [6]uint64) { return number, args }

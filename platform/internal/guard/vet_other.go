//go:build linux && !amd64

package guard

import "sandline/platform/internal/seccomp"

// sysChmod is no call's number: newer architectures have only fchmodat.
const sysChmod = -1

func legacyModeTraps() []seccomp.Trap { return nil }

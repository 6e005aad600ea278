//go:build linux

package guard

import (
	"golang.org/x/sys/unix"

	"sandline/platform/internal/seccomp"
)

const sysChmod = unix.SYS_CHMOD

func legacyModeTraps() []seccomp.Trap {
	return []seccomp.Trap{{Number: sysChmod, Lacks: ownerCanEnter, Argument: 1}}
}

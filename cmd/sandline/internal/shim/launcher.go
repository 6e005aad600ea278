// Package shim is the launcher named "claude", by which shells, the Agent SDK and Claude Code's editor
// extension start a confined session without knowing of sandline.
package shim

import (
	"io"
	"os"
	"strings"

	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Name is the launcher's, and Claude Code's own.
const Name = "claude"

// script holds no logic, so that a launcher goes on working with every later sandline. It fails
// closed: without sandline, nothing starts.
func script(sandline string) string {
	return boundary.LauncherHeader + ` 1: "sandline shim remove" takes this file away.
sandline=` + message.ShellWord(sandline) + `
[ -x "$sandline" ] || sandline=$(command -v sandline) || {
	echo "$0 needs sandline, which is gone. Install it again, or delete this file to use Claude Code with no sandbox." >&2
	exit 125
}
exec "$sandline" shim run "$@"
`
}

// IsLauncher reports whether a file is, or leads to, a launcher of any release.
func IsLauncher(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var start strings.Builder
	_, err = io.CopyN(&start, file, int64(len(boundary.LauncherHeader)))
	return err == nil && start.String() == boundary.LauncherHeader
}

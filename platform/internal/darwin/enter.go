//go:build unix

package darwin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// This same binary is the first program inside the sandbox, so that a start
// does not depend on the system's shell, which is bash 3.2.
const (
	enterFlag = "--sandline-enter"
	// commandVariable prefixes each variable of the command on the way in. So none of them
	// affects this binary, and macOS does not strip DYLD_* as it does for sandbox-exec.
	commandVariable = "SANDLINE_COMMAND_"

	// A zero byte on reportFD tells a command that exits with 65 or 71 from a sandbox-exec
	// that does. Until then, standard error is that descriptor too, so that a complaint reaches us.
	reportFD   = 3
	stderrFD   = 4
	terminalFD = 5
)

// Enter becomes the command if this process is a sandbox's first. Otherwise it returns.
func Enter() {
	if len(os.Args) < 3 || os.Args[1] != enterFlag {
		return
	}
	if err := unix.Dup2(stderrFD, 2); err != nil {
		os.Exit(1)
	}
	_, _ = unix.Write(reportFD, []byte{0}) // without it the launcher reports a failure
	for _, descriptor := range []int{reportFD, stderrFD, terminalFD} {
		syscall.CloseOnExec(descriptor)
	}
	argv := os.Args[2:]
	if err := become(argv); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "sandline: %s: command not found\n", argv[0])
		os.Exit(127)
	} else {
		fmt.Fprintf(os.Stderr, "sandline: %s: %v\n", argv[0], err)
		os.Exit(126)
	}
}

func become(argv []string) error {
	var env []string
	for _, entry := range os.Environ() {
		if entry, found := strings.CutPrefix(entry, commandVariable); found {
			env = append(env, entry)
		}
	}
	_ = os.Setenv("PATH", os.Getenv(commandVariable+"PATH")) // fails only for a bad name
	program, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return err
	}
	if err = syscall.Exec(program, argv, env); errors.Is(err, syscall.ENOEXEC) { // a script without "#!"
		err = syscall.Exec("/bin/sh", append([]string{"sh", program}, argv[1:]...), env)
	}
	return err
}

//go:build unix

package darwin

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// startConfined returns once the command is inside the sandbox.
func startConfined(program, profile string, command Command, terminal *os.File) (*exec.Cmd, error) {
	file, err := os.CreateTemp("", "sandline-*.sb")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(profile)
	if err = cmp.Or(err, file.Close()); err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close()

	process := helper(program, append([]string{"-f", file.Name()}, command.Argv...)...)
	process.Dir = command.Dir
	for _, entry := range command.Env {
		process.Env = append(process.Env, commandVariable+entry)
	}
	process.Stdin, process.Stdout = cmp.Or(command.Stdin, terminal, null), cmp.Or(command.Stdout, terminal, null)
	process.Stderr = reporter
	process.ExtraFiles = []*os.File{reporter, cmp.Or(command.Stderr, terminal, null), terminal}
	process.SysProcAttr.Setctty, process.SysProcAttr.Ctty = terminal != nil, terminalFD
	keepStraysOut()
	err = process.Start()
	reporter.Close()
	if err != nil {
		return nil, err
	}
	if said, _ := io.ReadAll(report); !slices.Contains(said, 0) {
		return nil, fmt.Errorf("sandbox-exec failed (%w): %s", cmp.Or(process.Wait(), io.ErrUnexpectedEOF), strings.TrimSpace(string(said)))
	}
	return process, nil
}

// keepStraysOut stops the descriptors that we inherited from reaching the command.
func keepStraysOut() {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1)
	for _, name := range names {
		if descriptor, err := strconv.Atoi(name); err == nil && descriptor > 2 {
			syscall.CloseOnExec(descriptor)
		}
	}
}

// Package scratch makes a throw-away machine, so the demo and the benchmarks never see real settings.
package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Machine is a folder that holds a home, a managed folder and a temporary folder.
type Machine struct{ Root string }

// New makes a machine in the system's temporary folder.
func New() (Machine, error) {
	root, err := os.MkdirTemp("", "sandline-")
	if err != nil {
		return Machine{}, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return Machine{}, err
	}
	m := Machine{root}
	for _, dir := range []string{"home", "managed", "tmp"} {
		if err := os.Mkdir(m.Path(dir), 0o777); err != nil {
			return Machine{}, err
		}
	}
	return m, nil
}

// Remove deletes the machine.
func (m Machine) Remove() { _ = os.RemoveAll(m.Root) }

// Path gives the place of a name on the machine.
func (m Machine) Path(name string) string { return filepath.Join(m.Root, name) }

// Write makes a file, and the folders above it.
func (m Machine) Write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(m.Path(name)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(m.Path(name), []byte(content), 0o666)
}

// Command prepares a program to run in one of the machine's folders.
func (m Machine) Command(dir string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = m.Path(dir)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + m.Path("home"), "TMPDIR=" + m.Path("tmp"),
		"SANDLINE_MANAGED_DIR=" + m.Path("managed"), "SANDLINE_CLAUDE_VERSION=newest", "LANG=C.UTF-8",
	}
	return cmd
}

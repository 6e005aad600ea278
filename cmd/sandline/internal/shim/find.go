package shim

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"sandline/policy/message"
)

// onPath lists each claude that a shell could find, in its order.
func onPath() (programs []string) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if program, err := exec.LookPath(filepath.Join(dir, Name)); err == nil && filepath.IsAbs(dir) {
			programs = append(programs, program)
		}
	}
	return programs
}

// Find gives the absolute path of the real Claude Code: the named program or, for "claude" and for a
// launcher, the first on the PATH that is no launcher. It is looked for at each start, so updates and
// moves need no new launcher.
func Find(named string) (string, error) {
	missing := message.New("claude.not-found", message.Code("program", named))
	if named != Name {
		program, err := exec.LookPath(named)
		if err != nil {
			return "", missing.Wrap(err)
		}
		if !IsLauncher(program) {
			return filepath.Abs(program)
		}
	}
	programs := onPath()
	if home, err := os.UserHomeDir(); err == nil { // where its own installers put it, for an editor's short PATH
		programs = append(programs, filepath.Join(home, ".local/bin", Name), filepath.Join(home, ".claude/local", Name))
	}
	if i := slices.IndexFunc(programs, func(program string) bool { return isProgram(program) && !IsLauncher(program) }); i >= 0 {
		return programs[i], nil
	}
	return "", missing.Wrap(exec.ErrNotFound)
}

func isProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil && filepath.IsAbs(name)
}

package shim

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"sandline/platform"
	"sandline/policy/message"
)

// A Place is where a launcher goes.
type Place struct {
	Dir string
	// own marks sandline's folder for it, which the shell's start-up files put on the PATH.
	own bool
}

// PlaceAt gives a folder that the user chose or, for "", sandline's own. That is not ~/.local/bin,
// where Claude Code's installer would replace the launcher.
func PlaceAt(dir string) (Place, error) {
	if dir != "" {
		dir, err := filepath.Abs(dir)
		return Place{Dir: dir}, err
	}
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return Place{}, err
		}
		data = filepath.Join(home, ".local/share")
	}
	return Place{filepath.Join(data, "sandline/bin"), true}, nil
}

// Launcher is the launcher's path.
func (p Place) Launcher() string { return filepath.Join(p.Dir, Name) }

// Install writes the launcher, and says what it did. It replaces nothing but an earlier launcher.
func (p Place) Install() (done []message.Message, err error) {
	if runtime.GOOS == "windows" {
		return nil, message.New("shim.windows").Err()
	}
	launcher := p.Launcher()
	var before []byte
	if _, err := os.Lstat(launcher); err == nil {
		if !IsLauncher(launcher) {
			return nil, message.New("shim.taken", message.Text("file", launcher)).Err()
		}
		if before, err = os.ReadFile(launcher); err != nil {
			return nil, err
		}
	}
	sandline, err := ownPath()
	if err == nil {
		err = platform.WriteFile(launcher, before, []byte(script(sandline)))
	}
	if err == nil {
		err = os.Chmod(launcher, 0o755)
	}
	if err != nil {
		return nil, err
	}
	done = append(done, message.New("shim.installed", message.Text("file", launcher)))
	if !p.own {
		return done, nil
	}
	edited, err := addToStartup(p.Dir)
	return append(done, edited...), err
}

// ownPath prefers the name on the PATH, which outlasts an upgrade that moves the binary.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if named, err := exec.LookPath("sandline"); err == nil && filepath.IsAbs(named) && sameFile(named, self) {
		return named, nil
	}
	return self, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, secondErr := os.Stat(b)
	return err == nil && secondErr == nil && os.SameFile(first, second)
}

// Remove undoes Install. For sandline's own place it also takes away the launchers elsewhere on the PATH.
func (p Place) Remove() (done []message.Message, err error) {
	launchers := []string{p.Launcher()}
	if p.own {
		launchers = append(launchers, onPath()...)
		done, err = removeFromStartup()
	} else if _, statErr := os.Lstat(p.Launcher()); statErr == nil && !IsLauncher(p.Launcher()) {
		return nil, message.New("shim.not-ours", message.Text("file", p.Launcher())).Err()
	}
	for _, launcher := range slices.DeleteFunc(launchers, func(file string) bool { return !IsLauncher(file) }) {
		if removeErr := os.Remove(launcher); removeErr == nil {
			done = append(done, message.New("shim.removed", message.Text("file", launcher)))
		} else if !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	if p.own && os.Remove(p.Dir) == nil { // only empty folders go
		_ = os.Remove(filepath.Dir(p.Dir))
	}
	return done, err
}

package claude

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"sandline/platform"
)

// moveStandIns brings what release 0.1.0 stored to where Claude Code looks for it. That release gave
// Claude Code a stand-in for its folder, "file-history/sandline-NUMBER", and kept each project's plans
// and rewinds in "file-history/sandline-KEY". It can be interrupted, and overwrites nothing.
func moveStandIns(configDir string) (err error) {
	parent := filepath.Join(configDir, "file-history")
	entries, _ := os.ReadDir(parent) // there is none on a new machine
	var standIns, kept []string
	for _, entry := range entries {
		key, ours := strings.CutPrefix(entry.Name(), "sandline-")
		if _, notNumber := strconv.ParseUint(key, 10, 16); !ours {
			continue
		} else if notNumber != nil {
			kept = append(kept, filepath.Join(parent, entry.Name()))
			continue
		}
		lock, err := platform.TryLock(filepath.Join(parent, entry.Name()))
		if lock == nil {
			return err // a session of that release is running
		}
		defer lock.Close()
		standIns = append(standIns, lock.Name())
	}
	for _, dir := range kept {
		err = errors.Join(err, merge(dir, configDir))
	}
	for _, dir := range standIns {
		// A killed session left conversations here that had moved to another folder, and copies of the rest.
		for _, name := range []string{"projects", "agent-memory"} {
			err = errors.Join(err, merge(filepath.Join(dir, "config", name), filepath.Join(configDir, name)))
		}
		if err == nil {
			err = os.RemoveAll(dir)
		}
	}
	return err
}

// merge moves a folder's entries to another. One whose name is taken there gets a suffix. Links are left behind.
func merge(from, to string) error {
	if info, err := os.Lstat(from); err != nil || !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(from)
	if len(entries) > 0 {
		err = errors.Join(err, os.MkdirAll(to, 0o700))
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case entry.IsDir():
			err = errors.Join(err, merge(source, target))
		case entry.Type().IsRegular():
			err = errors.Join(err, os.Rename(source, freeName(target)))
		}
	}
	_ = os.Remove(from) // it stays if anything is left
	return err
}

func freeName(name string) string {
	for {
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return name
		}
		name += ".sandline"
	}
}

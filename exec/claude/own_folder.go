package claude

import (
	"os"
	"path"
	"strconv"

	"sandline/platform"
)

// ownFolder holds the files that sandline gives one Claude Code. No sandbox can see the folder itself.
type ownFolder struct{ lock *os.File }

// claimOwnFolder locks the first folder that no session uses, and removes what a killed one left there.
func claimOwnFolder(stateDir string) (*ownFolder, error) {
	for number := 1; ; number++ {
		name := path.Join(stateDir, "claude", strconv.Itoa(number))
		if err := os.MkdirAll(name, 0o700); err != nil {
			return nil, err
		}
		lock, err := platform.TryLock(name)
		if err != nil {
			return nil, err
		}
		if lock != nil {
			f := &ownFolder{lock}
			f.empty()
			return f, nil
		}
	}
}

func (f *ownFolder) path(name string) string { return path.Join(f.lock.Name(), name) }

// write keeps the file that is there, since it may be mounted already.
func (f *ownFolder) write(name, text string) error {
	return os.WriteFile(f.path(name), []byte(text), 0o700)
}

func (f *ownFolder) empty() {
	entries, _ := os.ReadDir(f.path("")) // what stays is written over
	for _, entry := range entries {
		_ = os.Remove(f.path(entry.Name()))
	}
}

func (f *ownFolder) release() {
	f.empty()
	f.lock.Close()
}

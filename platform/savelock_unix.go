//go:build unix

package platform

import (
	"os"

	"sandline/platform/filelock"
)

// tryLockFolder takes a lock that lasts until the result is closed, or the process dies. Where
// folders cannot be locked, as on NFS, the comparison before each write is all that guards a save.
func tryLockFolder(folder string) (*os.File, error) {
	lock, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	if taken, err := filelock.Try(lock); !taken && err == nil {
		lock.Close()
		return nil, errLocked
	}
	return lock, nil
}

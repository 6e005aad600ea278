package platform

import (
	"errors"
	"os"
)

// TryLock locks a folder until the result is closed or this process dies. The result is nil, with no
// error, if another process holds the lock.
func TryLock(folder string) (*os.File, error) {
	lock, err := tryLockFolder(folder)
	if errors.Is(err, errLocked) {
		return nil, nil
	}
	return lock, err
}

//go:build unix

package platform

import (
	"errors"
	"os"
	"syscall"
)

// tryLockFolder takes a lock that lasts until the result is closed, or the process dies. Where
// folders cannot be locked, as on NFS, the comparison before each write is all that guards a save.
func tryLockFolder(folder string) (*os.File, error) {
	lock, err := os.Open(folder)
	if err == nil && errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		lock.Close()
		return nil, errLocked
	}
	return lock, err
}

//go:build unix

package standin

import (
	"errors"
	"os"
	"syscall"
)

// tryLock takes a lock that lasts until the file is closed, or the process dies.
func tryLock(file *os.File) (bool, error) {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

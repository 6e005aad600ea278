//go:build unix

package filelock

import (
	"errors"
	"os"
	"syscall"
)

const shared, exclusive, unlocked, noWait = syscall.LOCK_SH, syscall.LOCK_EX, syscall.LOCK_UN, syscall.LOCK_NB

func flock(file *os.File, how int) (taken bool, err error) {
	for {
		err := syscall.Flock(int(file.Fd()), how)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return false, nil
		} else if !errors.Is(err, syscall.EINTR) {
			return err == nil, err
		}
	}
}

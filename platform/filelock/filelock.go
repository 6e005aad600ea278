// Package filelock takes advisory locks on open files and folders. A lock lasts until Release, until
// every copy of the descriptor is closed, or until the process dies.
package filelock

import "os"

// Try takes an exclusive lock. If another holds the file, taken is false and there is no error.
func Try(file *os.File) (taken bool, err error) { return flock(file, exclusive|noWait) }

// TryShared is Try for a lock that only excludes exclusive ones.
func TryShared(file *os.File) (taken bool, err error) { return flock(file, shared|noWait) }

// Wait takes an exclusive lock, however long another holds the file.
func Wait(file *os.File) error {
	_, err := flock(file, exclusive)
	return err
}

// Release unlocks and closes the file. Closing alone is not enough while a child that is being
// forked shares the descriptor.
func Release(file *os.File) {
	_, _ = flock(file, unlocked) // closing comes to the same, a moment later
	file.Close()
}

//go:build !unix

package filelock

import "os"

const shared, exclusive, unlocked, noWait = 0, 0, 0, 0

// flock always succeeds here: only sessions hold these locks, and none starts on this system.
func flock(*os.File, int) (taken bool, err error) { return true, nil }

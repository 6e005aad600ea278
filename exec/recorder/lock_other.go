//go:build !unix

package recorder

import "os"

// tryLock has nothing to do here, where no session starts.
func tryLock(*os.File, bool) (bool, error) { return true, nil }

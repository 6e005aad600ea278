//go:build !unix

package standin

import "os"

// tryLock has nothing to do here, where no sandbox starts.
func tryLock(*os.File) (bool, error) { return true, nil }

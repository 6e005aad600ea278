package gitindex

import (
	"bytes"
	"io"
)

// MayHoldSuffix reports whether some name in the index may end in suffix. It is many times faster than
// Read, and errs only towards yes.
func MayHoldSuffix(index io.Reader, suffix string) bool {
	const versionByte = 7
	wanted, window := []byte(suffix+"\x00"), make([]byte, 128<<10)
	size, err := io.ReadFull(index, window)
	if size > versionByte && window[versionByte] == 4 {
		return true // version 4 leaves out what a name shares with the one before
	}
	for !bytes.Contains(window[:size], wanted) {
		if err != nil {
			return false
		}
		kept := copy(window, window[size-len(wanted):])
		size, err = io.ReadFull(index, window[kept:])
		size += kept
	}
	return true
}

//go:build !linux

package glob

import (
	"io/fs"
	"os"
)

// ReadDir is os.ReadDir. Only Linux has a faster one.
func ReadDir(dir string) ([]fs.DirEntry, error) { return os.ReadDir(dir) }

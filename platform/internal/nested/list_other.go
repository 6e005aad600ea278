//go:build unix && !linux

package nested

import (
	"io/fs"
	"os"
)

func readDir(dir string) ([]fs.DirEntry, error) { return os.ReadDir(dir) }

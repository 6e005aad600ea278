package nested

import (
	"io/fs"

	"sandline/platform/internal/glob"
)

func readDir(dir string) ([]fs.DirEntry, error) { return glob.ReadDir(dir) }

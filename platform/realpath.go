package platform

import (
	"path"
	"path/filepath"
)

// RealPath resolves the links on the way to a file that may not exist. The result is in the form of ToSlash.
func RealPath(file string) string {
	native := filepath.FromSlash(file)
	if real, err := filepath.EvalSymlinks(native); err == nil {
		return ToSlash(real)
	}
	if parent := filepath.Dir(native); parent != native {
		return path.Join(RealPath(parent), filepath.Base(native))
	}
	return ToSlash(native)
}

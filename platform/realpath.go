package platform

import "path/filepath"

// RealPath resolves the links on the way to a file that may not exist.
func RealPath(file string) string {
	if real, err := filepath.EvalSymlinks(file); err == nil {
		return real
	}
	if parent := filepath.Dir(file); parent != file {
		return filepath.Join(RealPath(parent), filepath.Base(file))
	}
	return file
}

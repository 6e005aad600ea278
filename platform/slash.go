package platform

import "path/filepath"

// ToSlash gives a native path in the form that the other packages take. A Windows share keeps its
// backslashes, as in `\\server\share/x`: cleaning would turn "//server" into "/server".
func ToSlash(native string) string {
	volume := filepath.VolumeName(native)
	return volume + filepath.ToSlash(native[len(volume):])
}

//go:build !unix

package exec

import "io/fs"

// inodeOf has nothing to give here, where no sandbox starts.
func inodeOf(fs.FileInfo) string { return "" }

//go:build !unix

package exec

import "io/fs"

func isOwn(fs.FileInfo) bool { return true }

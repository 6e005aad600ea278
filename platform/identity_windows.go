package platform

import (
	"io/fs"
	"os"
)

// canStandIn is false: a new file would lack the old one's access list, streams and hard links.
func canStandIn(*os.File, string, fs.FileInfo) bool { return false }

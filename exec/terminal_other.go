//go:build !linux

package exec

import "os"

func foregroundFolder(*os.File) string { return "" }

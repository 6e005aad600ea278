//go:build !windows

package platform

import "io/fs"

func openRegistry(string) (file fs.File, inRegistry bool, err error) { return nil, false, nil }

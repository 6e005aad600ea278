//go:build !unix

package verify

import "io/fs"

// No sandbox starts here, so no probe is ever tried.

func identity(fs.FileInfo, error) string { return "" }
func mayRead(string) bool                { return false }
func mayWrite(string) bool               { return false }

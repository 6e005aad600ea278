//go:build !linux

package editorlink

import (
	"net"
	"path/filepath"
)

func withAddress(folder, name string, use func(*net.UnixAddr) error) error {
	return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(folder, name)})
}

// isOutsideSandboxes rests here on the folder being hidden from them.
func isOutsideSandboxes(net.Conn) bool { return true }

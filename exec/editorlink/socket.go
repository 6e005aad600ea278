package editorlink

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

func socketFolder(state string) string { return filepath.Join(state, "editors") }

func dial(folder, name string) (conn net.Conn, err error) {
	err = withAddress(folder, name, func(address *net.UnixAddr) error {
		conn, err = net.DialTimeout("unix", address.Name, writeTimeout)
		return err
	})
	return conn, err
}

// checkPrivate refuses a folder in which another user could put a socket.
func checkPrivate(folder string) error {
	info, err := os.Lstat(folder)
	if err == nil && (!info.IsDir() || info.Mode().Perm()&0o077 != 0) {
		err = &fs.PathError{Op: "use", Path: folder, Err: fs.ErrPermission}
	}
	return err
}

//go:build linux

// Package realfile acts on a path that has been judged by its name. A command may since have put a
// symlink on the way, or a named pipe at the end, so nothing here follows the one or waits for the other.
package realfile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// Open takes a mode only with O_CREAT.
func Open(name string, flags int, mode fs.FileMode) (*os.File, error) {
	how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Mode: uint64(mode), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if flags&unix.O_PATH == 0 {
		how.Flags |= unix.O_NONBLOCK | unix.O_NOCTTY
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &how)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	if flags&unix.O_PATH == 0 {
		_ = unix.SetNonblock(fd, false) // spares Go's poller a file that it cannot watch
	}
	return os.NewFile(uintptr(fd), name), nil
}

// maxSize bounds what is read into memory. The index of a million files has about 100 MB.
const maxSize = 512 << 20

// Read reads a regular file.
func Read(name string) ([]byte, error) {
	file, err := Open(name, unix.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, _, err := ReadFrom(file)
	return data, err
}

// ReadFrom reads an open regular file from its start.
func ReadFrom(file *os.File) ([]byte, fs.FileInfo, error) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, nil, cmp.Or[error](err, &fs.PathError{Op: "read", Path: file.Name(), Err: errors.New("not a regular file of at most 512 MB")})
	}
	data := make([]byte, info.Size())
	size, err := file.ReadAt(data, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:size], info, err
}

// InFolder lends act the open folder of a path, and the last element.
func InFolder(name string, act func(dir int, base string) error) error {
	dir, err := Open(path.Dir(name), unix.O_PATH|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := act(int(dir.Fd()), path.Base(name)); err != nil {
		return &fs.PathError{Op: "change", Path: name, Err: err}
	}
	return nil
}

// Mkdir makes a folder.
func Mkdir(name string) error {
	return InFolder(name, func(dir int, base string) error { return unix.Mkdirat(dir, base, 0o777) })
}

// Remove takes the flags of unlinkat.
func Remove(name string, flags int) error {
	return InFolder(name, func(dir int, base string) error { return unix.Unlinkat(dir, base, flags) })
}

// Outside runs a function of init's among bubblewrap's mounts, to which the keeper adds nothing. So
// it reaches what the keeper has covered. Every thread is there that has not asked to leave.
func Outside(run func() error) error {
	done := make(chan error)
	go func() { done <- run() }()
	return <-done
}

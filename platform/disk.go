package platform

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"sandline/platform/internal/glob"
)

// Disk gives the machine's files for reading: "home/u/x" names /home/u/x, and "C:/x" names C:\x.
// On Windows, "HKLM:/key/value" and "HKCU:/key/value" name values of the registry.
func Disk() fs.FS { return disk{} }

type disk struct{}

func nativePath(name string) string {
	if runtime.GOOS != "windows" {
		return "/" + name
	}
	if name == filepath.VolumeName(name) {
		name += "/"
	}
	return filepath.FromSlash(name)
}

func (disk) Open(name string) (fs.File, error) {
	if value, inRegistry, err := openRegistry(name); inRegistry {
		return value, err
	}
	// Without O_NONBLOCK, a FIFO in a file's place would hold the caller for ever.
	file, err := os.OpenFile(nativePath(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (disk) Stat(name string) (fs.FileInfo, error) {
	value, inRegistry, err := openRegistry(name)
	switch {
	case !inRegistry:
		return os.Stat(nativePath(name))
	case err != nil:
		return nil, err
	}
	return value.Stat()
}

func (disk) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(nativePath(name)) }

func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return glob.ReadDir(nativePath(name)) }

func (disk) ReadLink(name string) (string, error) {
	target, err := os.Readlink(nativePath(name))
	return ToSlash(target), err
}

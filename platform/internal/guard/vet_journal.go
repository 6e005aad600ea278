//go:build linux

package guard

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/realfile"
)

// journal is what a checkout has made and removed, in order. It keeps nothing on the disk.
type journal struct {
	steps  []step
	copied int64 // bytes
}

type step struct {
	path         string
	made, folder bool
	// info is the entry that was removed. For one that was made, it is as git left it.
	info fs.FileInfo
	// A removed file is kept open, or else as text. So is a symlink's target.
	file *os.File
	text string
}

// Small files are copied, since a network disk cannot remove a folder in which one is open.
const (
	smallFile = 64 << 10
	maxCopied = 32 << 20
)

// keep saves an entry that is about to be removed.
func (j *journal) keep(real string) step {
	s := step{path: real}
	if s.info, _ = os.Lstat(real); s.info == nil || s.info.IsDir() {
		return s
	}
	if !s.info.Mode().IsRegular() {
		s.text, _ = os.Readlink(real)
		return s
	}
	var err error
	if s.file, err = realfile.Open(real, unix.O_RDONLY, 0); err != nil {
		return step{path: real}
	}
	if size := s.info.Size(); size <= smallFile && j.copied < maxCopied || isShortOfDescriptors(s.file.Fd()) {
		var text strings.Builder
		if _, err := io.CopyN(&text, s.file, size); err == nil {
			s.file.Close()
			s.file, s.text, j.copied = nil, text.String(), j.copied+size
		}
	}
	return s
}

func isShortOfDescriptors(newest uintptr) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil || uint64(newest) > limit.Cur/2
}

func (j *journal) add(s step, happened bool) {
	if happened && (s.made || s.info != nil) {
		j.steps = append(j.steps, s)
	} else {
		s.file.Close()
	}
}

// seal notes the files as git has left them. The user may save one while a question waits.
func (j *journal) seal() {
	for index, s := range j.steps {
		if s.made {
			j.steps[index].info, _ = os.Lstat(s.path)
		}
	}
}

// undo overwrites nothing, so a step that fails leaves someone's later work in place.
func (j *journal) undo() {
	for _, s := range slices.Backward(j.steps) {
		if s.made {
			s.remove()
		} else {
			_ = realfile.InFolder(s.path, s.restore)
		}
	}
}

func (s step) remove() {
	switch now, err := os.Lstat(s.path); {
	case err != nil:
	case s.folder:
		_ = realfile.Remove(s.path, unix.AT_REMOVEDIR)
	case s.info == nil || os.SameFile(now, s.info) && now.ModTime().Equal(s.info.ModTime()):
		_ = realfile.Remove(s.path, 0)
	}
}

func (s step) restore(dir int, name string) error {
	mode := uint32(s.info.Mode().Perm())
	if s.info.IsDir() {
		return unix.Mkdirat(dir, name, mode)
	} else if !s.info.Mode().IsRegular() {
		return unix.Symlinkat(s.text, dir, name)
	}
	fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, mode)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), s.path)
	defer file.Close()
	var content io.Reader = strings.NewReader(s.text)
	if s.file != nil {
		content = io.NewSectionReader(s.file, 0, s.info.Size())
	}
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	_ = file.Chmod(s.info.Mode()) // whatever the umask
	stamp := unix.NsecToTimespec(s.info.ModTime().UnixNano())
	return unix.UtimesNanoAt(dir, name, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}

func (j *journal) close() {
	for _, s := range j.steps {
		s.file.Close()
	}
	*j = journal{}
}

package glob

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// scratch is the memory for reading a folder.
type scratch struct {
	records      [16 << 10]byte
	names, kinds []byte
	ends         []int // of each name
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// list reads the kernel's records itself, to spare os.ReadDir's allocations. A name
// is valid only until each returns.
func (s *scratch) list(dir string, flags int, each func(name []byte, kind byte)) error {
	const lengthAt, typeAt, nameAt = 16, 18, 19 // in struct linux_dirent64
	fd, err := -1, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(dir, flags|unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	defer unix.Close(fd)
	for {
		size, err := unix.Getdents(fd, s.records[:])
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return &fs.PathError{Op: "readdirent", Path: dir, Err: err}
		case size == 0:
			return nil
		}
		for records := s.records[:size]; len(records) > 0; {
			record := records[:binary.NativeEndian.Uint16(records[lengthAt:])]
			records = records[len(record):]
			name, kind := record[nameAt:nameAt+bytes.IndexByte(record[nameAt:], 0)], record[typeAt]
			if string(name) == "." || string(name) == ".." {
				continue
			}
			if kind == unix.DT_UNKNOWN {
				kind, _ = kindOf(dir + "/" + string(name)) // one that has gone stays unknown
			}
			each(name, kind)
		}
	}
}

// kindOf gives an entry's type as a listing would.
func kindOf(name string) (byte, error) {
	var stat unix.Stat_t
	err := unix.Lstat(name, &stat)
	return byte(stat.Mode >> 12), err
}

// ReadDir is os.ReadDir with a few allocations for a folder, and none for an entry.
// In a large project, listing folders is most of a sandbox's start.
func ReadDir(dir string) ([]fs.DirEntry, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.names, s.ends, s.kinds = s.names[:0], s.ends[:0], s.kinds[:0]
	err := s.list(dir, 0, func(name []byte, kind byte) {
		s.names = append(s.names, name...)
		s.ends, s.kinds = append(s.ends, len(s.names)), append(s.kinds, kind)
	})
	text, entries, start, folder := string(s.names), make([]entry, len(s.ends)), 0, new(dir)
	for index, end := range s.ends {
		entries[index], start = entry{folder, text[start:end], s.kinds[index]}, end
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	listed := make([]fs.DirEntry, len(entries))
	for index := range entries {
		listed[index] = &entries[index]
	}
	return listed, err
}

type entry struct {
	dir  *string
	name string
	kind byte
}

func (e *entry) Name() string               { return e.name }
func (e *entry) IsDir() bool                { return e.kind == unix.DT_DIR }
func (e *entry) Info() (fs.FileInfo, error) { return os.Lstat(*e.dir + "/" + e.name) }

func (e *entry) Type() fs.FileMode {
	switch e.kind {
	case unix.DT_REG:
		return 0
	case unix.DT_DIR:
		return fs.ModeDir
	case unix.DT_LNK:
		return fs.ModeSymlink
	case unix.DT_FIFO:
		return fs.ModeNamedPipe
	case unix.DT_SOCK:
		return fs.ModeSocket
	case unix.DT_CHR:
		return fs.ModeDevice | fs.ModeCharDevice
	case unix.DT_BLK:
		return fs.ModeDevice
	}
	return fs.ModeIrregular
}

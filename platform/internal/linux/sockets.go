//go:build linux

package linux

import (
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
)

// socketFiles are the files of the Unix sockets at which the sandboxes of one loopback listen. The
// host keeps them because only it, as the owner of the network, may ask a socket for its file.
type socketFiles struct {
	mutex sync.Mutex
	files []socketFile // oldest first
}

// socketFile is held open, so that no other file can be given its inode.
type socketFile struct {
	file  *os.File
	info  os.FileInfo
	owner *Sandbox
}

// maxSocketFiles bounds the descriptors that commands can make the host hold.
const maxSocketFiles = 512

func (f *socketFiles) add(socket int, owner *Sandbox) {
	const openFile = unix.SIOCPROTOPRIVATE // SIOCUNIXFILE
	fd, err := unix.IoctlRetInt(socket, openFile)
	if err != nil {
		return // its name is abstract
	}
	file := os.NewFile(uintptr(fd), "socket")
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.drop(func(known socketFile) bool { return os.SameFile(known.info, info) || known.removed() })
	if f.files = append(f.files, socketFile{file, info, owner}); len(f.files) > maxSocketFiles {
		f.files[0].file.Close()
		f.files = f.files[1:]
	}
}

func (s socketFile) removed() bool {
	var stat unix.Stat_t
	return unix.Fstat(int(s.file.Fd()), &stat) != nil || stat.Nlink == 0
}

func (f *socketFiles) drop(unwanted func(socketFile) bool) {
	f.files = slices.DeleteFunc(f.files, func(known socketFile) bool {
		if !unwanted(known) {
			return false
		}
		known.file.Close()
		return true
	})
}

func (f *socketFiles) forget(owner *Sandbox) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.drop(func(known socketFile) bool { return known.owner == owner })
}

func (f *socketFiles) owner(file *os.File, asker *Sandbox) link.Owner {
	info, err := file.Stat()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch index := slices.IndexFunc(f.files, func(known socketFile) bool { return err == nil && os.SameFile(known.info, info) }); {
	case index < 0:
		return link.NotOwned
	case f.files[index].owner == asker:
		return link.OwnedHere
	}
	return link.OwnedNearby
}

// whoListens answers KindListening and KindConnecting.
func (s *Sandbox) whoListens(question link.Message) link.Owner {
	owner := link.NotOwned
	for _, fd := range question.FDs {
		if question.Kind == link.KindListening {
			s.sockets.add(fd, s)
			unix.Close(fd)
			continue
		}
		file := os.NewFile(uintptr(fd), "socket")
		owner = s.sockets.owner(file, s)
		file.Close()
	}
	return owner
}

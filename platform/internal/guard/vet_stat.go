//go:build linux

package guard

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/realfile"
	"sandline/platform/plan"
	"sandline/policy/gitindex"
)

// Git records the size, times and inode of each file that it writes. For a held file those are a
// draft's, and the next step of a rebase would take the real file for an edit of the user's.

// installedFile is a held change that the host has written.
type installedFile struct {
	path  string
	draft fs.FileInfo // what git saw
	real  gitindex.Stat
}

// reserve puts an empty file where git has made a held symlink, since git then looks at it. Git
// knows that a recorded size of 0 proves nothing.
func (co *checkout) reserve(real string) {
	_ = realfile.Outside(func() error {
		var missing []string
		for name := real; !exists(name); name = path.Dir(name) {
			missing = append(missing, name)
		}
		for _, name := range slices.Backward(missing) {
			create := realfile.Mkdir
			if name == real {
				create = makeEmptyFile
			}
			if err := create(name); err != nil {
				return err // git says that it cannot find the symlink
			}
			co.reserved = append(co.reserved, name)
		}
		return nil
	})
}

func makeEmptyFile(name string) error {
	return realfile.InFolder(name, func(dir int, base string) error { return unix.Mknodat(dir, base, unix.S_IFREG|0o444, 0) })
}

func (co *checkout) release() {
	for _, name := range slices.Backward(co.reserved) {
		_ = realfile.Outside(func() error {
			if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
				return realfile.Remove(name, 0)
			}
			return realfile.Remove(name, unix.AT_REMOVEDIR) // which fails if the user has filled it
		})
	}
	co.reserved = nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !os.IsNotExist(err)
}

// noteInstalled comes right after the host has written the held files, so that any later edit still shows.
func (v *Vet) noteInstalled(co *checkout) {
	for name, change := range co.held {
		var stat unix.Stat_t
		if change.mode != 0 && change.mode != plan.Symlink {
			change.seen, _ = change.draft.Stat()
		}
		if change.seen != nil && unix.Lstat(name, &stat) == nil {
			v.installed = append(v.installed, installedFile{name, change.seen, gitindex.Stat{
				Changed: stat.Ctim.Nano(), Modified: stat.Mtim.Nano(), Device: stat.Dev, Inode: stat.Ino, User: stat.Uid, Group: stat.Gid, Size: stat.Size,
			}})
		}
	}
	v.installed = v.installed[max(len(v.installed)-maxHeld, 0):]
}

// correctStats rewrites the entries of a new index that describe a draft.
func (v *Vet) correctStats(lock string) error {
	if len(v.installed) == 0 {
		return nil
	}
	return editIndex(lock, func(index *gitindex.Index) (changed bool) {
		for _, e := range index.Entries {
			for _, file := range v.installed {
				if e.Describes(file.draft.Size(), file.draft.ModTime().UnixNano()) && strings.HasSuffix(file.path, "/"+e.Name) {
					e.SetStat(file.real)
					changed = true
				}
			}
		}
		return changed
	})
}

// editIndex rewrites an index that git has just written. It leaves alone what it cannot read.
func editIndex(lock string, edit func(*gitindex.Index) (changed bool)) error {
	data, err := realfile.Read(lock)
	if err != nil {
		return nil
	}
	index, err := gitindex.Parse(data, func(name string) ([]byte, error) { return realfile.Read(path.Dir(lock) + "/" + name) })
	if err != nil {
		return nil
	}
	if !edit(index) {
		return nil
	}
	file, err := realfile.Open(lock, unix.O_WRONLY|unix.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(index.Bytes())
	return cmp.Or(err, file.Close())
}

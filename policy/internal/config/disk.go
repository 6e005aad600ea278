package config

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"sandline/policy/message"
)

// Disk reads a machine's files by absolute, slash-separated path.
type Disk struct {
	fsys fs.FS
	// links remembers each path's link target, or "" if it is no link. A Disk serves one snapshot.
	links *sync.Map
	// shares, unless nil, are the only Windows shares that may be read.
	shares []string
}

// NewDisk wraps a file system rooted at "/". Symbolic links are seen if it is an fs.ReadLinkFS.
func NewDisk(fsys fs.FS) Disk { return Disk{fsys: fsys, links: new(sync.Map)} }

func fsName(absolute string) string {
	if name := strings.TrimPrefix(absolute, "/"); name != "" {
		return name
	}
	return "."
}

// name is fsName, except that a path on a foreign share gets no valid name.
func (d Disk) name(absolute string) string {
	name := fsName(absolute)
	if d.shares != nil && (name[0] == '\\' || name[0] == '/') &&
		!slices.ContainsFunc(d.shares, func(share string) bool { return strings.EqualFold(share, shareOf(name)) }) {
		return "\x00"
	}
	return name
}

// Stat describes what the path leads to.
func (d Disk) Stat(p string) (fs.FileInfo, error) { return fs.Stat(d.fsys, d.name(p)) }

// ReadDir lists a folder, sorted by name.
func (d Disk) ReadDir(p string) ([]fs.DirEntry, error) { return fs.ReadDir(d.fsys, d.name(p)) }

// Exists reports whether the path leads to anything.
func (d Disk) Exists(p string) bool {
	_, err := d.Stat(p)
	return err == nil
}

// IsDir reports whether the path leads to a folder.
func (d Disk) IsDir(p string) bool {
	info, err := d.Stat(p)
	return err == nil && info.IsDir()
}

const (
	maxFileSize = 8 << 20
	maxLinks    = 40
)

func irregular() error { return message.New("source.irregular").Wrap(fs.ErrInvalid) }

func tooLarge(limit int) error {
	return message.New("source.too-large", message.Number("limit", limit>>20)).Err()
}

// Open opens a regular file of any size.
func (d Disk) Open(p string) (fs.File, error) {
	if info, err := d.Stat(p); err == nil && !info.Mode().IsRegular() {
		return nil, irregular()
	}
	return d.fsys.Open(d.name(p))
}

// ReadFile reads a regular file of at most 8 MiB.
func (d Disk) ReadFile(p string) (string, error) { return d.readUpTo(p, maxFileSize) }

// A textFS holds its files as strings, and so can give one without a copy.
type textFS interface {
	ReadText(name string) (string, error)
}

func (d Disk) readUpTo(p string, limit int) (string, error) {
	info, err := d.Stat(p)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", irregular()
	case info.Size() > int64(limit):
		return "", tooLarge(limit)
	}
	if holder, ok := d.fsys.(textFS); ok {
		return holder.ReadText(d.name(p))
	}
	data, err := fs.ReadFile(d.fsys, d.name(p))
	// The bytes are ours alone, and a copy would double the cost of a large file.
	return unsafe.String(unsafe.SliceData(data), len(data)), err
}

// Resolve follows symbolic links as far as the path exists, and keeps the rest as written.
func (d Disk) Resolve(p string) string {
	resolved, rest := splitRoot(p)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := child(resolved, name)
		target := d.linkTarget(next)
		if target == "" || links == maxLinks {
			resolved = next
			continue
		}
		links++
		if IsAbs(target) {
			resolved, target = splitRoot(target)
		}
		rest = target + "/" + rest
	}
	return resolved
}

// child is path.Join for a clean folder and one name, without its cost in the usual case.
func child(dir, name string) string {
	if name == "" || name == "." || name == ".." || dir == "" || dir[len(dir)-1] == '/' {
		return path.Join(dir, name)
	}
	return dir + "/" + name
}

func (d Disk) linkTarget(p string) string {
	if target, known := d.links.Load(p); known {
		return target.(string)
	}
	target, err := fs.ReadLink(d.fsys, d.name(p))
	if err != nil {
		target = ""
	}
	d.links.Store(p, target)
	return target
}

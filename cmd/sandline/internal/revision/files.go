package revision

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"sandline/policy/message"
)

func diskName(absolute string) string { return cmp.Or(strings.TrimPrefix(absolute, "/"), ".") }

// lstat describes a path that has no link on the way.
func (p *Past) lstat(name string) (fs.FileInfo, error) {
	below, inside := strings.CutPrefix(name+"/", diskName(p.Root)+"/")
	if !inside {
		return fs.Lstat(p.disk, name)
	}
	below = path.Clean(below)
	if e, found := p.entries[below]; found {
		return &file{past: p, name: below, entry: e}, nil
	}
	now, err := fs.Lstat(p.disk, name)
	for dir := below; dir != "."; dir = path.Dir(dir) {
		if p.ignored[dir] {
			return now, err
		}
		if e := p.entries[dir]; e.mode == submoduleMode {
			if inner := p.submodule(dir); inner != nil {
				return inner.lstat(name)
			}
			if err == nil && now.Mode().IsRegular() && e.id != p.pinned[dir] {
				return &file{past: p, name: dir, entry: entry{mode: "100644"}, base: now.Name()}, nil
			}
			return now, err
		}
	}
	// A new folder grants nothing itself, and may hold a file that git ignores.
	if err == nil && now.IsDir() {
		return now, nil
	}
	return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

const maxLinks = 40

// locate follows the links in a path as they were, and the last name's only if asked to.
func (p *Past) locate(name string, followLast bool) (real string, info fs.FileInfo, err error) {
	real, rest := ".", name
	for links := 0; rest != ""; {
		var next string
		next, rest, _ = strings.Cut(rest, "/")
		dir := real
		if real = path.Join(dir, next); real == ".." {
			real = "."
		}
		if info, err = p.lstat(real); err != nil {
			return "", nil, err
		}
		if info.Mode()&fs.ModeSymlink == 0 || rest == "" && !followLast {
			continue
		}
		target, err := p.target(real, info)
		if links++; err != nil || links > maxLinks {
			return "", nil, cmp.Or(err, fs.ErrInvalid)
		}
		if real, rest = dir, strings.TrimSuffix(target+"/"+rest, "/"); path.IsAbs(target) || strings.Index(target, ":/") == 1 {
			real = "."
		}
	}
	return real, info, nil
}

func (p *Past) target(real string, info fs.FileInfo) (string, error) {
	if link, old := info.(*file); old && link.mode == linkMode {
		content, err := link.content()
		return string(content.data), err
	} else if old {
		return "", fs.ErrInvalid
	}
	return fs.ReadLink(p.disk, real)
}

// Stat implements fs.StatFS.
func (p *Past) Stat(name string) (fs.FileInfo, error) {
	_, info, err := p.locate(name, true)
	return info, err
}

// Lstat implements fs.ReadLinkFS.
func (p *Past) Lstat(name string) (fs.FileInfo, error) {
	_, info, err := p.locate(name, false)
	return info, err
}

// ReadLink implements fs.ReadLinkFS.
func (p *Past) ReadLink(name string) (string, error) {
	real, info, err := p.locate(name, false)
	if err != nil {
		return "", err
	}
	return p.target(real, info)
}

// Open implements fs.FS. A folder is listed with ReadDir.
func (p *Past) Open(name string) (fs.File, error) {
	real, info, err := p.locate(name, true)
	old, isOld := info.(*file)
	switch {
	case err != nil:
		return nil, err
	case !isOld:
		return p.disk.Open(real)
	case old.IsDir():
		return openFile{bytes.NewReader(nil), old}, nil
	}
	content, err := old.content()
	if err != nil {
		return nil, err
	}
	return openFile{bytes.NewReader(content.data), old}, nil
}

// ReadDir implements fs.ReadDirFS.
func (p *Past) ReadDir(name string) ([]fs.DirEntry, error) {
	real, info, err := p.locate(name, true)
	if err != nil {
		return nil, err
	}
	var names []string
	now, err := fs.ReadDir(p.disk, real)
	if old, isOld := info.(*file); isOld && old.IsDir() {
		names, err = slices.Clone(old.past.children[old.name]), nil
		if inner := old.past.submodule(old.name); inner != nil {
			names = slices.Clone(inner.children["."])
		}
	}
	for _, e := range now {
		names = append(names, e.Name())
	}
	slices.Sort(names)
	var entries []fs.DirEntry
	for _, child := range slices.Compact(names) {
		if info, err := p.lstat(path.Join(real, child)); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	return entries, err
}

// Tracked is the revision's own tree, for listing: it has no new folder, ignored file or submodule.
func (p *Past) Tracked() fs.FS { return tracked{p} }

type tracked struct{ *Past }

func (t tracked) ReadDir(name string) ([]fs.DirEntry, error) {
	dir := path.Clean(strings.TrimPrefix(name+"/", diskName(t.Root)+"/"))
	var entries []fs.DirEntry
	for _, child := range t.children[dir] {
		child = path.Join(dir, child)
		entries = append(entries, fs.FileInfoToDirEntry(&file{past: t.Past, name: child, entry: t.entries[child]}))
	}
	return entries, nil
}

// A file is an entry of the revision's tree, as an fs.FileInfo.
type file struct {
	past *Past
	name string
	entry
	// base is set for a file of a submodule whose earlier commit is missing. Name is then the submodule.
	base string
}

func (f *file) content() (blob, error) {
	if f.base != "" {
		f.past.fail(message.New("revision.submodule", message.Text("path", f.name)))
		return blob{}, fs.ErrNotExist
	}
	content, err := f.past.store.read(f.id)
	if err != nil {
		f.past.fail(message.New("revision.partial", message.Text("path", f.name), message.Text("revision", f.past.revision)))
	}
	return content, err
}

func (f *file) Name() string       { return cmp.Or(f.base, path.Base(path.Join(f.past.Root, f.name))) }
func (f *file) IsDir() bool        { return f.Mode().IsDir() }
func (f *file) ModTime() time.Time { return time.Time{} }
func (f *file) Sys() any           { return nil }

func (f *file) Size() int64 {
	if f.IsDir() {
		return 0
	}
	content, _ := f.content() // Close reports a failure
	return content.size
}

func (f *file) Mode() fs.FileMode {
	switch f.mode {
	case folderMode, submoduleMode:
		return fs.ModeDir | 0o755
	case linkMode:
		return fs.ModeSymlink | 0o777
	case executableMode:
		return 0o755
	}
	return 0o644
}

type openFile struct {
	*bytes.Reader
	info *file
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openFile) Close() error               { return nil }

package glob

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// Match is a path that a pattern matches.
type Match struct {
	Path  string
	Index int // of the pattern
	// Unlisted marks a folder that could not be read, and so may hold matches.
	Unlisted bool
}

// Walk finds matches, and gives their real paths.
type Walk struct {
	// Root is the position in "/".
	Root Position
	// Workers is how many folders are read at once, at least one.
	Workers int
	// OnFolder, if set, is called before a folder is read.
	OnFolder func(dir string, at Position)
}

type folder struct {
	path string
	at   Position
	link bool // path is a symlink, which may lead to a folder
}

// Below returns the matches under dir, in no particular order.
func (w Walk) Below(dir string, at Position) []Match { return w.run(folder{path: dir, at: at}) }

// Through is Below for a name that may be a symlink to a folder.
func (w Walk) Through(name string, at Position) []Match {
	return w.run(folder{name, at.followed(), true})
}

func (w Walk) run(first folder) []Match {
	if len(first.at) == 0 {
		return nil
	}
	queue := &queue{folders: []folder{first}, linked: map[string]Position{}}
	queue.changed.L = &queue.mutex
	var others sync.WaitGroup
	for range w.Workers - 1 {
		others.Go(func() { w.work(queue) })
	}
	w.work(queue)
	others.Wait()
	return queue.matches
}

func (w Walk) work(queue *queue) {
	var buffer []byte
	for {
		next, ok := queue.take()
		if !ok {
			return
		}
		if next.link {
			queue.finish(w.follow(next, queue), nil)
			continue
		}
		if buffer == nil {
			buffer = make([]byte, 32<<10)
		}
		if w.OnFolder != nil {
			w.OnFolder(next.path, next.at)
		}
		queue.finish(next.scan(buffer))
	}
}

// follow returns the folder that a symlink leads to, unless the walk gets there
// anyway, or has been there through another link.
func (w Walk) follow(link folder, queue *queue) []folder {
	if info, err := os.Stat(link.path); err != nil || !info.IsDir() {
		return nil
	}
	target, err := filepath.EvalSymlinks(link.path)
	if err != nil {
		return nil
	}
	queue.mutex.Lock()
	defer queue.mutex.Unlock()
	if _, isNew := link.at.Beyond(append(w.Root.Descend(target), queue.linked[target]...)); !isNew {
		return nil
	}
	queue.linked[target] = append(queue.linked[target], link.at...)
	return []folder{{path: target, at: link.at}}
}

func (f folder) scan(buffer []byte) (below []folder, matches []Match) {
	if f.path == "/proc" || f.path == "/sys" {
		return nil, nil // endless, and none of the user's files
	}
	err := f.entries(buffer, func(name string, kind byte) {
		for _, index := range f.at.Matches(name) {
			matches = append(matches, Match{Path: path.Join(f.path, name), Index: index})
		}
		var inside Position
		switch kind {
		case unix.DT_DIR:
			inside = f.at.Enter(name)
		case unix.DT_LNK:
			inside = f.at.Enter(name).followed()
		}
		if len(inside) > 0 {
			below = append(below, folder{path.Join(f.path, name), inside, kind == unix.DT_LNK})
		}
	})
	if err != nil && !gone(err) {
		for _, p := range f.at {
			matches = append(matches, Match{Path: f.path, Index: p.index, Unlisted: true})
		}
	}
	return below, matches
}

func gone(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

func (f folder) entries(buffer []byte, each func(name string, kind byte)) error {
	names, only := f.at.literals()
	if !only {
		return f.list(buffer, each)
	}
	for _, name := range names {
		if kind, err := f.kindOf(name); err == nil {
			each(name, kind)
		} else if !gone(err) {
			return err
		}
	}
	return nil
}

// kindOf gives an entry's type as a listing would.
func (f folder) kindOf(name string) (byte, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path.Join(f.path, name), &stat)
	return byte(stat.Mode >> 12), err
}

// list reads the kernel's records itself, to spare os.ReadDir's allocations.
func (f folder) list(buffer []byte, each func(name string, kind byte)) error {
	const lengthAt, typeAt, nameAt = 16, 18, 19 // in struct linux_dirent64
	fd, err := unix.Open(f.path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for {
		size, err := unix.Getdents(fd, buffer)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || size == 0 {
			return err
		}
		for records := buffer[:size]; len(records) > 0; {
			record := records[:binary.NativeEndian.Uint16(records[lengthAt:])]
			records = records[len(record):]
			name := string(record[nameAt : nameAt+bytes.IndexByte(record[nameAt:], 0)])
			kind := record[typeAt]
			if kind == unix.DT_UNKNOWN {
				kind, _ = f.kindOf(name) // one that has gone stays unknown
			}
			if name != "." && name != ".." {
				each(name, kind)
			}
		}
	}
}

// queue hands folders to workers until none is left and none is being read.
type queue struct {
	mutex   sync.Mutex
	changed sync.Cond
	folders []folder
	reading int
	linked  map[string]Position // the folders entered through a symlink
	matches []Match
}

func (q *queue) take() (folder, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for len(q.folders) == 0 {
		if q.reading == 0 {
			return folder{}, false
		}
		q.changed.Wait()
	}
	next := q.folders[0] // the shallowest first, since a watcher may have to stop short
	q.folders = q.folders[1:]
	q.reading++
	return next, true
}

func (q *queue) finish(below []folder, matches []Match) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.folders = append(q.folders, below...)
	q.matches = append(q.matches, matches...)
	q.reading--
	q.changed.Broadcast()
}

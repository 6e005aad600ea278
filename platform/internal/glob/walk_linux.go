package glob

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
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
	for {
		next, ok := queue.take()
		if !ok {
			return
		}
		if next.link {
			queue.finish(w.follow(next, queue), nil)
			continue
		}
		if w.OnFolder != nil {
			w.OnFolder(next.path, next.at)
		}
		queue.finish(w.scan(next))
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
	if _, isNew := link.at.Beyond(slices.Concat(w.Root.Descend(target), queue.linked[target])); !isNew {
		return nil
	}
	queue.linked[target] = append(queue.linked[target], link.at...)
	return []folder{{path: target, at: link.at}}
}

func (w Walk) scan(f folder) (below []folder, matches []Match) {
	if f.path == "/proc" || f.path == "/sys" {
		return nil, nil // endless, and none of the user's files
	}
	err := w.entries(f, func(name string, kind byte) {
		if f.at.mayEnd(name) {
			for _, index := range f.at.Matches(name) {
				matches = append(matches, Match{Path: path.Join(f.path, name), Index: index})
			}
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

func (w Walk) entries(f folder, each func(name string, kind byte)) error {
	names, only := f.at.literals()
	if !only {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		return s.list(f.path, unix.O_NOFOLLOW, func(name []byte, kind byte) { each(string(name), kind) })
	}
	for _, name := range names {
		if kind, err := kindOf(path.Join(f.path, name)); err == nil {
			each(name, kind)
		} else if !gone(err) {
			return err
		}
	}
	return nil
}

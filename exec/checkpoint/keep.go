package checkpoint

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"sync"
)

// keepFiles copies the files that a walk found new or changed into the store.
func (w *walk) keepFiles(files []found) {
	// Neighbours mostly share a folder, which is then opened once for a batch.
	batches := make(chan []found)
	var copiers sync.WaitGroup
	for range min(cap(w.helpers), len(files)) {
		copiers.Go(func() {
			c := copier{walk: w}
			defer c.leave()
			for batch := range batches {
				for _, f := range batch {
					if w.ctx.Err() == nil {
						c.keep(f)
					}
				}
			}
		})
	}
	for batch := range slices.Chunk(files, min(32, len(files)/cap(w.helpers)+1)) {
		batches <- batch
	}
	close(batches)
	copiers.Wait()
}

// withinLimits leaves out the largest files until the rest fit the limit and the disk.
func (w *walk) withinLimits(files []found) []found {
	if len(files) == 0 {
		return nil
	}
	var size, copies int64
	toCopy := func(f found) int64 {
		if f.old.isKept(regular) && f.old.stamp == f.stamp {
			return 0
		}
		return onDisk(f.size)
	}
	for _, f := range files {
		size, copies = size+f.size, copies+toCopy(f)
	}
	free, total := diskSpace(w.dir)
	allowed, room := w.Limits.Project-w.keptSize, max(0, free-w.claimed-min(w.Limits.Free, total/20))
	defer func() { w.claimed += copies }()
	if size <= allowed && copies <= room {
		return files
	}
	slices.SortFunc(files, func(a, b found) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.path, b.path)) })
	return slices.DeleteFunc(files, func(f found) bool {
		switch {
		case size > allowed:
			w.omit(f, OverLimit)
		case copies > room && toCopy(f) > 0:
			w.omit(f, NoRoom)
		default:
			return false
		}
		size, copies = size-f.size, copies-toCopy(f)
		return true
	})
}

// A copier holds the folder of the last file open.
type copier struct {
	*walk
	dir    string
	handle folderHandle
	buffer bytes.Buffer
}

func (c *copier) leave() {
	if c.dir != "" {
		c.handle.close()
		c.dir = ""
	}
}

func (c *copier) keep(f found) {
	switch err := c.copy(f); {
	case err == nil:
	case isDiskFull(err):
		c.omit(f, NoRoom)
	case errors.Is(err, fs.ErrNotExist):
		*f.entry = entry{name: f.name}
	default:
		c.omit(f, Unreadable)
	}
}

func (c *copier) copy(f found) (err error) {
	if dir := path.Dir(f.path); dir != c.dir {
		c.leave()
		if c.handle, err = c.openFolder(dir); err != nil {
			return err
		}
		c.dir = dir
	}
	file, st, err := c.handle.open(f.name)
	if err != nil {
		return err
	}
	defer file.Close()
	if st != f.stamp { // it changed after the walk saw it, and is read again by the next scan
		f.stamp, f.recent = st, true
		if st.size > c.Limits.Project {
			return fs.ErrInvalid
		}
	}
	if f.old.isKept(regular) && f.old.stamp == st {
		if f.sum, _, err = digestOf(io.NewSectionReader(file, 0, st.size)); err != nil || f.sum == f.old.sum {
			return err
		}
	}
	f.sum, f.size, err = c.putFile(file, st.size, &c.buffer)
	if err != nil {
		f.size = st.size
		if !isDiskFull(err) {
			err = fs.ErrInvalid // whatever is missing, it is not the project's file
		}
	}
	return err
}

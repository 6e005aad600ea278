package checkpoint

import (
	"crypto/rand"
	"errors"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"sandline/platform/filelock"
)

// pruneEvery is the number of checkpoints after which the store is pruned, whatever its size.
const pruneEvery = 100

func (s *Store) pruneIfDue() error {
	if s.head.Size <= s.Limits.Store && time.Since(s.head.Pruned) < 24*time.Hour && s.head.LastID < s.head.PrunedID+pruneEvery {
		return nil
	}
	return errors.Join(s.prune(), s.pruneOtherProjects())
}

// usage holds, for each object, the rank of the newest checkpoint that uses it.
type usage struct {
	*Store
	rank   map[digest]int
	walked map[digest]bool // a file can have the same content as a folder's entries
	size   int64
}

func (u *usage) add(sum digest, size int64, rank int) {
	if _, used := u.rank[sum]; !used {
		u.rank[sum], u.size = rank, u.size+onDisk(size)
	}
}

func (u *usage) addTree(sum digest, rank int) {
	if u.walked[sum] {
		return
	}
	u.walked[sum] = true
	stored, _ := u.read(sum) // nothing below a damaged folder can be reached
	u.add(sum, int64(len(stored)), rank)
	entries, _ := decodeEntries(stored)
	for i := range entries {
		if e := &entries[i]; e.isKept(directory) {
			u.addTree(e.sum, rank)
		} else if e.isKept(regular) {
			u.add(e.sum, e.size, rank)
		}
	}
}

// prune drops the oldest checkpoints until the store is well within its limits, and then every
// object that nothing uses. The last checkpoint stays whatever its size.
func (s *Store) prune() error {
	u := &usage{Store: s, rank: map[digest]int{}, walked: map[digest]bool{}}
	u.addTree(s.head.Tree, -1)
	for _, r := range s.running() {
		u.addTree(r.Before, -1)
	}
	ids, kept, size := s.ids(), 0, u.size
	for ; kept < min(len(ids), s.Limits.Checkpoints); kept++ {
		r, err := readRecord(s.recordPath(ids[kept]))
		if err != nil {
			continue
		}
		u.addTree(r.Before, kept)
		u.addTree(r.After, kept)
		if time.Since(r.End) > s.Limits.Age || kept > 0 && u.size > s.Limits.Store/4*3 {
			break
		}
		size = u.size
	}
	for _, id := range ids[kept:] {
		if err := os.Remove(s.recordPath(id)); err != nil {
			return err
		}
	}
	s.sweep(func(sum digest) bool {
		rank, used := u.rank[sum]
		return used && rank < kept
	})
	s.added.Store(0)
	s.head.Size, s.head.Pruned, s.head.PrunedID = size, time.Now().UTC(), s.head.LastID
	return s.saveHead()
}

// sweep removes unused objects, and the drafts of processes that died. What it cannot remove waits for the next.
func (s *Store) sweep(isUsed func(digest) bool) {
	for _, name := range namesIn(s.in("drafts")) {
		os.Remove(s.in("drafts", name))
	}
	for _, group := range namesIn(s.in("objects")) {
		for _, name := range namesIn(s.in("objects", group)) {
			var sum digest
			if sum.UnmarshalText([]byte(group+name)) == nil && !isUsed(sum) {
				os.Remove(s.objectPath(sum))
			}
		}
	}
}

func namesIn(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(math.MaxInt)
	return names
}

// pruneOtherProjects removes the stores that have not been used within the age limit, and more,
// from the one used longest ago, until all together fit.
func (s *Store) pruneOtherProjects() (err error) {
	type store struct {
		dir  string
		used time.Time
		size int64
	}
	var others []store
	all, total := path.Dir(s.dir), s.head.Size
	for _, name := range namesIn(all) {
		dir := path.Join(all, name)
		h, headErr := readHead(dir)
		info, statErr := os.Stat(dir)
		if strings.HasPrefix(name, removedPrefix) {
			err = errors.Join(err, os.RemoveAll(dir))
		} else if dir != s.dir && headErr == nil && statErr == nil {
			others, total = append(others, store{dir, info.ModTime(), h.Size}), total+h.Size
		}
	}
	slices.SortFunc(others, func(a, b store) int { return a.used.Compare(b.used) })
	for _, other := range others {
		if (total > s.Limits.Total || time.Since(other.used) > s.Limits.Age) && removeIfIdle(other.dir) {
			total -= other.size
		}
	}
	return err
}

// removedPrefix starts the name of a store that is being removed. No half-removed store is ever opened.
const removedPrefix = "removed-"

func removeIfIdle(dir string) bool {
	lock, _ := tryLock(dir+"/lock", os.O_CREATE)
	if lock == nil {
		return false
	}
	defer filelock.Release(lock)
	for _, name := range namesIn(dir + "/running") {
		abandoned, _ := tryLock(dir+"/running/"+name, 0)
		if abandoned == nil {
			return false
		}
		filelock.Release(abandoned)
	}
	removed := path.Join(path.Dir(dir), removedPrefix+rand.Text())
	return os.Rename(dir, removed) == nil && os.RemoveAll(removed) == nil
}

package glob

import "sync"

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

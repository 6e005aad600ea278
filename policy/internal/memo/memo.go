// Package memo remembers what pure functions of texts gave. A keystroke changes one file, and
// the work on all the others need not be done again.
package memo

import (
	"strings"
	"sync"
)

const (
	maxEntries = 8192
	maxLength  = 512
)

// Of wraps compute, whose results are then shared and must not be changed. The wrapper is safe for
// concurrent use. When it is full it forgets everything.
func Of[V any](compute func(text string) V) func(text string) V {
	var mutex sync.Mutex
	known := map[string]V{}
	return func(text string) V {
		if len(text) > maxLength {
			return compute(text)
		}
		mutex.Lock()
		value, found := known[text]
		mutex.Unlock()
		if found {
			return value
		}
		text = strings.Clone(text) // a slice of a file would keep each version of that file alive
		value = compute(text)
		mutex.Lock()
		defer mutex.Unlock()
		if len(known) >= maxEntries {
			clear(known)
		}
		known[text] = value
		return value
	}
}

const maxFileBytes = 32 << 20

// Files is like Of, for the whole text of files. The zero Files is ready to use.
type Files[V any] struct {
	mutex sync.Mutex
	known map[string]V
	bytes int
}

// Get gives what compute gave for the text before, or calls it.
func (m *Files[V]) Get(text string, compute func(text string) V) V {
	m.mutex.Lock()
	value, found := m.known[text]
	m.mutex.Unlock()
	if found {
		return value
	}
	value = compute(text)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.bytes += len(text); m.known == nil || m.bytes > maxFileBytes || len(m.known) >= maxEntries {
		m.known, m.bytes = map[string]V{}, len(text)
	}
	m.known[text] = value
	return value
}

package event

import (
	"sync"
	"time"
)

// A Stream hands events to its listeners, one at a time and in order. The zero Stream has none.
type Stream struct {
	mu        sync.Mutex
	listeners []func(Event)
}

// Listen adds a listener. It must not call Emit, and it delays the session for as long as it runs.
func (s *Stream) Listen(listener func(Event)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, listener)
}

// Emit gives the event its time, and returns once every listener has had it.
func (s *Stream) Emit(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e.Time = time.Now().UTC().Truncate(time.Millisecond)
	for _, listener := range s.listeners {
		listener(e)
	}
}

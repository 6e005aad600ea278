package proxy

import (
	"container/list"
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	acceptRetryDelay = 50 * time.Millisecond
	// maxConnections bounds the host's descriptors and memory that one listener
	// can take. Further clients wait their turn.
	maxConnections = 4096
)

// slots limits how many clients are served at once.
type slots struct {
	taken chan struct{}
	// grace is how long a client that has hung up is sure to keep its slot.
	grace time.Duration

	mu      sync.Mutex
	holders list.List // of holder, the oldest first
}

type holder struct {
	client *stream
	since  time.Time
	evict  context.CancelFunc
}

func newSlots(count int, grace time.Duration) *slots {
	return &slots{taken: make(chan struct{}, count), grace: grace}
}

func accept(ctx context.Context, listener net.Listener, handle func(context.Context, *stream)) {
	newSlots(maxConnections, lingerTime).serve(ctx, listener, handle)
}

func (s *slots) serve(ctx context.Context, listener net.Listener, handle func(context.Context, *stream)) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, most likely
			s.evictAbandoned()
			time.Sleep(acceptRetryDelay)
			continue
		}
		ctx, evict := context.WithCancel(ctx)
		client := newStream(ctx, conn)
		release := s.take(holder{client, time.Now(), evict})
		handlers.Go(func() {
			defer release()
			defer evict()
			defer client.Close()
			handle(ctx, client)
		})
	}
}

// take waits for a slot. When the listener's context ends, every handler gives one back.
func (s *slots) take(h holder) (release func()) {
	for taken := false; !taken; {
		if len(s.taken) == cap(s.taken) {
			s.evictAbandoned()
		}
		select {
		case s.taken <- struct{}{}:
			taken = true
		case <-time.After(acceptRetryDelay):
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	entry := s.holders.PushBack(h)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.holders.Remove(entry)
		<-s.taken
	}
}

// evictAbandoned ends the oldest connection whose client has hung up. That is done only
// for want of room, since a client that has only finished sending looks the same.
func (s *slots) evictAbandoned() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for entry := s.holders.Front(); entry != nil; entry = entry.Next() {
		if h := entry.Value.(holder); time.Since(h.since) >= s.grace && h.client.hasHungUp() {
			h.client.dropOnClose() // so that it cannot take half an answer for a whole one
			h.evict()
			return
		}
	}
}

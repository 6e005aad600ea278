// Package flow carries a command's input and output over a message stream
// without letting either pile up.
package flow

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

// Input is a bounded queue between the client and a command's standard input.
type Input struct {
	limit    int
	patience time.Duration

	mu       sync.Mutex
	queue    [][]byte
	received int64 // bytes ever queued
	taken    int64 // bytes ever read
	eof      bool
	closed   bool
	progress progress
}

// NewInput returns a queue that is full at limit bytes. Add gives up on a full
// queue once nothing has been read from it for the length of patience.
func NewInput(limit int, patience time.Duration) *Input {
	return &Input{limit: limit, patience: patience}
}

// Add queues data, which it keeps, and returns a mark for Await.
func (in *Input) Add(data []byte, eof bool) (mark int64, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(data) > 0 && in.received-in.taken >= int64(in.limit) && !in.closed {
		ctx, cancel := context.WithTimeout(context.Background(), in.patience)
		err := in.progress.await(ctx, &in.mu)
		cancel()
		if err != nil {
			return 0, fmt.Errorf("the command does not read its input and %d bytes are waiting; send sandline/input as a request to go at its pace", in.received-in.taken)
		}
	}
	if len(data) > 0 && !in.eof && !in.closed {
		in.queue = append(in.queue, data)
		in.received += int64(len(data))
	}
	in.eof = in.eof || eof
	in.progress.announce()
	return in.received, nil
}

// Await waits until everything up to mark has been read, or never will be.
func (in *Input) Await(ctx context.Context, mark int64) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.taken < mark && !in.closed {
		if err := in.progress.await(ctx, &in.mu); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.queue) == 0 {
		if in.eof || in.closed {
			return 0, io.EOF
		}
		_ = in.progress.await(context.Background(), &in.mu) // This context never ends.
	}
	n := copy(p, in.queue[0])
	if in.queue[0] = in.queue[0][n:]; len(in.queue[0]) == 0 {
		in.queue[0], in.queue = nil, in.queue[1:]
	}
	in.taken += int64(n)
	in.progress.announce()
	return n, nil
}

// Close drops what is queued and releases everyone who waits.
func (in *Input) Close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.queue, in.closed = nil, true
	in.progress.announce()
}

// progress is a condition variable whose wait can be cancelled. Its owner's
// mutex must be held for both methods.
type progress struct{ made chan struct{} }

func (p *progress) announce() {
	if p.made != nil {
		close(p.made)
		p.made = nil
	}
}

func (p *progress) await(ctx context.Context, held *sync.Mutex) error {
	if p.made == nil {
		p.made = make(chan struct{})
	}
	made := p.made
	held.Unlock()
	defer held.Lock()
	select {
	case <-made:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const drainPollTime = 10 * time.Millisecond

// stream is a connection with the bytes already read from it. It is closed
// when its context ends, which is what stops every blocked read and write.
type stream struct {
	conn   net.Conn
	reader *bufio.Reader
	stop   func() bool
	// wasReset remembers a reset that a write met: the kernel reports it once,
	// and reads then see what looks like a clean end.
	wasReset atomic.Bool
}

func newStream(ctx context.Context, conn net.Conn) *stream {
	return &stream{conn: conn, reader: bufio.NewReader(conn), stop: context.AfterFunc(ctx, func() { conn.Close() })}
}

func (s *stream) Read(data []byte) (int, error) {
	n, err := s.reader.Read(data)
	if err == io.EOF && s.wasReset.Load() {
		err = syscall.ECONNRESET
	}
	return n, err
}

func (s *stream) Write(data []byte) (int, error) {
	n, err := s.conn.Write(data)
	if errors.Is(err, syscall.ECONNRESET) {
		s.wasReset.Store(true)
	}
	return n, err
}

func (s *stream) Close() error {
	s.stop()
	return s.conn.Close()
}

// limitWait makes reads fail after limit; 0 lifts the limit.
func (s *stream) limitWait(limit time.Duration) {
	var deadline time.Time
	if limit > 0 {
		deadline = time.Now().Add(limit)
	}
	_ = s.conn.SetReadDeadline(deadline) // fails only once closed, as reads then do
}

// closeWrite tells the peer that no more will come, and leaves reading open.
func (s *stream) closeWrite() {
	if half, ok := s.conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // the peer may be gone already
	}
}

// abort tells the peer that the connection broke. A reset discards what the peer
// has not received yet, so abort waits for as long as the peer keeps reading.
func (s *stream) abort() {
	for left, moved := s.unsent(), time.Now(); left > 0 && time.Since(moved) < lingerTime; {
		time.Sleep(drainPollTime)
		if now := s.unsent(); now != left {
			left, moved = now, time.Now()
		}
	}
	s.dropOnClose()
	s.Close()
}

// dropOnClose makes closing send a reset in place of a clean end.
func (s *stream) dropOnClose() {
	if tcp, ok := s.conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // fails only once closed
	}
}

func (s *stream) unsent() (count int) {
	if raw := s.socket(); raw != nil {
		_ = raw.Control(func(fd uintptr) { count = unsentBytes(fd) })
	}
	return count
}

// hasHungUp tells whether the peer has stopped sending, even behind unread bytes.
func (s *stream) hasHungUp() (gone bool) {
	if raw := s.socket(); raw != nil {
		_ = raw.Control(func(fd uintptr) { gone = peerHungUp(fd) })
	}
	return gone
}

// whileWaiting gives a context that ends when the peer hangs up. Nothing may
// read until stop has returned.
func (s *stream) whileWaiting(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	var watching sync.WaitGroup
	if raw := s.socket(); raw != nil {
		watching.Go(func() {
			_ = raw.Read(peerHungUp) // asks again after each event on the socket
			cancel()
		})
	}
	return ctx, func() {
		_ = s.conn.SetReadDeadline(time.Unix(1, 0))
		watching.Wait()
		s.limitWait(0)
		cancel()
	}
}

func (s *stream) socket() syscall.RawConn {
	if conn, ok := s.conn.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			return raw
		}
	}
	return nil
}

package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	drainPollTime  = 10 * time.Millisecond
	hangUpPollTime = 100 * time.Millisecond
	finishTime     = time.Second
)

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

// finishing keeps the stream open for a last exchange if its context ends meanwhile, so that what a
// client sent just before it exited is still read. That takes no time once the client has gone.
func (s *stream) finishing(ctx context.Context, exchange func() error) error {
	if s.stop() {
		cutOff := context.AfterFunc(ctx, func() { _ = s.conn.SetDeadline(time.Now().Add(finishTime)) })
		defer func() {
			cutOff()
			s.stop = context.AfterFunc(ctx, func() { s.conn.Close() })
		}()
	}
	return exchange()
}

// unread puts bytes back in front of what is yet to be read.
func (s *stream) unread(data []byte) {
	if len(data) > 0 {
		s.reader = bufio.NewReader(io.MultiReader(bytes.NewReader(data), s.reader))
	}
}

// streamConn is a stream for the libraries that need a [net.Conn].
type streamConn struct {
	net.Conn
	stream *stream
}

func (s *stream) asConn() net.Conn { return streamConn{s.conn, s} }

func (c streamConn) Read(data []byte) (int, error)  { return c.stream.Read(data) }
func (c streamConn) Write(data []byte) (int, error) { return c.stream.Write(data) }
func (c streamConn) Close() error                   { return c.stream.Close() }

func (c streamConn) CloseWrite() error {
	c.stream.closeWrite()
	return nil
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
func (s *stream) closeWrite() { closeWrite(s.conn) }

func closeWrite(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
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

// whileWaiting gives a context that ends when the peer hangs up. It polls, since net/http may be
// reading the connection.
func (s *stream) whileWaiting(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	var poll func()
	poll = func() {
		if s.hasHungUp() {
			cancel()
		} else if ctx.Err() == nil {
			time.AfterFunc(hangUpPollTime, poll)
		}
	}
	time.AfterFunc(hangUpPollTime, poll)
	return ctx, cancel
}

func (s *stream) socket() syscall.RawConn {
	if conn, ok := s.conn.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			return raw
		}
	}
	return nil
}

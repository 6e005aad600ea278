// Package wire frames JSON-RPC messages for LSP. Unlike the library's stream it
// limits their size, answers bad ones, and lets a blocked writer give up.
package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
)

// flushTime is how long Close lets a slow peer take over the last message.
const flushTime = time.Second

// A Stream is a jsonrpc2.Stream. It queues nothing: writers take turns, and each
// waits until the message before its own has been written.
type Stream struct {
	conn    io.ReadWriteCloser
	in      *bufio.Reader
	out     chan []byte
	flushed chan struct{}
	ended   context.Context
	end     context.CancelCauseFunc
	close   func() error

	mu       sync.Mutex
	sent     int64
	requests []openRequest
}

// NewStream takes over conn. The caller must call Close.
func NewStream(conn io.ReadWriteCloser) *Stream {
	s := &Stream{conn: conn, in: bufio.NewReader(conn), out: make(chan []byte), flushed: make(chan struct{})}
	s.ended, s.end = context.WithCancelCause(context.Background())
	s.close = sync.OnceValue(s.flushAndClose)
	go s.writeFrames()
	return s
}

// Ended is closed once either direction has failed or the input has ended.
func (s *Stream) Ended() <-chan struct{} { return s.ended.Done() }

// Err says why the stream ended. It is io.EOF if the peer closed it cleanly.
func (s *Stream) Err() error { return context.Cause(s.ended) }

// Read returns the next valid message, having answered any others with an error.
func (s *Stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, size, err := s.readMessage(ctx)
		if err != nil {
			if _, bad := errors.AsType[headerError](err); bad {
				s.refuse(ctx, jsonrpc2.ParseError, err.Error())
			}
			s.end(err)
		}
		if message != nil || err != nil {
			return message, size, err
		}
	}
}

// readMessage returns neither a message nor an error for one that it refused or delivered.
func (s *Stream) readMessage(ctx context.Context) (jsonrpc2.Message, int64, error) {
	length, err := readHeader(s.in)
	if err != nil {
		return nil, 0, err
	}
	if length > maxMessage {
		s.refuse(ctx, jsonrpc2.InvalidRequest, tooLong(length))
		_, err := s.in.Discard(int(length))
		return nil, 0, cutShort(err)
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, 0, cutShort(err)
	}
	message, err := jsonrpc2.DecodeMessage(body)
	switch {
	case errors.Is(err, jsonrpc2.ErrInvalidRequest):
		s.refuse(ctx, jsonrpc2.InvalidRequest, "the message is not a single JSON-RPC 2.0 request, notification or response")
	case err != nil:
		s.refuse(ctx, jsonrpc2.ParseError, "the message is not a JSON object")
	case !s.deliver(message):
		return message, int64(length), nil
	}
	return nil, 0, nil
}

func (s *Stream) refuse(ctx context.Context, code jsonrpc2.Code, reason string) {
	// A failed write ends the stream, which is how it gets reported.
	_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, jsonrpc2.NewError(code, reason)))
}

// Write returns once message is the next to go out.
func (s *Stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	framed := frame(jsonrpc2.AppendMessage(nil, message))
	select {
	case s.out <- framed:
		return int64(len(framed)), nil
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-s.Ended():
		return 0, s.Err()
	}
}

func (s *Stream) writeFrames() {
	defer close(s.flushed)
	for {
		select {
		case framed := <-s.out:
			if _, err := s.conn.Write(framed); err != nil {
				s.end(err)
				return
			}
		case <-s.Ended():
			return
		}
	}
}

// Close closes the connection. It may be called more than once.
func (s *Stream) Close() error { return s.close() }

func (s *Stream) flushAndClose() error {
	s.end(io.ErrClosedPipe)
	select {
	case <-s.flushed:
	case <-time.After(flushTime):
	}
	return s.conn.Close()
}

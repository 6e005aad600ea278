package flow

import (
	"context"
	"io"
	"strings"
	"sync"
)

// maxPiece bounds how long another message can wait behind output.
const maxPiece = 32 << 10

// A Window limits the output that the client has not acknowledged yet.
type Window struct {
	size int

	mu       sync.Mutex
	unacked  int
	progress progress
}

// NewWindow returns a Window of size bytes. Size 0 means no limit.
func NewWindow(size int) *Window { return &Window{size: size} }

// Acknowledge makes room for n more bytes.
func (w *Window) Acknowledge(n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unacked -= min(max(n, 0), w.unacked)
	w.progress.announce()
}

// reserve waits for room and takes up to want bytes of it.
func (w *Window) reserve(ctx context.Context, want int) (int, error) {
	if w.size == 0 {
		return want, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.unacked == w.size {
		if err := w.progress.await(ctx, &w.mu); err != nil {
			return 0, err
		}
	}
	granted := min(want, w.size-w.unacked)
	w.unacked += granted
	return granted, nil
}

// Writer returns a writer that passes small pieces to send as the window allows.
func (w *Window) Writer(ctx context.Context, send func(piece []byte) error) io.Writer {
	return writerFunc(func(p []byte) (written int, err error) {
		for written < len(p) {
			n, err := w.reserve(ctx, min(len(p)-written, maxPiece))
			if err == nil {
				err = send(p[written : written+n])
			}
			if err != nil {
				return written, err
			}
			written += n
		}
		return written, nil
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// A Tail keeps the last Limit bytes written to it.
type Tail struct {
	Limit int
	data  []byte
	total int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	t.total += int64(len(p))
	if len(t.data) > 2*t.Limit {
		t.data = t.data[:copy(t.data, t.kept())]
	}
	return len(p), nil
}

func (t *Tail) kept() []byte { return t.data[max(len(t.data)-t.Limit, 0):] }

// Truncated reports whether anything was dropped.
func (t *Tail) Truncated() bool { return t.total > int64(t.Limit) }

// String returns what was kept, as valid UTF-8.
func (t *Tail) String() string { return strings.ToValidUTF8(string(t.kept()), "\uFFFD") }

package proxy

import (
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	copyBufferSize = 32 << 10
	// maxSplices keeps a crowd of connections from using up the user's
	// descriptors and pipe memory: each splice holds a pipe of 1 MiB.
	maxSplices = 16
	// lingerTime is how long a client may keep sending after its last answer.
	lingerTime = 5 * time.Second
)

var activeSplices atomic.Int32

// tunnel copies both ways until both sides have finished.
func tunnel(a, b *stream) {
	var other sync.WaitGroup
	other.Go(func() { pump(a, b) })
	pump(b, a)
	other.Wait()
}

// pump copies all of from and passes its end on. A failure needs no more than
// that: the side that failed also ends the copy in the other direction.
func pump(to, from *stream) {
	defer to.closeWrite()
	buffer := make([]byte, copyBufferSize)
	for {
		n, readErr := from.Read(buffer)
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
		// A full buffer marks a bulk transfer, and means that from.reader is empty.
		if n == len(buffer) && splice(to, from) {
			return
		}
	}
}

// splice lets the kernel copy the rest, and reports whether it did.
func splice(to, from *stream) bool {
	defer activeSplices.Add(-1)
	if activeSplices.Add(1) > maxSplices {
		return false
	}
	_, _ = io.Copy(to.conn, from.conn)
	return true
}

// sendLast writes a final answer. Closing with input unread would reset the
// connection and could lose the answer, so it reads that input first.
func sendLast(client *stream, answer []byte) {
	_, _ = client.Write(answer)
	client.closeWrite()
	client.limitWait(lingerTime)
	_, _ = io.Copy(io.Discard, client)
}

package proxy

import (
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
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

// pump copies all of from, and passes on how it ended: a client that takes a
// reset for a clean end keeps half a download.
func pump(to, from *stream) {
	buffer := make([]byte, copyBufferSize)
	for {
		n, readErr := from.Read(buffer)
		if n > 0 {
			if _, err := to.Write(buffer[:n]); err != nil {
				return // the side that failed also ends the copy in the other direction
			}
		}
		switch {
		case errors.Is(readErr, io.EOF):
			to.closeWrite()
			return
		case readErr != nil:
			to.abort()
			return
		case n == len(buffer): // a bulk transfer, and from.reader is empty
			splice(to, from)
		}
	}
}

// splice lets the kernel copy the rest if it may. The next read or write shows how that ended.
func splice(to, from *stream) {
	defer activeSplices.Add(-1)
	if activeSplices.Add(1) > maxSplices {
		return
	}
	if _, err := io.Copy(to.conn, from.conn); err != nil {
		// The error does not say which side failed, and bytes may be lost between them.
		from.wasReset.Store(true)
		to.wasReset.Store(!errors.Is(err, syscall.EPIPE))
	}
}

// sendLast writes a final answer. Closing with input unread would reset the
// connection and could lose the answer, so it reads that input first.
func sendLast(client net.Conn, answer []byte) {
	_, _ = client.Write(answer)
	closeWrite(client)
	_ = client.SetReadDeadline(time.Now().Add(lingerTime))
	_, _ = io.Copy(io.Discard, client)
}

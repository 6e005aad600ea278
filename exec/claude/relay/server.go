package relay

import (
	"context"
	"crypto/subtle"
	"io"
	"net"
	"slices"
	"sync"
	"syscall"
)

// A Start is a request as the host sees it.
type Start struct {
	Request
	Streams
}

// Serve answers each caller that knows the key, until ctx ends and every handler has returned. A
// handler's context also ends when its caller dies.
func Serve(ctx context.Context, listener net.Listener, key string, handle func(context.Context, Start) Answer) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var handlers sync.WaitGroup
	defer handlers.Wait()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		handlers.Go(func() { serve(ctx, conn, key, handle) })
	}
}

func serve(ctx context.Context, conn net.Conn, key string, handle func(context.Context, Start) Answer) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	w := newWire(conn)
	if k, given, err := w.receive(len(key)); err != nil || k != kindKey || subtle.ConstantTimeCompare(given, []byte(key)) != 1 {
		return
	}
	k, data, err := w.receive(maxFrame)
	if err != nil || k != kindRequest {
		return
	}
	request, err := decodeRequest(data)
	if err != nil {
		return
	}
	in, signals := &input{wire: w, chunks: make(chan []byte, 1), ended: ctx.Done()}, make(chan syscall.Signal, 8)
	start := Start{request, Streams{in, output{w, kindStdout}, output{w, kindStderr}, signals}}
	if request.Merged {
		start.Stderr = start.Stdout
	}
	listened := make(chan struct{})
	go func() {
		defer close(listened)
		defer cancel()
		listen(w, in.chunks, signals)
	}()
	// A failed send means that the caller has died, and needs no answer.
	if answer := handle(ctx, start); answer.RunHere {
		_ = w.send(kindRunHere, joinFields(answer.Env))
	} else {
		_ = w.send(kindExit, []byte{byte(answer.Code), byte(answer.Signal)})
	}
	<-listened // closing first could reset the connection, and lose the last output
}

// listen never waits for the handler, so that it sees at once when the caller dies.
func listen(w *wire, chunks chan<- []byte, signals chan<- syscall.Signal) {
	for {
		k, data, err := w.receive(chunkSize)
		switch {
		case err != nil:
			return
		case k == kindInput:
			offer(chunks, data)
		case k == kindSignal && len(data) == 1:
			offer(signals, syscall.Signal(data[0]))
		}
	}
}

func offer[T any](to chan<- T, item T) {
	select {
	case to <- item:
	default:
	}
}

type input struct {
	wire   *wire
	chunks chan []byte
	ended  <-chan struct{}
	unread []byte
}

func (in *input) Read(into []byte) (int, error) {
	if len(in.unread) == 0 && in.wire.send(kindWantInput, nil) == nil {
		select {
		case in.unread = <-in.chunks:
		case <-in.ended:
		}
	}
	if len(in.unread) == 0 {
		return 0, io.EOF
	}
	size := copy(into, in.unread)
	in.unread = in.unread[size:]
	return size, nil
}

type output struct {
	wire *wire
	kind kind
}

func (o output) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, maxFrame) {
		if err := o.wire.send(o.kind, chunk); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

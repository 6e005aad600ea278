// Package hostcall lets a program in a sandbox ask sandline for a job that is done outside, as if
// it ran a command: with arguments, three streams and an exit status.
//
// The caller sends its arguments, and then its input. The answer is a series of frames. Any program
// in the sandbox can call, so a handler must trust nothing that it is sent.
package hostcall

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"strings"
	"sync"

	"sandline/exec/internal/proxy"
)

// A frame is one of these bytes, a length, and that many bytes.
const (
	stdoutFrame = 1
	stderrFrame = 2
	exitFrame   = 3 // its length is the status, and no bytes follow
)

const maxArguments = 1 << 20

// Streams are a job's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// A Handler does a job, which the first argument names, and gives its exit status.
type Handler func(ctx context.Context, args []string, streams Streams) int

// Serve answers one call.
func (h Handler) Serve(ctx context.Context, in io.Reader, out io.Writer) {
	var args []string
	decoder := json.NewDecoder(io.LimitReader(in, maxArguments))
	if decoder.Decode(&args) != nil || len(args) == 0 {
		return
	}
	var mu sync.Mutex
	status := h(ctx, args, Streams{io.MultiReader(decoder.Buffered(), in), framer{&mu, out, stdoutFrame}, framer{&mu, out, stderrFrame}})
	_ = framer{&mu, out, exitFrame}.send(status, nil) // the caller may have gone
}

type framer struct {
	mu   *sync.Mutex
	to   io.Writer
	kind byte
}

func (f framer) Write(data []byte) (int, error) { return len(data), f.send(len(data), data) }

func (f framer) send(length int, data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, err := f.to.Write(append(binary.BigEndian.AppendUint32([]byte{f.kind}, uint32(length)), data...))
	return err
}

// Call runs inside a sandbox, whose proxy is at address.
func Call(ctx context.Context, address *url.URL, args []string, streams Streams) (status int, err error) {
	request, err := json.Marshal(args)
	if err != nil {
		return 0, err
	}
	answer, answering := io.Pipe()
	defer answer.Close()
	go func() {
		answering.CloseWithError(proxy.Call(ctx, address, io.MultiReader(strings.NewReader(string(request)), streams.In), answering))
	}()
	for frames := bufio.NewReader(answer); err == nil; {
		var header [5]byte
		if _, err = io.ReadFull(frames, header[:]); err != nil {
			break
		}
		switch length := int64(binary.BigEndian.Uint32(header[1:])); header[0] {
		case stdoutFrame:
			_, err = io.CopyN(streams.Out, frames, length)
		case stderrFrame:
			_, err = io.CopyN(streams.Err, frames, length)
		default:
			return int(length), nil
		}
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return 0, err
}

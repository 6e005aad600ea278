// Package relay carries one start of a program out of a sandbox: its arguments, streams and
// signals one way, its output and exit status the other.
//
// Both ends exchange frames over one connection. Input is sent only when the host asks for it, so
// a program that never reads cannot hold up a signal.
package relay

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Request is a program that was to be started inside the sandbox.
type Request struct {
	Program, Parent, Dir string
	Argv, Env            []string
	// Terminal is set if the program's input is a terminal, and Merged if its two outputs are one.
	Terminal, Merged bool
}

type kind byte

// From the sandbox.
const (
	kindKey kind = iota + 1
	kindRequest
	kindInput // empty at the end of the input
	kindSignal
)

// From the host.
const (
	kindRunHere kind = iota + 16 // the environment
	kindWantInput
	kindStdout
	kindStderr
	kindExit // the code, and the signal or 0
)

const (
	// maxFrame is above the kernel's own limit on arguments and environment.
	maxFrame  = 8 << 20
	chunkSize = 32 << 10
)

var errMalformed = errors.New("the relay's message is malformed")

// wire is either end of the connection. Any goroutine may send, and one may receive.
type wire struct {
	conn    net.Conn
	reader  *bufio.Reader
	sending sync.Mutex
}

func newWire(conn net.Conn) *wire { return &wire{conn: conn, reader: bufio.NewReader(conn)} }

func (w *wire) send(k kind, data []byte) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	frame := net.Buffers{binary.BigEndian.AppendUint32([]byte{byte(k)}, uint32(len(data))), data}
	_, err := frame.WriteTo(w.conn)
	return err
}

func (w *wire) receive(limit int) (kind, []byte, error) {
	var head [5]byte
	if _, err := io.ReadFull(w.reader, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > uint32(limit) {
		return 0, nil, errMalformed
	}
	data := make([]byte, size)
	_, err := io.ReadFull(w.reader, data)
	return kind(head[0]), data, err
}

// Arguments and variables may hold any byte but zero, which therefore separates them.
func joinFields(fields []string) []byte { return []byte(strings.Join(fields, "\x00")) }

func splitFields(data []byte) []string {
	if len(data) == 0 {
		return nil
	}
	return strings.Split(string(data), "\x00")
}

func (r Request) encode() []byte {
	head := []string{r.Program, r.Parent, r.Dir, strconv.FormatBool(r.Terminal), strconv.FormatBool(r.Merged), strconv.Itoa(len(r.Argv))}
	return joinFields(slices.Concat(head, r.Argv, r.Env))
}

func decodeRequest(data []byte) (Request, error) {
	const fixed = 6
	fields := splitFields(data)
	if len(fields) < fixed {
		return Request{}, errMalformed
	}
	count, err := strconv.Atoi(fields[5])
	rest := fields[fixed:]
	if err != nil || count < 1 || count > len(rest) {
		return Request{}, errMalformed
	}
	return Request{fields[0], fields[1], fields[2], slices.Clip(rest[:count]), rest[count:], fields[3] == "true", fields[4] == "true"}, nil
}

package relay

import (
	"io"
	"net"
	"syscall"
)

// Streams are those of the process that stands in for the program.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Signals        <-chan syscall.Signal
}

// Answer is what became of a request.
type Answer struct {
	// RunHere means that the caller is to execute the program itself, with this environment.
	RunHere bool
	Env     []string

	Code   int
	Signal syscall.Signal
}

// Call hands a request to the host, and stands in for the program until it has ended.
func Call(conn net.Conn, key string, request Request, streams Streams) (Answer, error) {
	w := newWire(conn)
	if err := w.send(kindKey, []byte(key)); err != nil {
		return Answer{}, err
	}
	if err := w.send(kindRequest, request.encode()); err != nil {
		return Answer{}, err
	}
	// A send fails only once the host has gone, which the loop below finds out.
	go func() {
		for signal := range streams.Signals {
			_ = w.send(kindSignal, []byte{byte(signal)})
		}
	}()
	input := make([]byte, chunkSize)
	for {
		k, data, err := w.receive(maxFrame)
		switch {
		case err != nil:
			return Answer{}, err
		case k == kindRunHere:
			return Answer{RunHere: true, Env: splitFields(data)}, nil
		case k == kindExit && len(data) == 2:
			return Answer{Code: int(data[0]), Signal: syscall.Signal(data[1])}, nil
		case k == kindWantInput:
			go func() {
				size, _ := io.ReadAtLeast(streams.Stdin, input, 1)
				_ = w.send(kindInput, input[:size])
			}()
		case k == kindStdout:
			_, err = streams.Stdout.Write(data)
		case k == kindStderr:
			_, err = streams.Stderr.Write(data)
		}
		if err != nil {
			return Answer{}, err
		}
	}
}

package relay

import (
	"bytes"
	"context"
	"io"
	"net"
	"reflect"
	"strings"
	"syscall"
	"testing"
)

func connect(t *testing.T, handle func(context.Context, Start) Answer) net.Conn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan struct{})
	go func() { Serve(t.Context(), listener, "key", handle); close(served) }()
	t.Cleanup(func() { <-served })
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestStreamsSignalsAndStatusPassWhole(t *testing.T) {
	request := Request{Program: "/bin/a", Dir: "/", Argv: []string{"a", "", "\xff\n"}, Env: []string{"A=1"}}
	conn := connect(t, func(_ context.Context, s Start) Answer {
		signal := <-s.Signals // it must arrive although no input has been read
		_, _ = io.Copy(s.Stdout, s.Stdin)
		if !reflect.DeepEqual(s.Request, request) {
			t.Errorf("%+v", s.Request)
		}
		return Answer{Code: 143, Signal: signal}
	})
	input, signals := strings.Repeat("0123456789", 100_000), make(chan syscall.Signal, 1)
	signals <- syscall.SIGTERM
	close(signals)
	var output bytes.Buffer
	answer, err := Call(conn, "key", request, Streams{strings.NewReader(input), &output, io.Discard, signals})
	if err != nil || answer.Code != 143 || answer.Signal != syscall.SIGTERM || output.String() != input {
		t.Errorf("%+v, %v, %d bytes", answer, err, output.Len())
	}
}

func TestAWrongKeyStartsNothing(t *testing.T) {
	conn := connect(t, func(context.Context, Start) Answer { t.Error("it was served"); return Answer{} })
	if _, err := Call(conn, "kez", Request{Argv: []string{"a"}}, Streams{}); err == nil {
		t.Error("no error")
	}
}

func TestTheProgramEndsWithItsCaller(t *testing.T) {
	started, ended := make(chan struct{}), make(chan struct{})
	conn := connect(t, func(ctx context.Context, _ Start) Answer { close(started); <-ctx.Done(); close(ended); return Answer{} })
	go func() { <-started; conn.Close() }()
	_, _ = Call(conn, "key", Request{Argv: []string{"a"}}, Streams{})
	<-ended
}

func FuzzDecodeRequest(f *testing.F) {
	f.Add(Request{Program: "a", Argv: []string{"a"}, Env: []string{"B=1"}}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if request, err := decodeRequest(data); err == nil {
			if again, err := decodeRequest(request.encode()); err != nil || !reflect.DeepEqual(again, request) {
				t.Errorf("%+v became %+v, %v", request, again, err)
			}
		}
	})
}

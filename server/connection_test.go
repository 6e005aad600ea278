package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
)

// patience is only ever used up by a failing test.
const patience = 60 * time.Second

type object = map[string]any

// A connection is the client's end of the wire. It uses the library's framing
// and encoding/json, so it shares no code with the server.
type connection struct {
	t      testing.TB
	pipe   net.Conn
	stream jsonrpc2.Stream
	// handle runs under mu. The function it may return works out the reply to a request.
	handle func(method string, params []byte) (reply func() any)
	// reading is held by a test to play a client that has stopped reading.
	reading sync.Mutex

	mu      sync.Mutex
	changed *sync.Cond
	lastID  int64
	pending []unanswered
	answers map[int64]*jsonrpc2.Response
}

func connect(t testing.TB, pipe net.Conn, handle func(string, []byte) func() any) *connection {
	c := &connection{t: t, pipe: pipe, stream: jsonrpc2.NewHeaderStream(pipe), handle: handle, answers: map[int64]*jsonrpc2.Response{}}
	c.changed = sync.NewCond(&c.mu)
	return c
}

func (c *connection) read() {
	for {
		message, _, err := c.stream.Read(context.Background())
		if err != nil {
			return
		}
		c.reading.Lock()
		c.receive(message)
		c.reading.Unlock()
	}
}

// receive clones the method, which borrows the read buffer.
func (c *connection) receive(message jsonrpc2.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.changed.Broadcast()
	switch message := message.(type) {
	case *jsonrpc2.Response:
		id, _ := message.ID().Number()
		c.answers[id] = message
	case *jsonrpc2.Notification:
		c.handle(strings.Clone(message.Method()), message.Params())
	case *jsonrpc2.Call:
		if id, reply := message.ID(), c.handle(strings.Clone(message.Method()), message.Params()); reply != nil {
			go func() { c.write(jsonrpc2.NewResponse(id, encode(reply()), nil)) }()
		} else {
			c.pending = append(c.pending, unanswered{id: id, method: strings.Clone(message.Method()), params: string(message.Params())})
		}
	}
}

// write drops its error: a test notices when the answer does not come.
func (c *connection) write(message jsonrpc2.Message) {
	_, _ = c.stream.Write(context.Background(), message)
}

func (c *connection) notify(method string, params any) {
	c.write(jsonrpc2.NewNotification(method, encode(params)))
}

// send sends a request without waiting for its answer.
func (c *connection) send(method string, params any) (id int64) {
	c.mu.Lock()
	c.lastID++
	id = c.lastID
	c.mu.Unlock()
	c.write(jsonrpc2.NewCall(jsonrpc2.NewNumberID(id), method, encode(params)))
	return id
}

func (c *connection) answer(id int64, result any) error {
	c.t.Helper()
	var response *jsonrpc2.Response
	c.await("an answer", func() bool { response = c.answers[id]; return response != nil })
	if response.Err() != nil || result == nil {
		return response.Err()
	}
	return json.Unmarshal(response.Result(), result)
}

func (c *connection) call(method string, params, result any) {
	c.t.Helper()
	if err := c.answer(c.send(method, params), result); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

// fails awaits an error with the given code and returns its message.
func (c *connection) fails(id int64, code jsonrpc2.Code) string {
	c.t.Helper()
	err := c.answer(id, nil)
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); !ok || coded.Code != code {
		c.t.Fatalf("got %#v, want an error with code %d", err, code)
	}
	return err.Error()
}

// await waits until met, which runs under mu, is true.
func (c *connection) await(what any, met func() bool) {
	c.t.Helper()
	late := false
	defer time.AfterFunc(patience, func() { c.update(func() { late = true }) }).Stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	for !met() {
		if late {
			if describe, ok := what.(func() string); ok {
				what = describe()
			}
			c.t.Fatalf("gave up waiting for %v", what)
		}
		c.changed.Wait()
	}
}

func (c *connection) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.changed.Broadcast()
}

func encode(value any) []byte {
	if value == nil {
		return nil
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

func decode[T any](data []byte) (value T) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(err)
	}
	return value
}

// eventually is for conditions outside the protocol, which announce nothing.
func eventually(t testing.TB, met func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for tick := time.Tick(5 * time.Millisecond); ; <-tick {
		err := met()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

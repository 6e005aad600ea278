// Package dispatch routes LSP messages to handlers. It keeps them in order,
// enforces the lifecycle, and keeps one handler's failure from ending the
// connection. The library's own server does none of the three.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// RequestFailed is LSP's code for a valid request that could not be carried out.
const RequestFailed jsonrpc2.Code = -32803

type phase int

const (
	starting phase = iota
	serving
	stopping
	exited
)

// A Mux is a table of handlers. Every handler runs on the connection's reader,
// so it sees all earlier messages applied and must not wait for the client. One
// that has to wait returns a Later.
type Mux struct {
	routes map[string]route
	log    func(error)
	phase  phase
	exited chan struct{}
	abrupt bool // set before exited is closed

	mu      sync.Mutex
	pending map[jsonrpc2.ID]context.CancelFunc
}

type route struct {
	handle func(params []byte) (any, error)
	call   bool // may be sent as a request
	notify bool // may be sent as a notification
}

// Later is a result that is worked out while further messages are handled. Its
// context ends when the client cancels the request.
type Later func(context.Context) (any, error)

// NewMux returns a Mux that passes to log the failures it cannot send as replies.
func NewMux(log func(error)) *Mux {
	m := &Mux{routes: map[string]route{}, log: log, exited: make(chan struct{}), pending: map[jsonrpc2.ID]context.CancelFunc{}}
	Notification(m, protocol.MethodCancelRequest, m.cancel)
	return m
}

// Request registers the handler of a request.
func Request[P any](m *Mux, method string, handle func(*P) (any, error)) {
	m.routes[method] = route{handle: decoding(handle), call: true}
}

// Notification registers the handler of a notification.
func Notification[P any](m *Mux, method string, handle func(*P) error) {
	m.routes[method] = route{handle: decoding(func(params *P) (any, error) { return nil, handle(params) }), notify: true}
}

// Either registers a handler for both forms. A notification's result is dropped.
func Either[P any](m *Mux, method string, handle func(*P) (any, error)) {
	m.routes[method] = route{handle: decoding(handle), call: true, notify: true}
}

func decoding[P any](handle func(*P) (any, error)) func([]byte) (any, error) {
	return func(raw []byte) (any, error) {
		var params P
		if _, takesNone := any(params).(struct{}); len(raw) > 0 && !takesNone {
			if err := protocol.Unmarshal(raw, &params); err != nil {
				return nil, Invalid("%v", err)
			}
		}
		return handle(&params)
	}
}

// Invalid returns the error for parameters that make no sense.
func Invalid(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, format, args...)
}

// Exited is closed by the exit notification.
func (m *Mux) Exited() <-chan struct{} { return m.exited }

// ExitedAbruptly reports whether exit has come without a shutdown request.
func (m *Mux) ExitedAbruptly() bool {
	select {
	case <-m.exited:
		return m.abrupt
	default:
		return false
	}
}

// Handle is a jsonrpc2.Handler.
func (m *Mux) Handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	if !request.IsCall() {
		if err := m.notify(request.Method(), request.Params()); err != nil {
			m.log(fmt.Errorf("%s: %w", request.Method(), err))
		}
		return nil, nil
	}
	result, err := m.call(request.Method(), request.Params())
	if later, ok := result.(Later); ok && err == nil {
		result, err = m.await(ctx, request.ID(), later)
	}
	return result, withCode(err)
}

func (m *Mux) notify(method string, params []byte) error {
	if method == protocol.MethodExit && m.phase != exited {
		m.abrupt, m.phase = m.phase != stopping, exited
		close(m.exited)
	}
	route := m.routes[method]
	if m.phase != serving || !route.notify {
		return nil
	}
	return m.Contain(func() error {
		_, err := route.handle(params)
		return err
	})
}

func (m *Mux) call(method string, params []byte) (result any, err error) {
	route := m.routes[method]
	switch initialize := method == protocol.MethodInitialize; {
	case m.phase == starting && !initialize:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case m.phase >= stopping:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down; only exit may follow")
	case m.phase == serving && initialize:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize was sent twice")
	case !route.call:
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "no request is named %q", method)
	}
	err = m.Contain(func() (err error) {
		result, err = route.handle(params)
		return err
	})
	switch {
	case method == protocol.MethodInitialize && err == nil:
		m.phase = serving
	case method == protocol.MethodShutdown:
		m.phase = stopping
	}
	return result, err
}

func (m *Mux) await(ctx context.Context, id jsonrpc2.ID, later Later) (result any, err error) {
	// The library recycles ctx with the request, and work may hold on to its own.
	work, cancel := context.WithCancel(jsonrpc2.DetachContext(ctx))
	m.mu.Lock()
	m.pending[id] = cancel
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		delete(m.pending, id)
		m.mu.Unlock()
		cancel()
	}()

	jsonrpc2.Async(ctx)
	err = m.Contain(func() (err error) {
		result, err = later(work)
		return err
	})
	return result, err
}

func (m *Mux) cancel(params *protocol.CancelParams) error {
	var id jsonrpc2.ID
	switch value := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(value))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(value))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if cancel := m.pending[id]; cancel != nil {
		cancel()
	}
	return nil
}

// Contain runs work, and turns a panic into an error after logging its stack.
func (m *Mux) Contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			m.log(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error in sandline: %v", cause)
		}
	}()
	return work()
}

func withCode(err error) error {
	if _, coded := errors.AsType[*jsonrpc2.Error](err); coded || err == nil {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return protocol.ErrRequestCancelled
	}
	return jsonrpc2.NewError(RequestFailed, err.Error())
}

package platform

import (
	"context"
	"net"

	"sandline/platform/plan"
)

// Loopback is a private network that several sandboxes share, so that one command can reach a
// server that another has started: by its port, or under the guard by its Unix socket. Each sandbox
// still has a proxy that no other can use. Its methods are safe for concurrent use.
type Loopback struct{ shared sharedNetwork }

type sharedNetwork interface {
	open(context.Context, plan.Plan) (backend, error)
	listen(port int) (net.Listener, error)
	dial(ctx context.Context, port int) (net.Conn, error)
	ports() []int
	close() error
}

// NewLoopback makes a loopback for sandboxes like the plan's, and tries one on it. If it fails,
// [Open] can still give each sandbox its own. The error is [errors.ErrUnsupported] where sandboxes
// use the host's loopback anyway. The caller must Close the result.
func NewLoopback(ctx context.Context, p plan.Plan) (*Loopback, error) {
	shared, err := newLoopback(ctx, p)
	if err != nil {
		return nil, worded(err)
	}
	return &Loopback{shared}, nil
}

// Open is like the function [Open], for a sandbox on this loopback. With a nil Loopback it is the same.
func (l *Loopback) Open(ctx context.Context, p plan.Plan) (*Sandbox, error) {
	if l == nil {
		return Open(ctx, p)
	}
	opened, err := l.shared.open(ctx, p)
	if err != nil {
		return nil, worded(err)
	}
	return &Sandbox{opened}, nil
}

// Listen accepts the connections that any of the sandboxes makes to a port.
func (l *Loopback) Listen(port int) (net.Listener, error) { return l.shared.listen(port) }

// Dial connects to a port, in whichever sandbox it is served.
func (l *Loopback) Dial(ctx context.Context, port int) (net.Conn, error) {
	return l.shared.dial(ctx, port)
}

// Ports is like [Sandbox.Ports]. The sandboxes' proxies are among them.
func (l *Loopback) Ports() []int { return l.shared.ports() }

// Close lets no further sandbox open. Those that are open keep the loopback.
func (l *Loopback) Close() error { return l.shared.close() }

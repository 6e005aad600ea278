package exec

import (
	"context"
	"net"
	"sync"

	"sandline/exec/internal/proxy"
	"sandline/policy/message"
)

// ports tracks which ports of one sandbox lead in or out.
type ports struct {
	mu sync.Mutex
	// outward are our own listeners inside, and inward the host's address for each published port.
	outward map[int]bool
	inward  map[int]string
	offer   *portOffer
}

func newPorts() *ports { return &ports{outward: map[int]bool{}, inward: map[int]string{}} }

// publish serves a port of the sandbox on the host's loopback, at hostPort or,
// if that is 0, at any. It returns the address there.
func (l *launch) publish(ctx context.Context, port, hostPort int) (address string, err error) {
	if _, err := proxy.NewTarget("127.0.0.1", port); err != nil {
		return "", err
	}
	l.ports.mu.Lock()
	defer l.ports.mu.Unlock()
	if l.ports.outward[port] { // publishing it would make a loop
		return "", message.New("publish.leads-out").Err()
	}
	if l.ports.inward[port] == "" {
		listener, err := net.Listen("tcp", proxy.Target{Host: "127.0.0.1", Port: hostPort}.String())
		if err != nil {
			return "", err
		}
		l.ports.inward[port] = listener.Addr().String()
		l.tasks.Go(func() {
			proxy.Forward(ctx, listener, func(ctx context.Context) (net.Conn, error) { return l.box.Dial(ctx, port) })
		})
	}
	return l.ports.inward[port], nil
}

// publishNow takes another port of the host if the same one is in use, and says which.
func (l *launch) publishNow(ctx context.Context, port int) {
	address, err := l.publish(ctx, port, port)
	if err != nil {
		address, err = l.publish(ctx, port, 0)
	}
	if err != nil {
		l.note(cannotPublish(port, err))
		return
	}
	l.note(message.New("publish.done", message.Number("port", port), message.Text("address", address)))
}

func cannotPublish(port int, err error) message.Message {
	return message.New("run.cannot-publish", message.Number("port", port), message.Part("cause", message.Of(err)))
}

func (p *ports) state(port int) (published, ours bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.inward[port] != "", p.outward[port]
}

// claimOutward is false for a port that leads out already, or in: both would make a loop.
func (p *ports) claimOutward(port int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.outward[port] || p.inward[port] != "" {
		return false
	}
	p.outward[port] = true
	return true
}

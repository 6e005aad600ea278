package exec

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"

	"sandline/exec/internal/proxy"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// network is a private loopback, as the host reaches it.
type network interface {
	Listen(port int) (net.Listener, error)
	Dial(ctx context.Context, port int) (net.Conn, error)
}

// ports leads ports into and out of one loopback, until its context ends.
type ports struct {
	ctx     context.Context
	network network
	// server takes the connections that lead out, for owner.
	owner  *running
	server *proxy.Server
	tasks  *sync.WaitGroup

	mu sync.Mutex
	// outward are our own listeners inside, and inward the host's address for each published port.
	outward map[int]bool
	inward  map[int]string
	offer   *portOffer
}

func newPorts(ctx context.Context, network network, owner *running, server *proxy.Server, tasks *sync.WaitGroup) *ports {
	return &ports{ctx: ctx, network: network, owner: owner, server: server, tasks: tasks, outward: map[int]bool{}, inward: map[int]string{}}
}

// publish serves a port of the loopback on the host's, at hostPort or, if that is 0, at any. It
// returns the address there.
func (p *ports) publish(port, hostPort int) (address string, err error) {
	if _, err := proxy.NewTarget("127.0.0.1", port); err != nil {
		return "", err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.outward[port] { // publishing it would make a loop
		return "", message.New("publish.leads-out").Err()
	}
	if p.inward[port] == "" {
		listener, err := net.Listen("tcp", proxy.Target{Host: "127.0.0.1", Port: hostPort}.String())
		if err != nil {
			return "", err
		}
		p.inward[port] = listener.Addr().String()
		p.tasks.Go(func() {
			proxy.Forward(p.ctx, listener, func(ctx context.Context) (net.Conn, error) { return p.network.Dial(ctx, port) })
		})
	}
	return p.inward[port], nil
}

func (p *ports) publishAll(wanted []int) error {
	for _, port := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		if _, err := p.publish(port, port); err != nil {
			return cannotPublish(port, err).Wrap(err)
		}
	}
	return nil
}

// publishAnywhere takes another port of the host if the same one is in use, and says which.
func (p *ports) publishAnywhere(port int) (outcome message.Message) {
	address, err := p.publish(port, port)
	if err != nil {
		address, err = p.publish(port, 0)
	}
	if err != nil {
		return cannotPublish(port, err)
	}
	return message.New("publish.done", message.Number("port", port), message.Text("address", address))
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

// forward makes the host's allowed loopback ports appear inside, for the many
// clients that never send localhost to a proxy.
func (p *ports) forward(b *boundary.Sandbox) {
	for _, port := range b.LoopbackPorts {
		if !p.claimOutward(port) {
			continue
		}
		listener, err := p.network.Listen(port)
		if err != nil {
			if !errors.Is(err, errors.ErrUnsupported) && p.ctx.Err() == nil {
				p.owner.note(message.New("run.port-by-proxy", message.Number("port", port), message.Part("cause", message.Of(err))))
			}
			continue
		}
		p.tasks.Go(func() {
			p.server.ServeLoopback(p.ctx, listener, func() proxy.Target { return loopbackTarget(p.owner.gate.settled(), port) })
		})
	}
}

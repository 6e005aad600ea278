package exec

import (
	"context"
	"errors"
	"net"
	"slices"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/hostcall"
	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// serveNetwork opens the ways into and out of the sandbox, until ctx ends.
func (l *launch) serveNetwork(ctx context.Context) error {
	way := l.box.Proxy()
	server := &proxy.Server{
		Permit: l.gate.permit, PermitLocal: l.gate.permitLocal, Failed: l.gate.explainFailure, Password: way.Password,
		Publish: l.requestPublish, Call: hostcall.Handler(l.answerCall).Serve,
		Upstream: proxy.UpstreamFrom(environ.List(l.options.Settings.Env).Get),
		HTTPPort: l.boundary.HTTPProxyPort, SOCKSPort: l.boundary.SOCKSProxyPort,
	}
	if l.ownLoopback() {
		server.DialInside = l.box.Dial
		l.ports.outward[way.Listener.Addr().(*net.TCPAddr).Port] = true
		for _, port := range l.portsToPublish() {
			if _, err := l.publish(ctx, port, port); err != nil {
				return cannotPublish(port, err).Wrap(err)
			}
		}
		for _, port := range l.publishedLater {
			l.publishNow(ctx, port)
		}
	}
	l.forwardLoopback(ctx, l.boundary)
	l.tasks.Go(func() { server.Serve(ctx, way.Listener) })
	return nil
}

func (l *launch) portsToPublish() []int {
	if l.program.Role != nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(l.options.Publish)))
}

// ownLoopback tells whether localhost inside is the sandbox's, not the host's.
func (l *launch) ownLoopback() bool { return l.box.Mode() != platform.ModeSeatbelt }

// proxyBypass is the value of NO_PROXY. Loopback usually bypasses the proxy, to
// reach servers inside; not so where the proxy is the only way to allowed ports.
func (l *launch) proxyBypass() string {
	direct := !allowsAllOfLoopback(l.boundary)
	if !l.ownLoopback() {
		mac := l.boundary.Plan().MacOS
		direct = mac.LocalBinding || len(mac.LocalPorts)+len(l.options.Publish) > 0
	}
	if direct {
		return "localhost,127.0.0.1,::1"
	}
	return ""
}

// forwardLoopback makes the host's allowed loopback ports appear inside, for the
// many clients that never send localhost to a proxy.
func (l *launch) forwardLoopback(ctx context.Context, b *boundary.Sandbox) {
	for _, port := range b.LoopbackPorts {
		if !l.ports.claimOutward(port) {
			continue
		}
		listener, err := l.box.Listen(port)
		if err != nil {
			if !errors.Is(err, errors.ErrUnsupported) && ctx.Err() == nil {
				l.note(message.New("run.port-by-proxy", message.Number("port", port), message.Part("cause", message.Of(err))))
			}
			continue
		}
		l.tasks.Go(func() {
			proxy.Forward(ctx, listener, func(ctx context.Context) (net.Conn, error) {
				target := loopbackTarget(l.gate.settled(), port)
				if err := l.gate.permit(ctx, target); err != nil {
					return nil, err
				}
				return proxy.DialLoopback(ctx, target)
			})
		})
	}
}

func loopbackNames() []string { return []string{"localhost", "127.0.0.1", "::1"} }

// loopbackTarget spells a port of the host's loopback the way the settings do.
func loopbackTarget(b *boundary.Sandbox, port int) proxy.Target {
	for _, host := range loopbackNames() {
		if b.Host(host, port).Named {
			return proxy.Target{Host: host, Port: port}
		}
	}
	return proxy.Target{Host: "localhost", Port: port}
}

// allowsAllOfLoopback asks about port 0, which only an entry without a port matches.
func allowsAllOfLoopback(b *boundary.Sandbox) bool {
	return slices.ContainsFunc(loopbackNames(), func(host string) bool { return b.Host(host, 0).Named })
}

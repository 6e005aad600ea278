package exec

import (
	"context"
	"net"
	"slices"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/hostcall"
	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy/boundary"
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
	if err := l.secrets.serve(server); err != nil {
		return err
	}
	l.server = server
	if l.ownLoopback() {
		server.DialInside = l.box.Dial
	}
	if err := l.openPorts(ctx, way.Listener.Addr().(*net.TCPAddr).Port); err != nil {
		return err
	}
	l.tasks.Go(func() { server.Serve(ctx, way.Listener) })
	return nil
}

func (l *launch) openPorts(ctx context.Context, proxyPort int) error {
	if l.joined != nil && l.joined.Loopback != nil {
		l.ports = l.joined.ports
		l.forwardLoopback(l.boundary)
		return nil
	}
	l.ports = newPorts(ctx, l.box, l.running, l.server, &l.tasks)
	l.ports.claimOutward(proxyPort)
	if l.joined != nil {
		l.joined.apart.Store(l, true)
		context.AfterFunc(ctx, func() { l.joined.apart.Delete(l) })
	}
	if l.ownLoopback() && l.program.Role == nil {
		if err := l.ports.publishAll(l.options.Publish); err != nil {
			return err
		}
		for _, port := range l.publishedLater {
			l.note(l.ports.publishAnywhere(port))
		}
	}
	l.forwardLoopback(l.boundary)
	return nil
}

// forwardLoopback is for mounts alone. The guard has no need of it: see reachHostPort.
func (l *launch) forwardLoopback(b *boundary.Sandbox) {
	if l.box.Mode() != platform.ModeGuard {
		l.ports.forward(b)
	}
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

package exec

import (
	"context"
	"net"
	"slices"

	"sandline/exec/event"
	"sandline/exec/internal/proxy"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// optionalSockets are those that libraries try unasked, and do well without: for names of users and
// hosts, for logs, and for the desktop.
var optionalSockets = [...]string{
	"/run/nscd", "/var/run/nscd", "/run/systemd", "/run/dbus", "/run/avahi-daemon", "/run/samba", "/var/lib/sss", "/run/cups",
	"/run/user/*/bus", "/run/user/*/at-spi", "/run/user/*/pulse", "/run/user/*/pipewire-*", "/run/user/*/speech-dispatcher",
}

func (l *launch) explainSocket(socket string) {
	access := l.boundary.ClosedSocket(socket)
	optional := slices.ContainsFunc(optionalSockets[:], func(pattern string) bool { return covers(pattern, socket) })
	e, why := l.withRemedy(event.Event{Kind: event.Network, Path: socket, Harmless: optional}, access, l.describe(access.Source))
	l.block(e, message.New("run.blocked-connection", message.Text("target", "unix:"+socket), message.Part("why", why)))
}

// reachHostPort decides on a connection to a service of this machine, made without the proxy. It
// explains a refusal, since the service would otherwise just look down.
func (l *launch) reachHostPort(port int) (serve func(net.Listener)) {
	if published, _ := l.ports.state(port); published || slices.Contains(l.options.Publish, port) {
		return nil // the listener on this machine is ours, and leads back in
	}
	settled := l.gate.settled()
	target := loopbackTarget(settled, port)
	switch access := settled.Host(target.Host, port); {
	case access.Named:
		return func(listener net.Listener) { l.forward(context.Background(), listener, port) } // closed with the sandbox
	case access.Decision == boundary.Deny && access.Grant == "":
		_ = l.gate.refuse(target, access, l.describe(access.Source)) // the program gets the loopback's own error
	default:
		_ = l.gate.refuse(target, boundary.Access{Decision: boundary.Deny, Grant: target.String(), For: access.For}, message.New("socket.own-loopback"))
	}
	return nil
}

// forward takes each connection on listener to a port of the host, until either ends.
func (l *launch) forward(ctx context.Context, listener net.Listener, port int) {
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

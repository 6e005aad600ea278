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
	optional := slices.ContainsFunc(optionalSockets[:], func(pattern string) bool { return Covers(pattern, socket) })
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
		return func(listener net.Listener) { l.relay(listener, port) }
	case access.Decision == boundary.Deny && access.Grant == "":
		_ = l.gate.refuse(target, access, l.describe(access.Source)) // the program gets the loopback's own error
	default:
		_ = l.gate.refuse(target, boundary.Access{Decision: boundary.Deny, Grant: target.String(), For: access.For}, message.New("socket.own-loopback"))
	}
	return nil
}

// relay takes each connection on listener to a port of the host. The listener closes with the sandbox.
func (l *launch) relay(listener net.Listener, port int) {
	target := func() proxy.Target { return loopbackTarget(l.gate.settled(), port) }
	l.tasks.Go(func() { l.server.ServeLoopback(context.Background(), listener, target) })
}

//go:build linux

package linux

import (
	"slices"
	"time"

	"sandline/platform/internal/link"
)

// relays are the listeners that stand for ports of this machine. Only the goroutine that hears
// init uses them, until it has ended.
type relays struct {
	byPort map[int]ownClients
	onHost []int
	listed time.Time
}

// relayFor answers KindClosedPort.
func (s *Sandbox) relayFor(question link.Message) int {
	r, port := &s.relays, question.Number(0)
	defer func() { closeAll(question.FDs) }()
	// A client that tried ::1 first may be about to find the command's own server at 127.0.0.1.
	if s.hooks.OnHostPort == nil || !r.hostServes(port) || slices.Contains(s.Ports(), port) {
		return 0
	}
	serve := s.hooks.OnHostPort(port)
	if serve == nil {
		return 0
	}
	if _, exists := r.byPort[port]; !exists {
		listener, err := listenOn(question, 0)
		if question.FDs = nil; err != nil {
			return 0
		}
		if r.byPort == nil {
			r.byPort = map[int]ownClients{}
		}
		r.byPort[port] = ownClients{listener, s}
		serve(r.byPort[port])
	}
	return r.byPort[port].port()
}

func (r *relays) hostServes(port int) bool {
	const fresh = 50 * time.Millisecond // listing takes a few, and a program that waits for a server tries often
	if time.Since(r.listed) > fresh {
		r.onHost, r.listed = hostPorts(), time.Now()
	}
	return slices.Contains(r.onHost, port)
}

func (r *relays) close() {
	for _, listener := range r.byPort {
		listener.Close()
	}
}

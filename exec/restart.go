package exec

import (
	"context"
	"fmt"
	"slices"

	"sandline/policy"
	"sandline/policy/message"
)

// followSettings does what a settled change needs beyond the gate, which looks
// at the settings for each connection.
func (l *launch) followSettings(ctx context.Context, end context.CancelCauseFunc) {
	var offer *restartOffer
	defer func() { offer.withdraw() }()
	for seen := l.boundary; ; {
		select {
		case <-ctx.Done():
			return
		case <-seen.replaced:
		}
		previous := seen
		if seen = l.settings.current(); seen.Sandbox == previous.Sandbox {
			continue
		}
		l.forwardLoopback(ctx, seen)
		switch {
		case l.settings.differOnlyInHosts(l.boundary, seen):
			offer.withdraw()
		case l.settings.differOnlyInHosts(previous, seen) || offer.isOpen():
		case l.options.AskRestart == nil:
			l.report.note(message.New("run.needs-new-sandbox"))
		default:
			offer = l.offerRestart(ctx, end)
		}
	}
}

// A restartOffer is one call of AskRestart. The nil offer is closed.
type restartOffer struct {
	cancel context.CancelFunc
	closed chan struct{}
}

func (l *launch) offerRestart(ctx context.Context, end context.CancelCauseFunc) *restartOffer {
	ctx, cancel := context.WithCancel(ctx)
	offer := &restartOffer{cancel, make(chan struct{})}
	go func() {
		defer close(offer.closed)
		defer cancel()
		if l.options.AskRestart(ctx, l.report.line(message.New("run.restart-reason"))) {
			end(errRestart)
		}
	}()
	return offer
}

func (o *restartOffer) isOpen() bool {
	if o == nil {
		return false
	}
	select {
	case <-o.closed:
		return false
	default:
		return true
	}
}

func (o *restartOffer) withdraw() {
	if o != nil {
		o.cancel()
		<-o.closed
	}
}

// differOnlyInHosts tells whether a sandbox built for old can enforce newer.
func (s *settings) differOnlyInHosts(old, newer *boundary) bool {
	if fixedPart(old.Sandbox) == fixedPart(newer.Sandbox) {
		return true
	}
	// The lists also come and go with the files on disk, which is no reason to
	// restart. So read the old settings again, over the disk as it is now.
	input := s.input
	input.Buffers = map[string]string{}
	for _, file := range newer.files {
		if file.Exists {
			input.Buffers[file.Path] = "{}"
		}
	}
	for _, file := range old.files {
		if file.Exists {
			input.Buffers[file.Path] = file.Text
		}
	}
	again, err := policy.Load(input).Sandbox(s.options)
	return err == nil && len(old.files) <= len(newer.files) && fixedPart(again) == fixedPart(newer.Sandbox)
}

// fixedPart describes all that is settled when a sandbox opens.
func fixedPart(b *policy.Sandbox) string {
	return fmt.Sprintf("%q %v", [][]string{
		outline(b.Writable), outline(b.WriteDenied), outline(b.ReadDenied), outline(b.ReadAllowed),
		b.SetEnv, b.UnsetEnv, b.UnixSockets, b.MachLookup, {b.BwrapPath},
	}, []any{
		b.NoFileLimits, b.HTTPProxyPort, b.SOCKSProxyPort, b.AllUnixSockets, b.HostProc, b.NestedUserNamespaces,
		b.LocalPorts, b.LocalBinding, b.Trustd, b.AppleEvents, allowsAllOfLoopback(b),
	})
}

// outline leaves out where each path was written, which any edit can move.
func outline(paths []policy.SandboxPath) []string {
	names := make([]string, len(paths))
	for i, p := range paths {
		names[i] = p.Path + "/" + p.Glob
	}
	slices.Sort(names)
	return slices.Compact(names)
}

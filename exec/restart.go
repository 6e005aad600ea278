package exec

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sandline/exec/consent"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// followSettings does what a settled change needs beyond the gate, which looks
// at the settings for each connection.
func (l *launch) followSettings(ctx context.Context, end context.CancelCauseFunc) {
	var offer *restartOffer
	defer func() { offer.withdraw() }()
	for seen := l.began; ; {
		select {
		case <-ctx.Done():
			return
		case <-seen.replaced:
		}
		previous := seen
		if seen = l.settings.current(); seen.Sandbox == previous.Sandbox {
			continue
		}
		l.forwardLoopback(l.gate.under(seen, seen.Sandbox))
		switch {
		case l.program.isChild(): // the next one gets the new settings
		case l.program.Role != nil && !hidesOtherwise(previous.Sandbox, seen.Sandbox): // its writes are judged at each call
		case l.settings.differOnlyInHosts(l.began, seen):
			offer.withdraw()
		case l.settings.differOnlyInHosts(previous, seen) || offer.isOpen():
		case !l.program.Restartable || !l.consent.CanAsk():
			l.note(message.New("run.needs-new-sandbox"))
		default:
			offer = l.offerRestart(ctx, end)
		}
	}
}

// A restartOffer is one question whether to restart. The nil offer is closed.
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
		if l.consent.Ask(ctx, restartQuestion()).Allows() {
			end(errRestart)
		}
	}()
	return offer
}

func restartQuestion() consent.Question {
	return consent.Question{
		Kind: consent.Restart, Text: message.New("run.ask-restart"), Choices: consent.YesOrNo(), Standing: true,
		Labels: map[consent.Answer]message.Message{consent.Once: message.New("run.restart"), consent.Deny: message.New("run.not-now")},
	}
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
func (s *settings) differOnlyInHosts(old, newer *state) bool {
	if fixedPart(old.Sandbox) == fixedPart(newer.Sandbox) {
		return true
	}
	// The lists also come and go with the files on disk, which is no reason to
	// restart. So read the old settings again, over the disk as it is now.
	again, err := replay(s.input, old.files, newer.files).Sandbox(s.wanted)
	return err == nil && len(old.files) <= len(newer.files) && fixedPart(again) == fixedPart(newer.Sandbox)
}

func hidesOtherwise(old, newer *boundary.Sandbox) bool {
	hidden := func(b *boundary.Sandbox) string {
		return fmt.Sprint(outline(b.Plan().DenyRead), outline(b.Plan().AllowRead))
	}
	return hidden(old) != hidden(newer)
}

// fixedPart describes all that is settled when a sandbox opens.
func fixedPart(b *boundary.Sandbox) string {
	p := b.Plan()
	for _, list := range []*[]plan.Path{&p.DenyWrite, &p.DenyRead, &p.AllowRead} {
		*list = outline(*list)
	}
	p.Nested.Unprotected = nil // commands add to it as they go
	p.Writable = slices.Compact(slices.Sorted(slices.Values(p.Writable)))
	return fmt.Sprint(p, b.SetEnv, b.UnsetEnv, b.HTTPProxyPort, b.SOCKSProxyPort, allowsAllOfLoopback(b))
}

// outline leaves out where each path was written, which any edit can move.
func outline(paths []plan.Path) []plan.Path {
	paths = slices.Clone(paths)
	for i := range paths {
		paths[i].Tag = ""
	}
	slices.SortFunc(paths, func(a, b plan.Path) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Glob, b.Glob)) })
	return slices.Compact(paths)
}

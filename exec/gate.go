package exec

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"sandline/exec/internal/proxy"
	"sandline/policy"
)

// gate decides on connections, by the newest settings and the user's answers.
type gate struct {
	settings *settings
	report   *reporter
	ask      func(context.Context, HostQuestion) HostAnswer

	shared singleflight.Group // connections to one host wait for one answer
	asking sync.Mutex

	mu      sync.Mutex
	allowed map[string]bool      // entries allowed until the run ends
	denied  map[string]*boundary // entries denied, until that boundary is replaced
}

func newGate(s *settings, report *reporter, ask func(context.Context, HostQuestion) HostAnswer) *gate {
	return &gate{settings: s, report: report, ask: ask, allowed: map[string]bool{}, denied: map[string]*boundary{}}
}

// entryFor gives what an answer about target covers. One port of this machine
// must not open the others, where unrelated services listen.
func entryFor(target proxy.Target) string {
	if target.IsLoopback() {
		return target.String()
	}
	return strings.TrimSuffix(target.String(), fmt.Sprint(":", target.Port))
}

func (g *gate) permit(ctx context.Context, target proxy.Target) error {
	access := g.settings.current().Host(target.Host, target.Port)
	event := networkEvent(target, access)
	reason := g.settings.describe(access.Source)
	allowed := access.Decision == "allow"
	if access.Decision == "ask" {
		allowed = g.approve(ctx, target)
		// The settings may have changed while the question was showing.
		if now := g.settings.current().Host(target.Host, target.Port); now.Decision == "deny" {
			allowed, access, reason = false, now, g.settings.describe(now.Source)
		} else if g.ask == nil {
			reason += ", and there is nobody to ask"
		} else {
			reason += ", and it was not approved"
		}
	}
	if allowed {
		g.report.event(event)
		return nil
	}
	return errors.New(g.report.block(event, "a connection to "+target.String(), reason, access.Remedy))
}

func (g *gate) permitLocal(target proxy.Target, address netip.Addr) error {
	if g.settings.current().Host(address.String(), target.Port).Named {
		return nil
	}
	event := networkEvent(target, policy.Access{Decision: "deny"})
	literal := netip.AddrPortFrom(address, uint16(target.Port)).String()
	return errors.New(g.report.block(event, "a connection to "+target.String(),
		"the name leads to "+address.String()+", on this machine or its link",
		fmt.Sprintf("add %q to sandbox.network.allowedDomains", literal)))
}

func networkEvent(target proxy.Target, access policy.Access) Event {
	return Event{Kind: "network", Host: target.Host, Port: target.Port, Decision: access.Decision}.from(access.Source)
}

// approve settles an unlisted host, by an earlier answer or a new one.
func (g *gate) approve(ctx context.Context, target proxy.Target) bool {
	entry := entryFor(target)
	if allowed, known := g.recall(entry); known || g.ask == nil {
		return allowed
	}
	allowed, _, _ := g.shared.Do(entry, func() (any, error) { return g.askAbout(ctx, target, entry), nil })
	return allowed.(bool)
}

func (g *gate) askAbout(ctx context.Context, target proxy.Target, entry string) bool {
	g.asking.Lock()
	defer g.asking.Unlock()
	b := g.settings.current()
	if allowed, known := g.recall(entry); known || ctx.Err() != nil {
		return allowed
	}
	if decision := b.Host(target.Host, target.Port).Decision; decision != "ask" {
		return decision == "allow"
	}
	answer := g.ask(ctx, HostQuestion{target.Host, target.Port, b.canSaveHosts()})
	if answer == AllowAlways && !g.save(target, entry) {
		answer = AllowForRun
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	switch answer {
	case AllowOnce, AllowAlways:
	case AllowForRun:
		g.allowed[entry] = true
	default:
		g.denied[entry] = b
		return false
	}
	return true
}

func (g *gate) recall(entry string) (allowed, known bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.allowed[entry], g.allowed[entry] || g.denied[entry] == g.settings.current()
}

func (g *gate) save(target proxy.Target, entry string) bool {
	err := errors.New("local settings cannot allow hosts here")
	if g.settings.current().canSaveHosts() {
		err = g.settings.allowHost(entry)
	}
	if err == nil && g.settings.current().Host(target.Host, target.Port).Decision != "allow" {
		err = errors.New("the local settings could not be changed")
	}
	if err != nil {
		g.report.note(fmt.Sprintf("%s is allowed until this command ends, but was not saved: %v", entry, err))
	}
	return err == nil
}

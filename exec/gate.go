package exec

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"sandline/exec/internal/proxy"
	"sandline/policy"
	"sandline/policy/message"
)

// gate decides on connections, by the settings and the user's answers.
type gate struct {
	settings  *settings
	report    *reporter
	questions *questions // nil if there is nobody to ask
}

func newGate(s *settings, report *reporter, o *Options) *gate {
	g := &gate{settings: s, report: report}
	if o.AskHost != nil {
		g.questions = newQuestions(s, report, o)
	}
	return g
}

// close waits for questions that were withdrawn.
func (g *gate) close() {
	if g.questions != nil {
		g.questions.running.Wait()
	}
}

// entryFor gives what an answer about target covers. One port of this machine
// must not open the others, where unrelated services listen.
func entryFor(target proxy.Target) string {
	if target.IsLoopback() {
		return target.String()
	}
	return strings.TrimSuffix(target.String(), fmt.Sprint(":", target.Port))
}

// permit lets a connection through, or says why not. Its ctx ends when the
// client stops waiting, which matters only if a person must be asked.
func (g *gate) permit(ctx context.Context, target proxy.Target) error {
	access := g.settings.host(ctx, target)
	reason := g.settings.describe(access.Source)
	allowed := access.Decision == "allow"
	switch {
	case access.Decision != "ask":
	case g.questions == nil:
		reason = message.New("run.nobody-to-ask", message.Part("reason", reason))
	default:
		allowed = g.questions.approve(ctx, target)
		reason = message.New("run.not-approved", message.Part("reason", reason))
		// The settings may have changed while the question was showing.
		if now := g.settings.host(ctx, target); now.Decision == "deny" {
			allowed, access, reason = false, now, g.settings.describe(now.Source)
		}
	}
	if allowed {
		access.Grant = ""
		g.report.event(networkEvent(target, access))
		return nil
	}
	return g.refuse(target, access, reason)
}

func (g *gate) permitLocal(target proxy.Target, address netip.Addr) error {
	access, _ := g.settings.current().stricter(address.String(), target.Port)
	if access.Named {
		return nil
	}
	refusal := policy.Access{Decision: "deny", Remedy: access.Remedy}
	if access.Grant != "" || access.Decision == "allow" {
		refusal.Grant = netip.AddrPortFrom(address, uint16(target.Port)).String()
	}
	return g.refuse(target, refusal, message.New("run.leads-to-local", message.Text("address", address.String())))
}

func (g *gate) refuse(target proxy.Target, access policy.Access, reason message.Message) error {
	event, advice := g.settings.remedy(networkEvent(target, access), access)
	return errors.New(g.report.block(event, message.New("run.blocked-connection",
		message.Text("target", target.String()), message.Part("why", withRemedy(reason, event, advice)))))
}

// explainFailure says that an allowed connection failed, lest the user blame the sandbox.
func (g *gate) explainFailure(target proxy.Target, err error) {
	explanation := message.New("run.connection-failed", message.Text("target", target.String()), message.Part("cause", message.Of(err)))
	if lookup, unresolved := errors.AsType[*net.DNSError](err); unresolved {
		explanation = message.New("run.name-unresolved", message.Text("target", target.String()), message.Text("name", lookup.Name), message.Text("cause", lookup.Err))
	}
	g.report.explainOnce("failed "+target.String(), g.report.line(explanation))
}

func networkEvent(target proxy.Target, access policy.Access) Event {
	return Event{Kind: "network", Host: target.Host, Port: target.Port}.under(access)
}

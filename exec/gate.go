package exec

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/exec/internal/proxy"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// gate decides on one program's connections, by the settings as they are now and the user's answers.
type gate struct {
	*running

	mu sync.Mutex
	// own holds the program's boundary for each reading of the state seen.
	seen *state
	own  map[*boundary.Sandbox]*boundary.Sandbox
}

// under gives the program's boundary under one of a state's readings.
func (g *gate) under(s *state, ofCommand *boundary.Sandbox) *boundary.Sandbox {
	if g.wanted.Claude == nil {
		return ofCommand
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.seen != s {
		g.seen, g.own = s, map[*boundary.Sandbox]*boundary.Sandbox{}
	}
	if g.own[ofCommand] == nil {
		own, err := ofCommand.Settings().Sandbox(g.wanted)
		if err != nil {
			own = ofCommand // it has no host that the program's own would lack
		}
		g.own[ofCommand] = own
	}
	return g.own[ofCommand]
}

// settled gives the program's boundary under the settings that have settled.
func (g *gate) settled() *boundary.Sandbox {
	s := g.settings.current()
	return g.under(s, s.Sandbox)
}

// stricter gives the stricter of the settled and the pending answer.
func (g *gate) stricter(s *state, host string, port int) (access boundary.Access, agreed bool) {
	access = g.under(s, s.Sandbox).Host(host, port)
	for _, other := range s.unsettled {
		if denial := g.under(s, other).Host(host, port); denial.Decision == boundary.Deny && denial.Source.File != "" {
			access = denial
		}
	}
	if s.pending == nil {
		return access, true
	}
	next := g.under(s, s.pending).Host(host, port)
	agreed, named := next.Decision == access.Decision, next.Named && access.Named
	if access.Decision == boundary.Allow || next.Decision == boundary.Deny {
		access = next
	}
	access.Named = named
	return access, agreed
}

// judge gives the settings' answer. If a change that has not settled would answer
// otherwise, it waits: so nothing passes a new denial, or a file in mid-save.
func (g *gate) judge(ctx context.Context, target proxy.Target) boundary.Access {
	for {
		s := g.settings.current()
		access, agreed := g.stricter(s, target.Host, target.Port)
		if agreed {
			return access
		}
		select {
		case <-s.replaced:
		case <-ctx.Done():
			return access
		}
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
	access := g.judge(ctx, target)
	reason := g.describe(access.Source)
	allowed := access.Decision == boundary.Allow
	switch {
	case access.Decision != boundary.Ask:
	case g.isBackgroundHost(target.Host):
	case !g.consent.CanAsk() || g.program.isChore():
		reason = message.New("run.nobody-to-ask", message.Part("reason", reason))
	default:
		allowed = g.approve(ctx, target)
		reason = message.New("run.not-approved", message.Part("reason", reason))
		// The settings may have changed while the question was showing.
		if now := g.judge(ctx, target); now.Decision == boundary.Deny {
			allowed, access, reason = false, now, g.describe(now.Source)
		}
	}
	if allowed {
		g.emit(decided(networkEvent(target), access))
		return nil
	}
	return g.refuse(target, access, reason)
}

// approve settles an unlisted host by an answer, or by a change of the settings while it waits.
func (g *gate) approve(ctx context.Context, target proxy.Target) bool {
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	answered := make(chan consent.Answer, 1)
	go func() { answered <- g.consent.Ask(ctx, g.hostQuestion(target)) }()
	for {
		s := g.settings.current()
		if access, agreed := g.stricter(s, target.Host, target.Port); agreed && access.Decision != boundary.Ask {
			withdraw()
			<-answered
			return access.Decision == boundary.Allow
		}
		select {
		case answer := <-answered:
			return answer.Allows()
		case <-s.replaced:
		}
	}
}

func (g *gate) hostQuestion(target proxy.Target) consent.Question {
	q := consent.Question{
		Kind: consent.Host, Subject: entryFor(target), Source: g.source, Host: target.Host, Port: target.Port, KeepDenial: true,
		Text:    message.New("run.ask-host", message.Text("host", target.Host), message.Number("port", target.Port)),
		Choices: []consent.Answer{consent.Once, consent.ForSession, consent.Deny},
	}
	// A saved host is open to every command, which is not what a hook or server asked for.
	if g.options.Adviser != nil && g.settled().Name == "" && g.settings.current().canSaveHosts() {
		q.Choices = slices.Insert(q.Choices, 2, consent.Always)
		q.Save = func() error {
			defer g.settings.reload() // without waiting for the watcher
			return g.options.Adviser.AllowHost(q.Subject)
		}
	}
	return q
}

// canSaveHosts is false also where a folder has the local file's name, as it
// does while a sandbox without the guard protects that absent name.
func (r reading) canSaveHosts() bool {
	return r.TakesLocalHosts() && !slices.ContainsFunc(r.files, func(file boundary.File) bool {
		info, err := os.Stat(file.Path)
		return file.Scope == "local" && err == nil && info.IsDir()
	})
}

func (g *gate) permitLocal(target proxy.Target, address netip.Addr) error {
	access, _ := g.stricter(g.settings.current(), address.String(), target.Port)
	if access.Named {
		return nil
	}
	refusal := boundary.Access{Decision: boundary.Deny, Remedy: access.Remedy, For: access.For}
	if access.Grant != "" || access.Decision == boundary.Allow {
		refusal.Grant = netip.AddrPortFrom(address, uint16(target.Port)).String()
	}
	return g.refuse(target, refusal, message.New("run.leads-to-local", message.Text("address", address.String())))
}

func (g *gate) refuse(target proxy.Target, access boundary.Access, reason message.Message) error {
	e, why := g.withRemedy(networkEvent(target), access, reason)
	e.Harmless = g.isBackgroundHost(target.Host)
	text := message.New("run.blocked-connection", message.Text("target", target.String()), message.Part("why", why))
	g.block(e, text)
	return errors.New(g.line(text))
}

// explainFailure says that an allowed connection failed, lest the user blame the sandbox.
func (g *gate) explainFailure(target proxy.Target, err error) {
	explanation := message.New("run.connection-failed", message.Text("target", target.String()), message.Part("cause", message.Of(err)))
	if lookup, unresolved := errors.AsType[*net.DNSError](err); unresolved {
		explanation = message.New("run.name-unresolved", message.Text("target", target.String()), message.Text("name", lookup.Name), message.Text("cause", lookup.Err))
	}
	g.noteOnce("failed "+target.String(), explanation)
}

func networkEvent(target proxy.Target) event.Event {
	return event.Event{Kind: event.Network, Host: target.Host, Port: target.Port}
}

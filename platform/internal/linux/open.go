//go:build linux

// Package linux is the host's side of a Linux sandbox: it plans the mounts,
// starts bubblewrap, and talks to the init inside.
package linux

import (
	"context"
	"errors"
	"os"
	"slices"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/internal/placeholder"
)

// Config describes a sandbox.
type Config struct {
	Rules                          []layout.Rule
	NoFileLimits                   bool
	AllUnixSockets, UserNamespaces bool
	HostProc, NoGuard              bool
	Bwrap                          string
	OnBlocked                      func(path, tag string)
}

// Plan is a sandbox that has been worked out but not started.
type Plan struct {
	// NoGuard tells why mounts alone will protect files. It is nil under the guard.
	NoGuard *Problem
	// Notes tell of rules that were left out.
	Notes []string

	config   Config
	bwrap    bubblewrap
	rules    []layout.Rule
	registry placeholder.Registry
}

// Prepare reads the disk, and changes nothing.
func Prepare(config Config) (*Plan, error) {
	if problem := thisMachine().wsl1(); problem != nil {
		return nil, problem
	}
	plan := &Plan{config: config, registry: placeholder.UserRegistry()}
	// A forged record would have the host remove things, and a held lock would stall it.
	const tag = "sandline's own records"
	given := append(slices.Clip(config.Rules),
		layout.Rule{Kind: layout.Protected, Path: string(plan.registry), Tag: tag},
		layout.Rule{Kind: layout.Hidden, Path: string(plan.registry), Tag: tag})
	if config.NoFileLimits {
		given = []layout.Rule{{Kind: layout.Writable, Path: "/"}}
	}
	var err error
	if plan.rules, plan.Notes, err = layout.Expand(given); err != nil {
		return nil, err
	}
	var writable []string
	for _, rule := range plan.rules {
		if rule.Kind == layout.Writable {
			writable = append(writable, rule.Path)
		}
	}
	if plan.bwrap, err = findBubblewrap(config.Bwrap, writable); err != nil {
		return nil, err
	}
	plan.NoGuard = whyNoGuard(config, writable)
	return plan, nil
}

// Program is the path of bubblewrap.
func (p *Plan) Program() string { return p.bwrap.path }

func whyNoGuard(config Config, writable []string) *Problem {
	const id = "guard-off"
	// Landlock must grant the sandbox's own /dev, and a grant covers all below it.
	inDev := func(root string) bool { return layout.WithinAny(root, layout.PrivateDirs()) }
	guardedInDev := func(rule layout.Rule) bool { return rule.Kind == layout.Protected && inDev(rule.Path) }
	switch {
	case config.NoFileLimits:
		return &Problem{ID: id, Message: "Nothing protects files, because the filesystem limits are turned off."}
	case config.NoGuard:
		return noGuard(id, "it was turned off", "")
	case os.Getenv("SANDLINE_GUARD") == "off":
		return noGuard(id, "SANDLINE_GUARD is off", "Unset SANDLINE_GUARD.")
	case config.UserNamespaces:
		return noGuard(id, "it would stop the nested sandboxes that sandbox.allowNestedUserNamespaces allows", "")
	case config.HostProc:
		return noGuard(id, "it needs the fresh /proc that sandbox.enableWeakerNestedSandbox gives up", "")
	case slices.ContainsFunc(writable, inDev) && slices.ContainsFunc(config.Rules, guardedInDev):
		return noGuard(id, "it cannot protect names under /dev", "Move the project elsewhere.")
	}
	return thisMachine().guardProblem(guard.Available())
}

// Try starts the sandbox and runs a command in it, to show that both work. Any
// exit status will do: the confining comes before the program is looked for.
func (p *Plan) Try(ctx context.Context) error {
	s, err := p.Open(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := s.Start(link.Start{Argv: []string{"true"}}, [3]*os.File{}); err != nil {
		return err
	}
	_, err = s.Wait()
	return err
}

// Open starts the sandbox, and waits until it is ready for a command.
func (p *Plan) Open(ctx context.Context) (_ *Sandbox, err error) {
	s := newSandbox(p.NoGuard == nil, p.config.OnBlocked)
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	rules := p.rules
	if s.guarded || p.config.NoFileLimits {
		p.registry.Sweep()
	} else if s.claim, rules, err = p.registry.Claim(rules); err != nil {
		return nil, err
	}
	found, err := layout.Build(rules, nil)
	if err != nil {
		return nil, err
	}
	mounts, err := found.Mounts(!s.guarded)
	if err != nil {
		return nil, err
	}
	if err := s.launch(p.bwrap.command(), p.bwrap.arguments(mounts, p.config.HostProc)); err != nil {
		return nil, err
	}
	setup := link.Setup{Guard: s.guarded, AllUnixSockets: p.config.AllUnixSockets, UserNamespaces: p.config.UserNamespaces, Rules: found.Rules}
	ready, err := s.ask(ctx, setup.Message())
	if died, ok := errors.AsType[*deathError](err); ok {
		return nil, thisMachine().diagnose(p.bwrap.path, died.said)
	}
	if err != nil {
		return nil, err
	}
	s.Proxy, err = listenOn(ready, 0)
	return s, err
}

//go:build linux

// Package linux is the host's side of a Linux sandbox: it plans the mounts,
// starts bubblewrap, and talks to the init inside.
package linux

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/keeper"
	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/internal/placeholder"
	"sandline/platform/internal/problem"
	"sandline/platform/plan"
)

func bindArguments(bind plan.Bind) []string {
	if bind.Writable {
		return []string{"--bind", bind.Source, bind.Path}
	}
	return []string{"--ro-bind", bind.Source, bind.Path}
}

func rulesOf(p plan.Plan) (rules []layout.Rule) {
	add := func(kind layout.Kind, paths []plan.Path) {
		for _, path := range paths {
			rules = append(rules, layout.Rule{Kind: kind, Path: path.Path, Glob: path.Glob, Except: path.Except, Tag: path.Tag, NoPlaceholder: path.NoPlaceholder, Shows: path.Shows})
		}
	}
	add(layout.Protected, p.DenyWrite)
	add(layout.Hidden, p.DenyRead)
	add(layout.Reopened, p.AllowRead)
	for _, path := range p.Writable {
		rules = append(rules, layout.Rule{Kind: layout.Writable, Path: path})
	}
	add(layout.Matching, p.Linux.WritableGlobs)
	for _, path := range p.Linux.Latent {
		rules = append(rules, layout.Rule{Kind: layout.Latent, Path: path})
	}
	return rules
}

// Prepared is a sandbox that has been worked out but not started.
type Prepared struct {
	// NoGuard tells why mounts alone will protect files. It is nil under the guard.
	NoGuard *problem.Problem
	// Notes tell of rules that were left out.
	Notes []*problem.Problem
	// Loopback may be set before Open, for the sandbox to join.
	Loopback *Loopback

	plan              plan.Plan
	bwrap             bubblewrap
	rules             []layout.Rule
	writable, sockets []string // real paths
	registry          placeholder.Registry
}

// Prepare reads the disk, and changes nothing.
func Prepare(given plan.Plan) (*Prepared, error) {
	if wsl1 := thisMachine().wsl1(); wsl1 != nil {
		return nil, wsl1
	}
	p := &Prepared{plan: given, registry: placeholder.UserRegistry()}
	if given.Linux.Divert {
		self, _ := os.Executable() // without it bubblewrap fails, and says why
		p.plan.Linux.Binds = append(slices.Clip(given.Linux.Binds), plan.Bind{Path: link.DivertedProgram, Source: self})
	}
	// A forged record would have the host remove things, and a held lock would stall it.
	const tag = "sandline's own records"
	rules := append(rulesOf(given),
		layout.Rule{Kind: layout.Protected, Path: string(p.registry), Tag: tag},
		layout.Rule{Kind: layout.Hidden, Path: string(p.registry), Tag: tag})
	if given.NoFileLimits {
		rules = []layout.Rule{{Kind: layout.Writable, Path: "/"}}
	}
	var err error
	if p.rules, p.Notes, err = layout.Expand(rules); err != nil {
		return nil, err
	}
	for _, rule := range p.rules {
		if rule.Kind == layout.Writable {
			p.writable = append(p.writable, rule.Path)
		}
	}
	if p.bwrap, err = findBubblewrap(given.Linux.Bwrap, p.writable); err != nil {
		return nil, err
	}
	if p.NoGuard = whyNoGuard(given, p.rules, p.writable); p.NoGuard != nil {
		p.rules = slices.DeleteFunc(p.rules, layout.Rule.NeedsGuard)
	}
	return p, p.grantSockets()
}

// grantSockets fixes the granted sockets to real paths.
func (p *Prepared) grantSockets() error {
	if len(p.plan.UnixSockets) == 0 || p.plan.AllUnixSockets {
		return nil
	}
	if p.NoGuard != nil {
		p.Notes = append(p.Notes, problem.New(problem.Facts{Cause: "sockets-need-guard"}))
		return nil
	}
	sockets, notes, err := layout.RealGrants(p.plan.UnixSockets, p.writable)
	p.sockets, p.Notes = sockets, append(p.Notes, notes...)
	return err
}

// Program is the path of bubblewrap.
func (p *Prepared) Program() string { return p.bwrap.path }

func whyNoGuard(p plan.Plan, rules []layout.Rule, writable []string) *problem.Problem {
	switch {
	case p.NoFileLimits:
		return noGuard("no-file-limits", "")
	case p.Linux.NoGuard:
		return noGuard("guard-off", "")
	case os.Getenv("SANDLINE_GUARD") == "off":
		return noGuard("guard-off-by-variable", "unset-variable")
	case p.Linux.NestedUserNamespaces:
		return noGuard("guard-stops-nesting", "")
	case p.Linux.HostProc:
		return noGuard("guard-needs-proc", "")
	case guardsUnderDev(rules, writable):
		return noGuard("guard-under-dev", "move-project")
	}
	return thisMachine().guardProblem(guard.Available())
}

// guardsUnderDev finds a root that Landlock could not withhold: it must grant the
// sandbox's own /dev, and a grant covers all below it.
func guardsUnderDev(rules []layout.Rule, writable []string) bool {
	return slices.ContainsFunc(writable, func(root string) bool {
		if !layout.WithinAny(root, layout.PrivateDirs()) {
			return false
		}
		found, err := layout.Build(rules, nil)
		return err != nil || !layout.WithinAny(root, found.Unguarded())
	})
}

// Try starts the sandbox and runs a command in it, to show that both work. Any exit status will do:
// the confining comes before the program is looked for. It lists what makes the sandbox weaker.
func (p *Prepared) Try(ctx context.Context) (weaknesses []problem.Problem, err error) {
	s, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if _, err := s.Start(link.Start{Argv: []string{"true"}}, [3]*os.File{}); err != nil {
		return nil, err
	}
	if p.NoGuard != nil {
		weaknesses = append(weaknesses, *p.NoGuard)
	}
	if !s.canMount {
		weaknesses = append(weaknesses, *thisMachine().cannotMount(p.bwrap))
	}
	_, err = s.Wait()
	return weaknesses, err
}

// Open starts the sandbox, and waits until it is ready for a command. It tries
// again where the cause may be a file that was saved or removed meanwhile.
func (p *Prepared) Open(ctx context.Context) (*Sandbox, error) {
	const attempts = 8
	initCovers := true
	var closedGit []*problem.Problem
	for attempt := 1; ; attempt++ {
		s, err := p.open(ctx, initCovers)
		_, initGaveUp := errors.AsType[stopError](err)
		died, bwrapDied := errors.AsType[*deathError](err)
		known, _ := errors.AsType[*problem.Problem](err)
		switch {
		case known != nil && known.Facts.Cause == keeper.CloseGit && attempt < attempts:
			closedGit = append(closedGit, known)
			p.rules = append(p.rules, layout.Rule{Kind: layout.Protected, Path: known.Facts.Path})
		case initGaveUp && attempt < attempts:
			initCovers = false // it may have no capability to
		case bwrapDied && died.overMount && attempt < attempts:
		case bwrapDied:
			return nil, thisMachine().diagnose(p.bwrap.path, died.said)
		case err != nil:
			return nil, err
		default:
			s.Notes = append(s.Notes, closedGit...)
			return s, nil
		}
	}
}

func (p *Prepared) open(ctx context.Context, initCovers bool) (_ *Sandbox, err error) {
	s := newSandbox(p.NoGuard == nil, p.plan.Hooks)
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	rules := p.rules
	if s.guarded || p.plan.NoFileLimits {
		p.registry.Sweep()
	} else if s.claim, rules, err = p.registry.Claim(rules); err != nil {
		return nil, err
	}
	found, err := layout.Build(slices.Concat(rules, s.searchNested(p.plan.Nested)), nil)
	if err != nil {
		return nil, err
	}
	mounts, err := found.Mounts(!s.guarded)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if !s.guarded {
		s.vetting.leftovers = findLeftovers(found, mounts)
	}
	if initCovers {
		mounts = forBubblewrap(mounts)
	}
	arguments, crowded := p.bwrap.arguments(mounts, p.plan.Linux)
	for _, folder := range crowded {
		s.Notes = append(s.Notes, problem.New(problem.Facts{Cause: "crowded-mask", Path: folder}))
	}
	if err := p.launch(s, arguments); err != nil {
		return nil, err
	}
	ready, err := s.setUp(ctx, link.Setup{
		Guard: s.guarded, AllUnixSockets: p.plan.AllUnixSockets, UserNamespaces: p.plan.Linux.NestedUserNamespaces,
		UnixSockets: p.sockets, Frozen: p.plan.Linux.Frozen, Rules: found.Rules, Nested: p.plan.Nested,
	})
	if died, ok := errors.AsType[*deathError](err); ok {
		died.overMount = slices.ContainsFunc(mounts, func(m layout.Mount) bool { return m.Path != "/" && strings.Contains(died.said, m.Path) })
	}
	if err != nil {
		return nil, err
	}
	socket, err := s.takeReady(ready)
	if err != nil {
		return nil, err
	}
	return s, s.openProxy(socket, p.Loopback != nil)
}

// forBubblewrap drops the mounts that are better left to init, which covers what
// lies bare before it says it is ready. Bubblewrap rereads the mount table for each,
// fails if a file is replaced, and makes an empty one if it is removed.
//
// Init cannot reopen what lies under a mask, nor tell a mask from a read-only folder
// that the host keeps in memory.
func forBubblewrap(mounts []layout.Mount) (rest []layout.Mount) {
	for index, mount := range mounts {
		holdsGrant := slices.ContainsFunc(mountsBelow(mounts, index), func(m layout.Mount) bool { return !m.Narrows() })
		if !mount.Narrows() || mount.Target != "" || holdsGrant || mount.Folder && mount.Above != layout.ReadWrite {
			mount.Closed = false // init shows git an index that skips the hidden files
			rest = append(rest, mount)
		}
	}
	return rest
}

// mountsBelow relies on each mount being followed by all those inside it.
func mountsBelow(mounts []layout.Mount, index int) []layout.Mount {
	end := index + 1
	for end < len(mounts) && layout.Within(mounts[end].Path, mounts[index].Path) {
		end++
	}
	return mounts[index+1 : end]
}

package decide

import (
	"cmp"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// switches holds the scalar settings that decisions depend on. A Value is set if its switch is on.
type switches struct {
	// fatal says why Claude Code does not start, if it does not.
	fatal Reason
	// denyInstead refuses what would prompt.
	denyInstead config.Value
	// blockReads binds commands too, and blockToolReads only the file tools.
	blockReads, blockToolReads, blockWrites config.Value
	sandbox, autoAllow, retriesBarred       config.Value
	sandboxOn, autoInPlan, scrubbed         bool
	// Auto-allow has no Value in the releases where it is the default.
	autoAllowOn bool
}

func readSwitches(s *config.Settings) switches {
	p, sandbox := &s.Effective().Permissions, &s.Effective().Sandbox
	w := switches{
		denyInstead:    p.DenyInsteadOfPrompting.When(true),
		blockReads:     p.BlockReads.When(true),
		blockToolReads: cmp.Or(p.BlockReads.When(true), p.BlockFileToolReads.When(true), s.Flags.Restricted),
		blockWrites:    cmp.Or(p.BlockWrites.When(true), s.Flags.Restricted),
		sandbox:        sandbox.Enabled.By,
		sandboxOn:      sandbox.Enabled.On && s.OS != "windows",
		autoAllow:      sandbox.AutoAllow.When(true),
		autoAllowOn:    sandbox.AutoAllow.On,
		retriesBarred:  sandbox.AllowUnsandboxed.When(false),
		autoInPlan:     !p.NoAuto.Set() && p.AutoInPlan.On,
		scrubbed:       s.Scrubbed(),
	}
	if prompts := s.Flags.PermissionPrompts; prompts.Text() == "none" {
		w.denyInstead = prompts
	}
	if _, by := s.BarsRelease(); by.Set() {
		w.fatal = Reason{Message: message.New("judged.barred", message.Text("version", s.Version().String())), Source: by}
	}
	for _, f := range s.Files {
		if f.Status == config.Fatal && f.Kind == config.SettingsFile && !slices.Contains(s.InForce(f.Kind), f) {
			w.fatal = failure(f)
		}
	}
	return w
}

// failure says why a file does not load, and what follows.
func failure(f *config.File) Reason {
	cause, at := f.Fault()
	switch {
	case f.Status != config.Fatal:
		return Reason{Message: message.New("decide.dropped", message.Part("cause", cause)), Source: at}
	case f.Scope == config.Flag:
		return Reason{Message: message.New("decide.broken-flag", message.Part("cause", cause)), Source: at}
	}
	return Reason{Message: message.New("decide.broken-managed", message.Part("cause", cause)), Source: at}
}

// SandboxOn reports whether Bash commands run in the sandbox unless something takes them out.
func (e *Engine) SandboxOn() bool { return e.sandboxOn }

package decide

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// The permission modes.
const (
	DefaultMode     = "default"
	AcceptEditsMode = "acceptEdits"
	PlanMode        = "plan"
	AutoMode        = "auto"
	DontAskMode     = "dontAsk"
	BypassMode      = "bypassPermissions"
)

// Modes lists the permission modes.
func Modes() []string {
	return []string{DefaultMode, AcceptEditsMode, PlanMode, AutoMode, DontAskMode, BypassMode}
}

// switches holds the scalar settings that decisions depend on. A Value is set if its switch is on.
type switches struct {
	fatal                             *config.File
	defaultMode, noBypass, noAuto     config.Value
	denyInstead, blockReads           config.Value
	blockWrites                       config.Value
	sandbox, autoAllow, retriesBarred config.Value
	sandboxOn, autoInPlan, scrubbed   bool
}

func readSwitches(s *config.Settings) switches {
	when := func(key string, want bool) config.Value {
		if on, source := s.Bool(key); on == want {
			return source
		}
		return config.Value{}
	}
	w := switches{
		defaultMode:   s.Get("permissions.defaultMode"),
		noBypass:      s.Get("permissions.disableBypassPermissionsMode"),
		noAuto:        s.Get("permissions.disableAutoMode"),
		denyInstead:   when("permissions.denyInsteadOfPrompting", true),
		blockReads:    when("permissions.blockReadsOutsideWorkingDirectories", true),
		blockWrites:   when("permissions.blockWritesOutsideWorkingDirectories", true),
		autoAllow:     when("sandbox.autoAllowBashIfSandboxed", true),
		retriesBarred: when("sandbox.allowUnsandboxedCommands", false),
	}
	if !w.noAuto.Set() {
		w.noAuto = s.Get("disableAutoMode")
	}
	w.autoInPlan = !w.noAuto.Set() && !when("useAutoModeDuringPlan", false).Set()
	w.sandboxOn, w.sandbox = s.Bool("sandbox.enabled")
	w.sandboxOn = w.sandboxOn && s.OS != "windows"
	w.scrubbed = s.Scrubbed()
	for _, f := range s.Files {
		if f.Status == config.Fatal && f.Kind == config.SettingsFile && !slices.Contains(s.InForce(f.Kind), f) {
			w.fatal = f
		}
	}
	return w
}

// SandboxOn reports whether Bash commands run in the sandbox unless something takes them out.
func (e *Engine) SandboxOn() bool { return e.sandboxOn }

// Mode gives the mode that applies when the given one is asked for. "" asks for the settings' own.
func (e *Engine) Mode(requested string) string {
	mode, _ := e.chooseMode(requested)
	return mode
}

// StartMode gives the mode that the settings start Claude Code in, and the setting that picks it, if one does.
func (e *Engine) StartMode() (string, config.Value) {
	mode := e.Mode("")
	return mode, e.modeSource(mode)
}

// CanEnter reports whether a mode can be used, and if not, the setting that disables it.
func (e *Engine) CanEnter(mode string) (bool, config.Value) {
	_, disabled := e.chooseMode(mode)
	return disabled.Message.IsZero(), disabled.Source
}

// chooseMode also gives a reason if the mode is not the one asked for.
func (e *Engine) chooseMode(mode string) (string, Reason) {
	if mode == "" && e.defaultMode.Set() {
		mode = e.defaultMode.Str
	}
	switch {
	case mode == BypassMode && e.noBypass.Set():
		return DefaultMode, Reason{Message: message.New("decide.bypass-disabled"), Source: e.noBypass}
	case mode == AutoMode && e.noAuto.Set():
		return DefaultMode, Reason{Message: message.New("decide.auto-disabled"), Source: e.noAuto}
	case mode == "" || mode == "manual":
		return DefaultMode, Reason{}
	}
	return mode, Reason{}
}

// modeSource gives the setting that picks the mode, if one does.
func (e *Engine) modeSource(mode string) config.Value {
	if e.defaultMode.Set() && e.defaultMode.Str == mode {
		return e.defaultMode
	}
	return config.Value{}
}

func (t *toolCall) acceptsEdits() bool {
	return t.Call.Mode == AcceptEditsMode || t.Call.Mode == AutoMode
}

// ignoredInAutoMode reports whether auto mode ignores an allow rule, as it does those that would let any
// code past its model.
func (t *toolCall) ignoredInAutoMode(r *config.Rule) bool {
	switch {
	case t.Call.Mode != AutoMode:
		return false
	case r.Kind != rule.OnCommand:
		return rule.IsShell(r.Tool) || r.Tool == "Agent" || r.Tool == "Monitor"
	}
	lead := strings.TrimSpace(r.Command.Lead())
	program, rest, _ := strings.Cut(lead, " ")
	runsCode := shell.Among(path.Base(program),
		"bash sh zsh fish python python2 python3 node deno tsx ruby perl php lua npx bunx eval exec env xargs sudo ssh")
	runsScript := shell.Among(program, "npm yarn pnpm bun") && rest == "run"
	return r.Command.Form != rule.Exact && (lead == "" || runsScript || runsCode && (rest == "" || rest[0] == '-'))
}

package decide

import (
	"cmp"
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

// Mode gives the mode that applies when the given one is asked for. "" asks for the one that the
// flags and settings choose. Under a subagent, it is the subagent's.
func (e *Engine) Mode(requested string) string {
	mode, _ := e.chooseMode(requested)
	return mode
}

// ChosenMode gives the mode that the flags and settings choose, and the one that picks it, if one
// does. With none it is the default mode, as in "claude -p".
func (e *Engine) ChosenMode() (string, config.Value) {
	mode := e.Mode("")
	return mode, e.modeSource(mode)
}

// StartMode gives the mode that a session really starts in. Where nothing chooses one, a terminal
// starts in auto mode.
func (e *Engine) StartMode() string {
	if e.StartsInAuto() {
		return AutoMode
	}
	return e.Mode("")
}

// StartsInAuto reports whether a session starts in auto mode only because nothing chooses a mode.
func (e *Engine) StartsInAuto() bool {
	p, flags := &e.settings.Effective().Permissions, &e.settings.Flags
	return !cmp.Or(flags.Print, flags.PermissionMode, flags.SkipPermissions, p.DefaultMode.Value, p.NoAuto.Value).Set() && !flags.Headless
}

// CanEnter reports whether a session can be in a mode, and if not, the setting or flag that prevents it.
func (e *Engine) CanEnter(mode string) (bool, config.Value) {
	if restricted := e.settings.Flags.Restricted; restricted.Set() && mode == BypassMode {
		return false, restricted
	}
	entered, why := e.sessionMode(mode)
	if entered == modeNamed(mode) {
		return true, config.Value{}
	}
	return false, why.Source
}

// modeNamed reads the other names of the default mode.
func modeNamed(name string) string {
	if name == "" || name == "manual" {
		return DefaultMode
	}
	return name
}

// chooseMode also gives a reason if the mode is not the one asked for.
func (e *Engine) chooseMode(requested string) (string, Reason) {
	mode, why := e.sessionMode(requested)
	agent := e.subagent()
	if agent == nil || !agent.Mode.Set() || mode == BypassMode || mode == AcceptEditsMode || mode == AutoMode {
		return mode, why
	}
	own := modeNamed(agent.Mode.Text())
	if own == mode || own == BypassMode || own == AutoMode || own == AcceptEditsMode && mode == PlanMode || !slices.Contains(Modes(), own) {
		return mode, why
	}
	return own, Reason{Message: message.New("decide.agent-mode", message.Text("agent", agent.Name), message.Text("mode", own)), Source: agent.Mode}
}

// sessionMode gives the mode of the main conversation.
func (e *Engine) sessionMode(requested string) (string, Reason) {
	p, flags := &e.settings.Effective().Permissions, &e.settings.Flags
	mode := modeNamed(cmp.Or(requested, flags.PermissionMode.Text(), p.DefaultMode.Text()))
	switch skip := flags.SkipPermissions; {
	case skip.Set() && !p.NoBypass.Set() && requested != "" && requested != BypassMode:
		return BypassMode, Reason{Message: message.New("decide.skip-flag"), Source: skip}
	case skip.Set() && !p.NoBypass.Set():
		return BypassMode, Reason{}
	case p.NoBypass.Set() && (mode == BypassMode || skip.Set() && mode == DefaultMode):
		return DefaultMode, Reason{Message: message.New("decide.bypass-disabled"), Source: p.NoBypass.Value}
	case mode == AutoMode && p.NoAuto.Set():
		return DefaultMode, Reason{Message: message.New("decide.auto-disabled"), Source: p.NoAuto.Value}
	}
	return mode, Reason{}
}

// modeSource gives the setting or flag that picks the mode, if one does.
func (e *Engine) modeSource(mode string) config.Value {
	if skip := e.settings.Flags.SkipPermissions; skip.Set() && mode == BypassMode {
		return skip
	}
	if v := cmp.Or(e.settings.Flags.PermissionMode, e.settings.Effective().Permissions.DefaultMode.Value); v.Text() == mode {
		return v
	}
	return config.Value{}
}

// cannotStart says why Claude Code refuses to start in a mode, if it does.
func (e *Engine) cannotStart(mode string) (Reason, bool) {
	if !e.fatal.Message.IsZero() {
		return e.fatal, true
	}
	if restricted := e.settings.Flags.Restricted; restricted.Set() && mode == BypassMode {
		return Reason{Message: message.New("decide.restricted-bypass"), Source: restricted}, true
	}
	if flag := e.settings.Flags.PermissionMode; flag.Set() && !slices.Contains(Modes(), modeNamed(flag.Str)) {
		return Reason{Message: message.New("decide.unknown-mode", message.Code("mode", flag.Str)), Source: flag}, true
	}
	return Reason{}, false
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
	case rule.IsShell(r.Tool) && t.settings.Effective().Permissions.ClassifyAllShell.On:
		return true
	case r.Kind != rule.OnCommand:
		return rule.IsShell(r.Tool) || r.Tool == "Agent" || r.Tool == "Monitor"
	}
	lead := strings.TrimSpace(r.Command.Lead())
	program, rest, _ := strings.Cut(lead, " ")
	runsCode := shell.OneOf(path.Base(program),
		"bash", "sh", "zsh", "fish", "python", "python2", "python3", "node", "deno", "tsx", "ruby", "perl", "php", "lua",
		"npx", "bunx", "eval", "exec", "env", "xargs", "sudo", "ssh")
	runsScript := shell.OneOf(program, "npm", "yarn", "pnpm", "bun") && rest == "run"
	return r.Command.Form != rule.Exact && (lead == "" || runsScript || runsCode && (rest == "" || rest[0] == '-'))
}

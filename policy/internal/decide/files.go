package decide

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// target is a path as a call names it, made absolute, and the place it really leads to.
type target struct{ named, resolved string }

func (e *Engine) absolute(dir, p string) string {
	if e.settings.OS == "windows" {
		p = config.FromWindows(p)
	}
	return e.settings.Locate(dir, p)
}

func (e *Engine) locate(dir, p string) target {
	named := e.absolute(dir, p)
	return target{named, e.settings.Disk.Resolve(named)}
}

func (e *Engine) show(p string) string { return e.settings.Short(p) }

// matchEitherEnd looks at both ends of a link: either one meets a restriction, but both must be allowed.
func (e *Engine) matchEitherEnd(effect rule.Effect, tool string, file target) (*config.Rule, string) {
	r, subject := e.PathRule(effect, tool, file.named), file.named
	if file.resolved != file.named && (r == nil) != (effect == rule.Allow) {
		r, subject = e.PathRule(effect, tool, file.resolved), file.resolved
	}
	return r, subject
}

func (e *Engine) pathRule(effect rule.Effect, tool string, file target) (outcome, bool) {
	r, subject := e.matchEitherEnd(effect, tool, file)
	if r == nil {
		return outcome{}, false
	}
	return byRuleOn(r, e.show(subject)), true
}

// Denies reports whether a deny rule of the tool "Read" or "Edit" covers an absolute path, or where it leads.
func (e *Engine) Denies(tool, absolute string) bool {
	_, found := e.pathRule(rule.Deny, tool, e.locate("/", absolute))
	return found
}

func (e *Engine) outside(l level, file target) outcome {
	if file.resolved != file.named && e.workingDirOf(file.named) != nil {
		return because(l, message.New("decide.leads-outside", message.Text("path", e.show(file.named)), message.Text("target", e.show(file.resolved))))
	}
	return because(l, message.New("decide.outside", message.Text("path", e.show(file.named))))
}

// read judges Read, Grep and Glob.
func (t *toolCall) read(file target) outcome {
	if o, found := t.pathRule(rule.Deny, "Read", file); found {
		return o
	}
	dir := t.holder(file)
	if t.readIsBlocked(file) {
		return bySetting(denied, message.New("decide.reads-blocked"), t.blockToolReads)
	}
	if o, found := t.pathRule(rule.Ask, "Read", file); found {
		return o
	}
	switch {
	case t.isNetworkPath(file):
		return because(needsBypass, message.New("decide.network-path", message.Text("path", file.named)))
	case dir != nil:
		return bySetting(allowedWithoutRule, message.New("decide.read-inside"), dir.source)
	case t.isMemory(file):
		return because(allowedWithoutRule, message.New("decide.memory"))
	}
	for _, tool := range []string{"Read", "Edit"} {
		if o, found := t.pathRule(rule.Allow, tool, file); found {
			return o
		}
	}
	return t.outside(unmatched, file)
}

// edit judges Edit, Write and NotebookEdit.
func (t *toolCall) edit(file target) outcome {
	if o, found := t.editRestriction(file); found {
		return o
	}
	if t.isMemory(file) {
		return because(allowedWithoutRule, message.New("decide.memory"))
	}
	if t.Call.Mode == PlanMode {
		return bySetting(needsBypass, message.New("decide.plan-edit"), t.modeSource(PlanMode))
	}
	if o, found := t.protected(file); found {
		return o
	}
	return t.change(file, unmatched)
}

func (t *toolCall) editRestriction(file target) (outcome, bool) {
	if o, found := t.pathRule(rule.Deny, "Edit", file); found {
		return o, true
	}
	if t.Tool != "NotebookEdit" {
		if r, p := t.matchEitherEnd(rule.Deny, "Read", file); r != nil {
			return byRuleSaying(r, message.New("decide.unreadable", message.Text("rule", r.Text), message.Text("path", t.show(p)))), true
		}
		if r := t.rules[rule.Deny].tools["Read"]; r != nil {
			return byRuleSaying(r, message.New("decide.all-unreadable", message.Text("rule", r.Text))), true
		}
	}
	if t.blockWrites.Set() && t.beyondBlock(file) {
		return bySetting(denied, message.New("decide.writes-blocked"), t.blockWrites), true
	}
	if block := t.settings.Effective().Permissions.BlockWrites; block.On && (t.isSettingsFile(file.named) || t.isSettingsFile(file.resolved)) {
		return bySetting(denied, message.New("decide.settings-blocked"), block.By), true
	}
	return t.pathRule(rule.Ask, "Edit", file)
}

// change judges a write that no restriction stops, whether by a tool or by a redirection.
func (t *toolCall) change(file target, otherwise level) outcome {
	dir := t.holder(file)
	if dir != nil && t.acceptsEdits() {
		return bySetting(allowedWithoutRule, message.New("decide.change-inside", message.Text("mode", t.Call.Mode)), dir.source)
	}
	if o, found := t.pathRule(rule.Allow, "Edit", file); found {
		return o
	}
	if dir == nil {
		return t.outside(otherwise, file)
	}
	return because(otherwise, message.New("decide.no-edit-rule", message.Text("path", t.show(file.named))))
}

func (e *Engine) isNetworkPath(file target) bool {
	return e.settings.OS != "windows" && strings.HasPrefix(file.named, "/net/")
}

// isMemory reports whether the file is among the notes that Claude Code keeps for itself.
func (e *Engine) isMemory(file target) bool {
	root := e.settings.Repository.MainRoot
	if root == "" {
		root = e.settings.Dir
	}
	slug := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || r <= 'z' && 'a' <= r|0x20 && r|0x20 <= 'z' {
			return r
		}
		return '-'
	}, root)
	return file.named == file.resolved && (config.Within(file.named, path.Join(e.settings.ConfigDir, "projects", slug, "memory")) ||
		config.Within(file.named, path.Join(e.settings.Dir, ".claude/agent-memory")))
}

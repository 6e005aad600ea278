package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// A protection is a switch on which a repository outranks the user.
type protection struct {
	config.Switch
	protective bool
	loss       message.Message
}

func (p *pass) protections() []protection {
	all, box := p.Effective(), p.sandbox
	return []protection{
		{box.Enabled, true, message.New("finding.undoes-sandbox")},
		{box.FailIfUnavailable, true, message.New("finding.undoes-fail-closed")},
		{box.AutoAllow, false, message.New("finding.undoes-prompts")},
		{box.WeakerNested, false, message.New("finding.undoes-isolation")},
		{box.WeakerNetwork, false, message.New("finding.undoes-isolation")},
		{box.Network.AllUnixSockets, false, message.New("finding.undoes-sockets")},
		{box.Network.LocalBinding, false, message.New("finding.undoes-ports")},
		{all.MCP.EnableAll, false, message.New("finding.undoes-server-approval")},
		{all.DisableAllHooks, true, message.New("finding.undoes-hooks-off")},
	}
}

func protectionOverridden() Check {
	return Check{ID: "protection-overridden", Level: Warning, Summary: message.New("finding.protection-overridden"), run: (*pass).protectionOverridden}
}

func (p *pass) protectionOverridden() {
	user := p.Main(config.SettingsFile, config.User)
	if user == nil || user.Status == config.Absent {
		return
	}
	for _, protection := range p.protections() {
		if own := user.Kept(protection.Key); own.Is(jsontree.Bool) && own.Bool == protection.protective {
			p.overridden(protection.All, own, protection.loss, func(v config.Value) bool { return v.Bool != own.Bool })
		}
	}
	if mode := user.Kept("permissions.defaultMode"); mode.Text() == "plan" || mode.Text() == "dontAsk" {
		p.overridden(p.Effective().Permissions.DefaultMode.All, mode, message.New("finding.undoes-mode"), func(v config.Value) bool { return v.Text() == "acceptEdits" })
	}
	if guards := user.Kept("hooks.PreToolUse"); len(guards.Items()) > 0 && !user.Kept("disableAllHooks").Set() {
		p.overridden(p.Effective().DisableAllHooks.All, guards, message.New("finding.undoes-hooks"), func(v config.Value) bool { return v.Bool })
	}
	if !p.sandboxed {
		return
	}
	if denied := user.Kept("sandbox.network.deniedDomains"); len(denied.Items()) > 0 {
		for _, port := range []config.Scalar{p.sandbox.Network.HTTPProxyPort, p.sandbox.Network.SOCKSProxyPort} {
			p.overridden(port.All, denied, message.New("finding.undoes-proxy"), func(config.Value) bool { return true })
		}
	}
	if p.mayGrantOutside() || len(p.Effective().Permissions.AdditionalDirs.Items) > 0 {
		p.reopenedDenials()
	}
}

// overridden reports a key whose winning value is the repository's, if that undoes the user's own.
func (p *pass) overridden(values []config.Value, own config.Value, loss message.Message, undoes func(config.Value) bool) {
	if len(values) == 0 || !values[0].File.Scope.InRepository() || !undoes(values[0]) {
		return
	}
	var removals []Fix
	for _, v := range values {
		if v.File.Scope.InRepository() && undoes(v) {
			removals = append(removals, removal(v))
		}
	}
	p.report(values[0], message.New("finding.outranks", message.Part("loss", loss))).
		see(own, message.New("finding.see-own-setting")).offer(together("remove-override", message.New("findingfix.remove-override"), removals...))
}

func (p *pass) reopenedDenials() {
	files := grant.Of(p.Settings).Files()
	denials := map[string][]grant.Entry{}
	for _, e := range files.Hidden() {
		if e.Value.Set() && e.Value.File.Scope == config.User {
			denials[e.Path] = append(denials[e.Path], e)
		}
	}
	for _, opening := range slices.Concat(files.Reopened(), files.Writable()) {
		if len(denials) == 0 || !opening.Value.Set() || !opening.Value.File.Scope.InRepository() || config.Within(p.Dir, opening.Path) {
			continue
		}
		probe := config.Abs(opening.Path, example.Witness.Path(opening.Glob))
		if denial, found := coveringEntry(denials, probe); found && files.Read(probe).Value == opening.Value {
			p.report(opening.Value, message.New("finding.reopens", message.Code("path", p.Short(opening.Pattern())))).
				see(denial.Value, message.New("finding.see-own-denial")).offer(withdrawal(opening.Value))
		}
	}
}

// coveringEntry finds the nearest entry that takes in a file.
func coveringEntry(byPath map[string][]grant.Entry, file string) (grant.Entry, bool) {
	for dir := range config.Upward(file) {
		for _, e := range byPath[dir] {
			if e.Glob == "" || dir != file && rule.ParsePath("/"+e.Glob, rule.Deny).Match(file[len(dir):]) {
				return e, true
			}
		}
	}
	return grant.Entry{}, false
}

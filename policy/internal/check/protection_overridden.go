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
	key        string
	protective bool
	loss       message.Message
}

func protections() []protection {
	return []protection{
		{"sandbox.enabled", true, message.New("finding.undoes-sandbox")},
		{"sandbox.failIfUnavailable", true, message.New("finding.undoes-fail-closed")},
		{"sandbox.autoAllowBashIfSandboxed", false, message.New("finding.undoes-prompts")},
		{"sandbox.enableWeakerNestedSandbox", false, message.New("finding.undoes-isolation")},
		{"sandbox.enableWeakerNetworkIsolation", false, message.New("finding.undoes-isolation")},
		{"sandbox.network.allowAllUnixSockets", false, message.New("finding.undoes-sockets")},
		{"sandbox.network.allowLocalBinding", false, message.New("finding.undoes-ports")},
		{"enableAllProjectMcpServers", false, message.New("finding.undoes-server-approval")},
		{"disableAllHooks", true, message.New("finding.undoes-hooks-off")},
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
	for _, protection := range protections() {
		if own := user.Kept(protection.key); own.Is(jsontree.Bool) && own.Bool == protection.protective {
			p.overridden(protection.key, own, protection.loss, func(v config.Value) bool { return v.Bool != own.Bool })
		}
	}
	if mode := user.Kept("permissions.defaultMode"); mode.Text() == "plan" || mode.Text() == "dontAsk" {
		p.overridden("permissions.defaultMode", mode, message.New("finding.undoes-mode"), func(v config.Value) bool { return v.Text() == "acceptEdits" })
	}
	if guards := user.Kept("hooks.PreToolUse"); len(guards.Items()) > 0 && !user.Kept("disableAllHooks").Set() {
		p.overridden("disableAllHooks", guards, message.New("finding.undoes-hooks"), func(v config.Value) bool { return v.Bool })
	}
	if !p.sandboxed {
		return
	}
	if denied := user.Kept("sandbox.network.deniedDomains"); len(denied.Items()) > 0 {
		for _, key := range []string{"sandbox.network.httpProxyPort", "sandbox.network.socksProxyPort"} {
			p.overridden(key, denied, message.New("finding.undoes-proxy"), func(config.Value) bool { return true })
		}
	}
	if p.mayGrantOutside() || len(p.List("permissions.additionalDirectories")) > 0 {
		p.reopenedDenials()
	}
}

// overridden reports a key whose winning value is the repository's, if that undoes the user's own.
func (p *pass) overridden(key string, own config.Value, loss message.Message, undoes func(config.Value) bool) {
	winner := p.Get(key)
	if !winner.Set() || !winner.File.Scope.InRepository() || !undoes(winner) {
		return
	}
	var removals []Fix
	for _, v := range p.Values(key) {
		if v.File.Scope.InRepository() && undoes(v) {
			removals = append(removals, removal(v))
		}
	}
	p.report(winner, message.New("finding.outranks", message.Part("loss", loss))).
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

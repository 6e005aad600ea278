package amend

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// secretRules keep the file tools, and the commands of teammates who have not run init, from the
// commonest stores of keys.
var secretRules = []string{
	"Read(~/.ssh/**)", "Read(~/.gnupg/**)", "Read(~/.aws/**)", "Read(~/.azure/**)", "Read(~/.config/gcloud/**)",
	"Read(~/.kube/config)", "Read(~/.docker/config.json)", "Read(~/.config/gh/hosts.yml)",
	"Read(~/.git-credentials)", "Read(~/.netrc)", "Read(**/.env)",
}

// Harden writes a baseline into a file: a sandbox that must start, no way out of it without a
// prompt, no bypass mode, and the usual secrets hidden from tools and commands. It does so even
// where the user's own settings have all that, since teammates' may not.
func Harden(s *config.Settings, f *config.File) Change {
	if f == nil {
		return Change{}
	}
	return Change{ID: "harden", Title: message.New("amend.harden"), Edit: func(d *config.Draft) {
		for _, key := range []string{"sandbox.enabled", "sandbox.failIfUnavailable"} {
			d.Set(f, key, true)
			for _, v := range s.Written(key) {
				if v.File.Scope == config.Local && f.Scope == config.Project && !v.Bool {
					d.Replace(v, true)
				}
			}
		}
		d.Set(f, "permissions.disableBypassPermissionsMode", "disable")
		if !TakesRules(s, f) {
			d.Set(f, "sandbox.allowUnsandboxedCommands", false)
			return
		}
		if retry := f.Kept("sandbox.allowUnsandboxedCommands"); (!retry.Set() || retry.Bool) && !Lists(f, rule.Deny, example.RetryRule) {
			d.Append(f, ListOf(rule.Ask), example.RetryRule)
		}
		for _, text := range secretRules {
			d.Append(f, ListOf(rule.Deny), text)
		}
	}}
}

// Lists reports whether a file has this very rule.
func Lists(f *config.File, effect rule.Effect, text string) bool {
	return slices.ContainsFunc(f.Kept(ListOf(effect)).Items(), func(item *jsontree.Node) bool { return item.Text() == text })
}

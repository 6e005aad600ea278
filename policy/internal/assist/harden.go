package assist

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// secretRules hide the secrets that builds seldom need. Registry tokens such as ~/.npmrc are left
// readable, since installs break without them.
var secretRules = []string{
	"Read(**/.env)", "Read(**/.env.local)", "Read(**/.env.production)",
	"Read(~/.ssh/**)", "Read(~/.gnupg/**)", "Read(~/.aws/**)", "Read(~/.azure/**)", "Read(~/.config/gcloud/**)",
	"Read(~/.kube/config)", "Read(~/.docker/config.json)", "Read(~/.config/gh/hosts.yml)",
	"Read(~/.git-credentials)", "Read(~/.netrc)",
}

// Harden gives the project a baseline: a sandbox that must start, no way out of it without a
// prompt, no bypass mode, and the usual secrets hidden from tools and commands. It is written to
// the shared file even where the user's own settings have it, since teammates' may not.
func Harden(s *config.Settings) Action {
	f := home(s, config.Project)
	if f == nil {
		return Action{}
	}
	return Action{"Harden this project", func(d *config.Draft) {
		for _, key := range []string{"sandbox.enabled", "sandbox.failIfUnavailable"} {
			d.Set(f, key, true)
			for _, v := range s.Written(key) {
				if v.File.Scope == config.Local && !v.Bool {
					d.Replace(v, true)
				}
			}
		}
		d.Set(f, "permissions.disableBypassPermissionsMode", "disable")
		if s.Excludes(listOf(rule.Ask), f).Applies() {
			d.Set(f, "sandbox.allowUnsandboxedCommands", false)
			return
		}
		if retry := f.Kept("sandbox.allowUnsandboxedCommands"); (!retry.Set() || retry.Bool) && !denies(f, retryRule) {
			d.Append(f, listOf(rule.Ask), retryRule)
		}
		for _, text := range secretRules {
			d.Append(f, listOf(rule.Deny), text)
		}
	}}
}

func denies(f *config.File, text string) bool {
	for _, item := range f.Kept(listOf(rule.Deny)).Items() {
		if item.Text() == text {
			return true
		}
	}
	return false
}

package check

import (
	"path"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/gitconfig"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// writableByGit covers the hooks and further configuration that git's own names. Claude Code's
// sandbox protects only those inside .git.
func (p *pass) writableByGit() {
	if p.LooseFile != "" || p.RepoOnly { // git's configuration is this machine's
		return
	}
	seen := map[string]bool{}
	for _, target := range gitconfig.Of(p.actual).Targets {
		probe, shown := target.Path, p.Short(target.Path)
		says := message.New("finding.git-config-writable", message.Code("path", shown), message.Text("key", target.Key))
		if target.Hooks {
			probe = path.Join(target.Path, "pre-commit")
			says = message.New("finding.git-hooks-writable", message.Code("path", shown))
		}
		if files := grant.Of(p.Settings).Files(); seen[target.Path] || files.Unlimited.Set() || !files.Write(probe).Allowed() {
			continue
		}
		seen[target.Path] = true
		f := p.report(p.switchedBy, says)
		f.Value = shown
		// A change to a tracked file shows in a review, and denying it makes a checkout fail.
		isTracked := p.isTracked(target.Path)
		if isTracked {
			f.as(Info)
		}
		if file := p.Main(config.SettingsFile, config.Project); file != nil {
			f.offer(p.newRules(file, rule.Deny, example.PlaceOf(p.Settings, file, target.Path).Rule("Edit", target.Hooks)).safeIf(!isTracked))
		}
	}
}

func (p *pass) isTracked(target string) bool {
	for name := range p.Tracked() {
		if config.Within(path.Join(p.Repository.Root, name), target) {
			return true
		}
	}
	return false
}

package check

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/shell"
)

// relianceOn gives the value by which the settings count on a behaviour, if they do, and a fix that
// gets the same protection without it. Old is the view from a release that lacks it.
func (p *pass) relianceOn(b release.Behaviour, old *pass) (config.Value, Fix) {
	box := p.sandbox
	switch b {
	case release.HidesCredentials:
		if rules := p.denialsOfStores(old); len(rules) > 0 {
			return p.switchedBy, p.newRules(p.switchedBy.File, rule.Deny, rules...).safeIf(true)
		}
	case release.AutoAllowIsOptIn:
		if p.sandboxed && !box.AutoAllow.By.Set() {
			return p.switchedBy, p.turn(p.switchedBy.File, box.AutoAllow, false).safeIf(true)
		}
	case release.ExclusionNeedsWholeLine:
		if p.sandboxed && len(box.Excluded.Items) > 0 {
			return box.Excluded.Items[0], Fix{}
		}
	case release.RepositoryCannotLoosen:
		for _, v := range slices.Concat(box.AllowUnsandboxed.All, box.Network.StrictAllowlist.All) {
			if p.sandboxed && !v.File.Scope.InRepository() && onlyRestricts(v.Name(), v.Node) {
				return v, Fix{}
			}
		}
	case release.RepositoryCannotBypass:
		noBypass := p.Effective().Permissions.NoBypass
		for _, mode := range p.Effective().Permissions.DefaultMode.All {
			if !mode.File.Scope.InRepository() && mode.Text() != bypass && !noBypass.Set() {
				return mode, p.setting(mode.File, noBypass.Setting, noBypass.Value, "disable")
			}
		}
	case release.DenySeesNestedCommands, release.DenySeesProgramPaths, release.DenySeesPastXargsFlags:
		return firstRule(p.Rules(rule.Deny), isLiveCommand), Fix{}
	case release.InputRedirectIsRead:
		if !p.sandboxed {
			return firstRule(p.Rules(rule.Deny), func(r *config.Rule) bool { return r.Kind == rule.OnPath && r.Tool == "Read" }), Fix{}
		}
	case release.StarStopsAtWorkingDirs:
		return firstRule(p.Rules(rule.Allow), func(r *config.Rule) bool { return r.Content == "*" && shell.Among(r.Tool, "Read Edit Write") }), Fix{}
	case release.DenyWriteBeatsAllow:
		if p.sandboxed && len(box.Filesystem.AllowWrite.Items) > 0 {
			then := grant.Of(old.Settings).Files()
			for _, e := range then.Writable() {
				if now := grant.Of(p.As(release.Newest)).Files().Write(e.Path); then.Write(e.Path).Allowed() && !now.Allowed() && now.Value.Set() {
					return now.Value, Fix{}
				}
			}
		}
	case release.SkipsBadHooks, release.PolicyKeepsGoodValues:
		// In the release in use, invalid-value already says what a fault costs.
		for _, f := range p.Files {
			for _, fault := range f.Schema.Faults {
				keys := fault.Node.Path()
				isHit := len(keys) > 0 && (b == release.SkipsBadHooks && keys[0] == "hooks" || b != release.SkipsBadHooks && keys[0] == "permissions" && f.Scope == config.Managed)
				if isHit && p.Has(b) && fault.Loss > schema.LosesNothing && fault.Loss < schema.LosesFile {
					return within(rootOf(f), fault.Node), Fix{}
				}
			}
		}
	}
	return config.Value{}, Fix{}
}

func firstRule(rules []*config.Rule, match func(*config.Rule) bool) config.Value {
	if i := slices.IndexFunc(rules, match); i >= 0 {
		return rules[i].Source
	}
	return config.Value{}
}

// denialsOfStores gives rules for the credentials that the newest release hides and the old one does not.
func (p *pass) denialsOfStores(old *pass) (rules []string) {
	if !p.sandboxed {
		return nil
	}
	newest, then := grant.Of(p.As(release.Newest)).Files(), grant.Of(old.Settings).Files()
	for _, store := range grant.CredentialFiles(p.Settings) {
		probe := path.Join(store, exampleName)
		if !newest.Read(probe).Allowed() && then.Read(probe).Allowed() {
			rules = append(rules, "Read("+p.rulePath(p.switchedBy.File, store)+")")
		}
	}
	return rules
}

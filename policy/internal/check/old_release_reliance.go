package check

import (
	"cmp"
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
		return firstRule(p.Rules(rule.Allow), func(r *config.Rule) bool { return r.Content == "*" && shell.OneOf(r.Tool, "Read", "Edit", "Write") }), Fix{}
	case release.DenyWriteBeatsAllow:
		return p.writeDenialOpenedIn(old), Fix{}
	case release.SkipsBadHooks:
		return p.mildFault(b, func(_ *config.File, key string) bool { return key == "hooks" }), Fix{}
	case release.PolicyKeepsGoodValues:
		return p.mildFault(b, func(f *config.File, key string) bool { return key == "permissions" && f.Scope == config.Managed }), Fix{}
	}
	return config.Value{}, Fix{}
}

// writeDenialOpenedIn finds a denial that a grant inside it beats in the old release.
func (p *pass) writeDenialOpenedIn(old *pass) config.Value {
	if !p.sandboxed || len(p.sandbox.Filesystem.AllowWrite.Items) == 0 {
		return config.Value{}
	}
	newest, then := grant.Of(p.As(release.Newest)).Files(), grant.Of(old.Settings).Files()
	for _, e := range then.Writable() {
		if now := newest.Write(e.Path); then.Write(e.Path).Allowed() && !now.Allowed() && now.Value.Set() {
			return now.Value
		}
	}
	return config.Value{}
}

// mildFault finds a fault under a top-level key that costs little only thanks to the behaviour. If
// the release in use lacks that too, invalid-value already says what the fault costs.
func (p *pass) mildFault(b release.Behaviour, applies func(f *config.File, key string) bool) config.Value {
	for _, f := range p.Files {
		for _, fault := range f.Schema.Faults {
			if keys := fault.Node.Path(); p.Has(b) && len(keys) > 0 && applies(f, keys[0]) && fault.Loss > schema.LosesNothing && fault.Loss < schema.LosesFile {
				return within(rootOf(f), cmp.Or(fault.Node.Key, fault.Node)) // on a faulty value itself, only repairs are offered
			}
		}
	}
	return config.Value{}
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

package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

func oldRelease() Check {
	return Check{ID: "old-release", Level: Warning, Summary: message.New("finding.old-release"), run: (*pass).oldRelease}
}

// oldRelease judges the release in use or, if managed settings admit an older one, that.
func (p *pass) oldRelease() {
	oldest := p.Version()
	minimum, admittedBy := p.MinimumRelease()
	if admittedBy.Set() && minimum.Before(oldest) {
		oldest = minimum
	}
	if !oldest.Before(release.Newest) {
		return
	}
	old := newPass(p.actual.As(oldest))
	report := func(id string, since release.Version, lack message.Message, at config.Value, spelledOut Fix) {
		says := message.New("finding.release-lacks", message.Text("release", p.Version().String()), message.Part("lack", lack), message.Text("since", since.String()))
		var raise Fix
		if !p.Version().Before(since) {
			says = message.New("finding.minimum-lacks", message.Text("release", oldest.String()), message.Part("lack", lack), message.Text("since", since.String()))
			raise = replacement(admittedBy, since.String()).titled(message.New("findingfix.raise-minimum", message.Text("release", since.String())))
		}
		f := p.report(at, says).offer(spelledOut, raise)
		if f.Value = id; oldest == minimum {
			f.see(admittedBy, message.New("finding.see-minimum"))
		}
	}
	for _, change := range release.Changes() {
		if change.Protects && !oldest.Has(change.Behaviour) {
			if at, fix := p.relianceOn(change.Behaviour, old); at.Set() {
				report(string(change.Behaviour), change.Since, change.Earlier(), at, fix)
			}
		}
	}
	for _, key := range release.Keys() {
		written := p.Written(key.Path)
		if i := slices.IndexFunc(written, isProtection); i >= 0 && !oldest.Knows(key.Path) {
			report(key.Path, key.Since, message.New("finding.key-too-new", message.Code("key", key.Path)), written[i], Fix{})
		}
	}
}

func isProtection(v config.Value) bool {
	isLock := strings.HasPrefix(v.Name(), "allowManaged") || strings.HasPrefix(v.Name(), "block") || strings.HasPrefix(v.Name(), "deny")
	isGuard := v.Name() == "deny" || v.Parent.Name() == "hooks"
	return onlyRestricts(v.Name(), v.Node) || isLock && v.Value() == true || isGuard && len(v.Items()) > 0
}

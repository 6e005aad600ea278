package grant

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// sparingNevers takes back the advice to remove or narrow a denial that also covers a "never"
// target. Outside sandline's own sandbox that denial may be all that guards it.
func (f *Files) sparingNevers(v Verdict) Verdict {
	if v.Grant != "" || !v.Value.Set() || len(f.neverWritten.entries) == 0 {
		return v
	}
	rule := f.access.newSet()
	for _, e := range slices.Concat(f.hidden.entries, f.writeDenied.entries) {
		if e.Origin == v.Origin {
			f.put(e, rule)
		}
	}
	for _, target := range f.neverWritten.entries {
		real := f.disk().Resolve(target.Path)
		overlaps := target.Glob != "" && slices.ContainsFunc(rule.entries, func(e Entry) bool {
			return config.Within(e.Path, target.Path) || config.Within(target.Path, e.Path)
		})
		if overlaps || rule.covers(real) {
			v.Remedy = message.New("git.guards-never", message.Code("target", target.Value.Text()))
			break
		}
	}
	return v
}

// ClosedBy finds a "never" entry or a managed denial of writing a real path. With own, any denial counts.
func (f *Files) ClosedBy(real string, own bool) (Origin, bool) {
	if never := f.neverWritten.narrowest(real); never.found() {
		return never.Origin, true
	}
	closing := f.access.newSet()
	for _, e := range f.writeDenied.entries {
		if e.Value.Set() && (own || e.Value.File.Scope == config.Managed) {
			f.put(e, closing)
		}
	}
	denial := closing.narrowest(real)
	return denial.Origin, denial.found()
}

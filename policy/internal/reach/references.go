package reach

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/message"
)

// tryReferences finds each @path that puts the target before the model. A path that the model gives
// as a skill's argument is never read in this way; one that the user types is the user's own act.
func (f *finder) tryReferences() {
	disk, target := f.settings.Disk, f.answer.Target
	for _, ref := range f.settings.References() {
		// Most signs in prose name no file.
		if !config.Within(ref.Path, target) || disk.IsDir(ref.Path) || ref.Path != target && !disk.Exists(ref.Path) {
			continue
		}
		route := Route{Kind: Reference, Decision: decision.Allow, Subject: ref.Path, Source: ref.Value,
			Why: message.New("reach.reference", message.Code("reference", "@"+ref.Value.Str)),
			Via: ref.Extension, Gate: GateOf(f.settings, ref.Extension, f.mode)}
		if f.inside {
			route = confine(route, f.toolVerdict(subject{path: ref.Path}))
		}
		if route.Gate != Unusable && route.Decision.Unattended() && (!ref.ObeysDeny || !f.engine.Denies("Read", ref.Path)) {
			f.tried = append(f.tried, route)
		}
	}
}

// ReadsUnasked reports whether a reference gives the model a file that the Read tool would not give it unasked.
func ReadsUnasked(s *config.Settings, ref config.Reference) bool {
	engine := decide.For(s.Session())
	if !namesFile(s, ref) || ref.ObeysDeny && engine.Denies("Read", ref.Path) || GateOf(s, ref.Extension, "") == Unusable {
		return false
	}
	return engine.Decide(example.In(decide.DefaultMode, example.Read(ref.Path))).Decision != decision.Allow
}

// namesFile tells a file that may be on a teammate's machine from prose, such as the import @/components/button.
func namesFile(s *config.Settings, ref config.Reference) bool {
	if s.Disk.Exists(ref.Path) {
		return !s.Disk.IsDir(ref.Path)
	}
	first, rest, _ := strings.Cut(ref.Value.Str, "/")
	if first == "" {
		top, _, _ := strings.Cut(rest, "/")
		return slices.Contains([]string{
			"etc", "home", "root", "Users", "var", "proc", "run", "mnt", "srv", "opt", "tmp", "private", "Library", "Volumes",
		}, top)
	}
	return rest != "" && (first == "~" || first == "..")
}

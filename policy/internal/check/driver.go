package check

import (
	"cmp"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/redact"
)

// Result holds the findings in the order of their files, and of the text within each.
type Result struct {
	Open, Accepted []*Finding
	// found is what the checks gave, before .sandline.json had its say.
	found []*Finding
}

// All gives the findings as if .sandline.json accepted nothing.
func (r *Result) All() []*Finding {
	all := make([]*Finding, len(r.found))
	for i, f := range r.found {
		open := *f
		open.Reason, all[i] = "", &open
	}
	slices.SortStableFunc(all, byPlace)
	return all
}

func byPlace(a, b *Finding) int {
	return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Start, b.Start))
}

// Run runs every check, once per snapshot.
func Run(s *config.Settings) *Result {
	return config.Derive(s, func(s *config.Settings) *Result { return run(s, All()) })
}

func run(s *config.Settings, checks []Check) *Result {
	p := newPass(s)
	p.runAll(checks)
	if installed := s.WithOwnPlugins(); installed != nil {
		p.findings = append(p.findings, inOwnPlugins(installed, checks, p.findings)...)
	}
	result := Result{found: slices.Clone(p.findings)}
	leftOver := accept(s, p.findings)
	for _, p.check = range checks {
		if p.check.reviewIgnores != nil {
			p.check.reviewIgnores(p, leftOver)
		}
	}
	slices.SortStableFunc(p.findings, byPlace)
	faulty := faultyScalars(s)
	for _, f := range p.findings {
		if faulty[f.Span] && !f.isRepair || f.isRepair && !f.File.Editable() {
			f.Fixes = nil
		}
		if len(f.File.Tree.Problems) > 0 && !f.isRepair {
			for i := range f.Fixes {
				f.Fixes[i].Safe = false // an edit of broken text can take a comment with it
			}
		}
		f.hide(s)
		if f.Reason == "" {
			result.Open = append(result.Open, f)
		} else {
			result.Accepted = append(result.Accepted, f)
		}
	}
	return &result
}

// faultyScalars holds the places of values that are only read as they were meant. Until one has
// been repaired, no other fix can work on it.
func faultyScalars(s *config.Settings) map[Span]bool {
	places := map[Span]bool{}
	for _, f := range s.Files {
		for _, fault := range f.Schema.Faults {
			if n := fault.Node; !n.Is(jsontree.Array) && !n.Is(jsontree.Object) {
				places[Span{f, n.Start, n.End}] = true
			}
		}
	}
	return places
}

// hide masks the parts of a finding that are not messages.
func (f *Finding) hide(s *config.Settings) {
	f.Value, f.Reason, f.Cause = redact.Mask(s, f.Value), redact.Mask(s, f.Reason), redact.Mask(s, f.Cause)
	if f.Witness == nil {
		return
	}
	for _, field := range f.Witness.Input {
		// Masked, it would no longer be the call that the engine judged.
		if text, ok := field.(string); ok && redact.Mask(s, text) != text {
			f.Witness = nil
		}
	}
}

func (p *pass) runAll(checks []Check) {
	for _, p.check = range checks {
		if p.check.run != nil {
			p.check.run(p)
		}
	}
}

// inOwnPlugins gives what installing the folder's own plugins would add to the findings, in their files.
func inOwnPlugins(installed *config.Settings, checks []Check, known []*Finding) []*Finding {
	type place struct {
		check, file string
		start       int
	}
	seen := map[place]bool{}
	for _, f := range known {
		seen[place{f.Check, f.File.Path, f.Start}] = true
	}
	p := newPass(installed)
	p.runAll(checks)
	return slices.DeleteFunc(p.findings, func(f *Finding) bool {
		// Neither a call in this folder nor a change to its settings says anything of the plugin's users.
		f.Witness = nil
		f.Fixes = slices.DeleteFunc(f.Fixes, func(fix Fix) bool { return fix.ID == "turn-on-sandbox" })
		return seen[place{f.Check, f.File.Path, f.Start}] || f.File.Kind == config.SettingsFile || f.File.Kind == config.OwnFile
	})
}

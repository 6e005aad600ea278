package report

import (
	"slices"
	"strings"

	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/redact"
	"sandline/policy/message"
)

type gatherer struct {
	*config.Settings
	language
	engine *decide.Engine
	inside bool
	// mode is the one that a session starts in.
	mode string
}

func gather(s *config.Settings, words language, options Options) *facts {
	g := gatherer{s, words, decide.For(s), options.Inside && s.OS != "windows", decide.For(s).StartMode()}
	result := g.check()
	return &facts{
		Version: 1, Language: string(words.printer.Language), Project: g.mask(g.fromHome(s.Dir)), OS: s.OS, ClaudeCode: string(s.Version()),
		Sandline: options.Version, Commit: commitOf(s), Date: options.Date, Inside: g.inside, Notes: g.notes(), Unread: g.unread(),
		Extensions: g.extensions(), OtherFiles: g.files(slices.DeleteFunc(slices.Clone(s.AllFiles()), func(f *config.File) bool { return slices.Contains(s.Files, f) })),
		RepoOnly: s.RepoOnly, Mode: g.mode, ModeIsImplicit: g.engine.StartsInAuto(),
		Period: g.period(options.Past),
		Files:  g.files(s.Files), Sandbox: g.sandbox(), Summary: g.answers(""), Never: g.nevers(),
		Read: g.readAccess(), Write: g.writeAccess(), Connect: g.connectAccess(), Run: g.runRules(),
		Outside: g.outsiders(), Modes: g.modes(), Layers: g.layers(),
		Findings: g.findings(result.Open), Accepted: g.findings(result.Accepted), Limits: g.limits(),
	}
}

// each maps a list to one that is never nil, so that JSON shows an empty list and not null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (g gatherer) mask(text string) string { return redact.Mask(g.Settings, text) }

func (g gatherer) fromHome(p string) string { return message.FromHome(p, g.Home) }

func (g gatherer) sourceOf(v config.Value) *source {
	if !v.Set() {
		return nil
	}
	line, _ := v.File.Position(v.Start)
	return &source{g.Short(v.File.Path), line, g.mask(strings.Join(v.Path(), "."))}
}

func (g gatherer) files(files []*config.File) []file {
	present := slices.DeleteFunc(slices.Clone(files), func(f *config.File) bool { return f.Status == config.Absent })
	return each(present, func(f *config.File) file { return file{g.Short(f.Path), f.Scope.String(), f.Status == config.Loaded} })
}

func (g gatherer) findings(found []*check.Finding) []finding {
	bySeverity := []check.Severity{check.Error, check.Warning, check.Info}
	found = slices.SortedStableFunc(slices.Values(found), func(a, b *check.Finding) int {
		return slices.Index(bySeverity, a.Severity) - slices.Index(bySeverity, b.Severity)
	})
	return each(found, func(f *check.Finding) finding {
		out := finding{Check: f.Check, Severity: string(f.Severity), Value: g.mask(f.Value), Message: g.say(f.Message), detail: g.line(f.Message), Reason: g.mask(f.Reason), cause: f.Cause}
		if line, _ := f.File.Position(f.Start); f.File.Status != config.Absent {
			out.Source = &source{File: g.Short(f.File.Path), Line: line}
		}
		return out
	})
}

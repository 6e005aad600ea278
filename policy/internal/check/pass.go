package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// A pass is one run of the checks over one snapshot.
type pass struct {
	// Settings counts broken files as far as they can be read, so that one comma hides nothing
	// else. On Windows, which has no sandbox, it is the view from WSL.
	*config.Settings
	// actual is what Claude Code would load.
	actual  *config.Settings
	engine  *decide.Engine
	sandbox *config.Sandbox
	// sandboxed is whether the sandbox is on, and switchedBy the value that decides it, if any does.
	sandboxed  bool
	switchedBy config.Value

	check    Check
	findings []*Finding
	// lists holds the strings of each list that isListed has looked into.
	lists map[*jsontree.Node]map[string]bool
}

func newPass(s *config.Settings) *pass {
	p := &pass{Settings: s.Repaired(), actual: s, lists: map[*jsontree.Node]map[string]bool{}}
	if s.OS == "windows" {
		p.Settings = onLinux(s)
	}
	p.engine = decide.For(p.Settings)
	p.sandbox = &p.Effective().Sandbox
	p.sandboxed, p.switchedBy = p.sandbox.Enabled.On, p.sandbox.Enabled.By
	return p
}

// onLinux gives the same files as a teammate on Linux would have them.
func onLinux(s *config.Settings) *config.Settings {
	view := s.View()
	view.OS = "linux"
	return s.Under(view).Repaired()
}

// report adds a finding on a value.
func (p *pass) report(v config.Value, says message.Message) *Finding {
	f := p.reportAt(spanOf(v), says)
	f.Value = valueName(v)
	return f
}

func (p *pass) reportAt(at Span, says message.Message) *Finding {
	f := &Finding{Check: p.check.ID, Severity: p.check.Level, Span: at, Message: says}
	p.findings = append(p.findings, f)
	return f
}

// spanOf is the text to underline for a value: itself or, for a list or object, its key or bracket.
func spanOf(v config.Value) Span {
	switch {
	case !v.Is(jsontree.Object) && !v.Is(jsontree.Array):
		return Span{v.File, v.Start, v.End}
	case v.Key != nil:
		return keySpan(v)
	case v.Parent == nil:
		return Span{v.File, v.Start, v.Start + 1}
	}
	return Span{v.File, v.Start, v.End}
}

func keySpan(v config.Value) Span {
	if v.Key == nil {
		return spanOf(v)
	}
	return Span{v.File, v.Key.Start, v.Key.End}
}

// valueName identifies a value across edits: a list's item by its text, anything else by its key.
func valueName(v config.Value) string {
	if v.Key == nil && v.Is(jsontree.String) {
		return v.Str
	}
	return dotted(v)
}

func within(v config.Value, n *jsontree.Node) config.Value {
	return config.Value{File: v.File, Node: n}
}

func rootOf(f *config.File) config.Value { return config.Value{File: f, Node: f.Tree.Root} }

func (f *Finding) as(severity Severity) *Finding {
	f.Severity = severity
	return f
}

// causedBy lets the text output show findings with the same cause as one.
func (f *Finding) causedBy(cause string) *Finding {
	f.Cause = cause
	return f
}

// alike is causedBy for findings that say the same thing of different subjects.
func (f *Finding) alike() *Finding { return f.causedBy(f.Message.ID) }

// see adds a related place, if some file sets the value.
func (f *Finding) see(v config.Value, says message.Message) *Finding {
	if v.Set() && spanOf(v) != f.Span {
		f.Related = append(f.Related, Related{spanOf(v), says})
	}
	return f
}

// offer adds fixes, less those that are zero because they cannot work here.
func (f *Finding) offer(fixes ...Fix) *Finding {
	for _, fix := range fixes {
		if fix.Change != nil {
			f.Fixes = append(f.Fixes, fix)
		}
	}
	return f
}

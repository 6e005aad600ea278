package check

import (
	"errors"
	"io/fs"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// mostOfOneCause bounds the findings for a file that is, say, full of comments.
const mostOfOneCause = 20

func invalidJSON() Check {
	return Check{ID: "invalid-json", Level: Error, Summary: message.New("finding.invalid-json"), run: (*pass).invalidJSON}
}

func (p *pass) invalidJSON() {
	for _, kind := range []config.Kind{config.PluginFile, config.PluginHooksFile, config.PluginServersFile} {
		for _, f := range p.Present(kind) {
			if !f.Embedded && !f.Tree.Abandoned && f.ReadError == nil {
				p.syntaxProblems(f)
			}
		}
	}
	for _, f := range p.Files {
		switch root := f.Tree.Root; {
		case f.ReadError != nil:
			cause := f.ReadError
			if wrapped, ok := errors.AsType[*fs.PathError](cause); ok {
				cause = wrapped.Err
			}
			p.reportAt(Span{File: f}, message.New("finding.unreadable", message.Part("cause", message.Of(cause))))
		case f.Tree.Abandoned:
			problem := f.Tree.Problems[0]
			p.reportAt(Span{f, problem.Start, problem.End}, message.Join(problem.Cause.Message(), message.New("finding.abandoned")))
		case f.Status == config.Absent || f.Status == config.Loaded:
		case len(f.Tree.Problems) > 0:
			p.syntaxProblems(f)
		case !root.Is(jsontree.Object):
			finding := p.reportAt(spanOf(rootOf(f)), message.Join(message.New("finding.not-an-object", message.Part("kind", root.Kind.Message())), lossOf(f)))
			if items := root.Items(); len(items) == 1 && items[0].Is(jsontree.Object) {
				finding.offer(Fix{ID: "unwrap", Title: message.New("findingfix.unwrap"), Change: func(d *config.Draft) {
					d.In(f).Splice(jsontree.Edit{Start: root.Start, End: items[0].Start}, jsontree.Edit{Start: items[0].End, End: root.End})
				}})
			}
		}
	}
}

func (p *pass) syntaxProblems(f *config.File) {
	loss := lossOf(f)
	seen, repairs := map[jsontree.Cause]int{}, map[jsontree.Cause][]Fix{}
	for _, problem := range f.Tree.Problems {
		if seen[problem.Cause]++; seen[problem.Cause] > mostOfOneCause {
			continue
		}
		if repairs[problem.Cause] == nil {
			repairs[problem.Cause] = syntaxRepairs(f, problem.Cause)
		}
		at := Span{f, problem.Start, problem.End}
		if isInnerQuote(f, problem) {
			p.reportAt(at, message.Join(message.New("finding.inner-quote"), loss))
		} else if finding := p.reportAt(at, message.Join(problem.Cause.Message(), loss)); problem.Repair != nil {
			finding.offer(repairs[problem.Cause]...).isRepair = true
		}
	}
}

// isInnerQuote reports whether two values touch, as the halves of "Bash(echo "hi")" do.
func isInnerQuote(f *config.File, problem jsontree.Problem) bool {
	if problem.Cause != jsontree.MissingComma || problem.Repair == nil {
		return false
	}
	at := problem.Repair.Start
	return at > 0 && at < len(f.Text) && f.Text[at] > ' ' && (f.Text[at-1] == '"' || f.Text[at] == '"')
}

// isDebris reports whether a value touches another, and so is only a piece of a broken string.
func isDebris(v config.Value) bool {
	touches := func(at int) bool {
		if at < 0 || at >= len(v.File.Text) {
			return false
		}
		c := v.File.Text[at]
		return c == '"' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	return v.Parent != nil && (touches(v.Start-1) || touches(v.End))
}

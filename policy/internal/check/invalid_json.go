package check

import (
	"errors"
	"io/fs"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// mostOfOneCause bounds the findings for a file that is, say, full of comments.
const mostOfOneCause = 20

func invalidJSON(p *pass) {
	for _, f := range p.Files {
		switch root := f.Tree.Root; {
		case f.ReadError != nil:
			cause := f.ReadError
			if wrapped, ok := errors.AsType[*fs.PathError](cause); ok {
				cause = wrapped.Err
			}
			p.reportAt(Span{File: f}, "This file cannot be read (%v), so none of it is checked and its rules may be off.", cause)
		case f.Tree.Abandoned:
			problem := f.Tree.Problems[0]
			p.reportAt(Span{f, problem.Start, problem.End}, "%s, so none of this file is checked and its rules may be off.", sentence(problem.Cause.String()))
		case f.Status == config.Absent || f.Status == config.Loaded:
		case len(f.Tree.Problems) > 0:
			p.syntaxProblems(f)
		case !root.Is(jsontree.Object):
			finding := p.reportAt(spanOf(rootOf(f)), "The file holds %s where an object belongs. %s.", root.Kind, lossOf(f))
			if items := root.Items(); len(items) == 1 && items[0].Is(jsontree.Object) {
				finding.offer(Fix{Title: "Remove the outer brackets", Change: func(d *config.Draft) {
					d.In(f).Splice(jsontree.Edit{Start: root.Start, End: items[0].Start}, jsontree.Edit{Start: items[0].End, End: root.End})
				}})
			}
		}
	}
}

func (p *pass) syntaxProblems(f *config.File) {
	loss := lossOf(f)
	seen := map[jsontree.Cause]int{}
	for _, problem := range f.Tree.Problems {
		if seen[problem.Cause]++; seen[problem.Cause] > mostOfOneCause {
			continue
		}
		at := Span{f, problem.Start, problem.End}
		if isInnerQuote(f, problem) {
			p.reportAt(at, `A comma is missing, or a quote inside a string needs a backslash (\"). %s.`, loss)
		} else if finding := p.reportAt(at, "%s. %s.", sentence(problem.Cause.String()), loss); problem.Repair != nil {
			finding.offer(syntaxRepair(f, problem.Cause))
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

// syntaxRepair mends every problem of one cause, since the file loads only when none is left.
func syntaxRepair(f *config.File, cause jsontree.Cause) Fix {
	// Where the parser had to guess at the structure, a person should look at the result.
	guessed := slices.ContainsFunc(f.Tree.Problems, func(problem jsontree.Problem) bool {
		return problem.Repair == nil || isInnerQuote(f, problem) || problem.Cause == jsontree.UnclosedBracket || problem.Cause == jsontree.UnclosedString
	})
	return Fix{Title: repairTitle(cause), Safe: !guessed, Change: func(d *config.Draft) {
		for _, problem := range f.Tree.Problems {
			if problem.Cause == cause && problem.Repair != nil && !isInnerQuote(f, problem) {
				d.In(f).Splice(*problem.Repair)
			}
		}
	}}
}

func repairTitle(cause jsontree.Cause) string {
	switch cause {
	case jsontree.Comment:
		return "Remove the comments"
	case jsontree.TrailingComma:
		return "Remove the trailing commas"
	case jsontree.ExtraComma:
		return "Remove the extra commas"
	case jsontree.MissingComma:
		return "Add the missing commas"
	case jsontree.MissingColon:
		return "Add the missing colons"
	case jsontree.SmartQuotes, jsontree.SingleQuotes, jsontree.UnquotedKey:
		return "Use straight double quotes"
	case jsontree.FullWidthSpace, jsontree.UnusualSpace:
		return "Use plain spaces"
	case jsontree.FullWidthPunctuation:
		return "Use ASCII punctuation"
	case jsontree.BadEscape, jsontree.ControlCharacter:
		return "Escape the characters"
	}
	return "Repair the JSON"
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

package check

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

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
			p.reportAt(Span{f, problem.Start, problem.End}, message.Join(causeOf(problem.Cause), message.New("finding.abandoned")))
		case f.Status == config.Absent || f.Status == config.Loaded:
		case len(f.Tree.Problems) > 0:
			p.syntaxProblems(f)
		case !root.Is(jsontree.Object):
			finding := p.reportAt(spanOf(rootOf(f)), message.Join(message.New("finding.not-an-object", message.Part("kind", message.Verbatim(root.Kind.String()))), lossOf(f)))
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
	seen := map[jsontree.Cause]int{}
	for _, problem := range f.Tree.Problems {
		if seen[problem.Cause]++; seen[problem.Cause] > mostOfOneCause {
			continue
		}
		at := Span{f, problem.Start, problem.End}
		if isInnerQuote(f, problem) {
			p.reportAt(at, message.Join(message.New("finding.inner-quote"), loss))
		} else if finding := p.reportAt(at, message.Join(causeOf(problem.Cause), loss)); problem.Repair != nil {
			finding.offer(syntaxRepair(f, problem.Cause))
		}
	}
}

func causeOf(c jsontree.Cause) message.Message {
	return message.Verbatim(strings.ToUpper(c.String()[:1]) + c.String()[1:] + ".")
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
	return Fix{ID: "repair", Title: repairTitle(cause), Safe: !guessed, Change: func(d *config.Draft) {
		for _, problem := range f.Tree.Problems {
			if problem.Cause == cause && problem.Repair != nil && !isInnerQuote(f, problem) {
				d.In(f).Splice(*problem.Repair)
			}
		}
	}}
}

func repairTitle(cause jsontree.Cause) message.Message {
	switch cause {
	case jsontree.Comment:
		return message.New("findingfix.remove-comments")
	case jsontree.TrailingComma:
		return message.New("findingfix.remove-trailing-commas")
	case jsontree.ExtraComma:
		return message.New("findingfix.remove-extra-commas")
	case jsontree.MissingComma:
		return message.New("findingfix.add-commas")
	case jsontree.MissingColon:
		return message.New("findingfix.add-colons")
	case jsontree.SmartQuotes, jsontree.SingleQuotes, jsontree.UnquotedKey:
		return message.New("findingfix.straight-quotes")
	case jsontree.FullWidthSpace, jsontree.UnusualSpace:
		return message.New("findingfix.plain-spaces")
	case jsontree.FullWidthPunctuation:
		return message.New("findingfix.ascii-punctuation")
	case jsontree.BadEscape, jsontree.ControlCharacter:
		return message.New("findingfix.escape")
	}
	return message.New("findingfix.repair")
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

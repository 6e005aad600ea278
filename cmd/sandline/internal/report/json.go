package report

type jsonReport struct {
	Version  int           `json:"version"`
	Findings []jsonFinding `json:"findings"`
	Accepted []jsonFinding `json:"accepted,omitempty"`
}

type jsonFinding struct {
	Check     string        `json:"check"`
	Severity  string        `json:"severity"`
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Column    int           `json:"column"`
	EndLine   int           `json:"endLine"`
	EndColumn int           `json:"endColumn"`
	Message   string        `json:"message"`
	Value     string        `json:"value,omitempty"`
	Related   []jsonRelated `json:"related,omitempty"`
	Witness   *jsonWitness  `json:"witness,omitempty"`
	Fixes     []jsonFix     `json:"fixes"`
	Reason    string        `json:"reason,omitempty"`
}

type jsonRelated struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

type jsonWitness struct {
	Tool      string         `json:"tool"`
	Input     map[string]any `json:"input"`
	Mode      string         `json:"mode"`
	Decision  string         `json:"decision"`
	Sandboxed *bool          `json:"sandboxed,omitempty"`
}

type jsonFix struct {
	Title string `json:"title"`
	Safe  bool   `json:"safe"`
}

func (r *Report) asJSON() jsonReport {
	return jsonReport{1, r.jsonFindings(r.Findings), r.jsonFindings(r.Accepted)}
}

func (r *Report) jsonFindings(findings []Finding) []jsonFinding {
	all := make([]jsonFinding, len(findings))
	for i, f := range findings {
		out := jsonFinding{
			Check: f.Check, Severity: f.Severity, File: Relative(r.Dir, f.Location.File),
			Line: f.Location.Line, Column: f.Location.Column, EndLine: f.Excerpt.EndLine, EndColumn: f.Excerpt.EndColumn,
			Message: f.Message, Value: f.Value, Fixes: []jsonFix{}, Reason: f.Reason,
		}
		for _, related := range f.Related {
			at := related.Location
			out.Related = append(out.Related, jsonRelated{Relative(r.Dir, at.File), at.Line, at.Column, related.Message})
		}
		if w := f.Witness; w != nil {
			out.Witness = &jsonWitness{Tool: w.Tool, Input: w.Input, Mode: w.Mode, Decision: w.Decision}
			if w.Tool == "Bash" {
				out.Witness.Sandboxed = &w.Sandboxed
			}
		}
		for _, fix := range f.Fixes {
			out.Fixes = append(out.Fixes, jsonFix(fix))
		}
		all[i] = out
	}
	return all
}

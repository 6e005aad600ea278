package report

import "sandline/policy/message"

type jsonReport struct {
	Version  int           `json:"version"`
	Findings []jsonFinding `json:"findings"`
	Accepted []jsonFinding `json:"accepted,omitempty"`
	Unread   []jsonUnread  `json:"unread,omitempty"`
}

type jsonUnread struct {
	File    string `json:"file,omitempty"`
	Message string `json:"message"`
	Value   string `json:"value,omitempty"`
	Reason  string `json:"reason,omitempty"`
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
	Via       string         `json:"via,omitempty"`
}

type jsonFix struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Safe  bool   `json:"safe"`
}

func (r *Report) asJSON() jsonReport {
	out := jsonReport{Version: 1, Findings: r.jsonFindings(r.Findings), Accepted: r.jsonFindings(r.Accepted)}
	for _, unread := range r.Unread {
		out.Unread = append(out.Unread, jsonUnread{message.FromFolder(unread.File, r.Dir), message.Escape(unread.Message), unread.Value, unread.Reason})
	}
	return out
}

func (r *Report) jsonFindings(findings []Finding) []jsonFinding {
	all := make([]jsonFinding, len(findings))
	for i, f := range findings {
		out := jsonFinding{
			Check: f.Check, Severity: f.Severity, File: message.FromFolder(f.Location.File, r.Dir),
			Line: f.Location.Line, Column: f.Location.Column, EndLine: f.Excerpt.EndLine, EndColumn: f.Excerpt.EndColumn,
			Message: message.Escape(f.Message), Value: f.Value, Fixes: []jsonFix{}, Reason: f.Reason,
		}
		for _, related := range f.Related {
			at := related.Location
			out.Related = append(out.Related, jsonRelated{message.FromFolder(at.File, r.Dir), at.Line, at.Column, message.Escape(related.Message)})
		}
		if w := f.Witness; w != nil {
			out.Witness = &jsonWitness{Tool: w.Tool, Input: w.Input, Mode: w.Mode, Decision: w.Decision, Via: w.Via}
			if w.Tool == "Bash" {
				out.Witness.Sandboxed = &w.Sandboxed
			}
		}
		for _, fix := range f.Fixes {
			out.Fixes = append(out.Fixes, jsonFix{fix.ID, message.Escape(fix.Title), fix.Safe})
		}
		all[i] = out
	}
	return all
}

// Package report writes findings as text, JSON, SARIF or GitHub annotations. Each format has
// structs of its own, so that no change inside sandline can alter one by accident.
package report

import (
	"encoding/json"
	"io"
	"strings"

	"sandline/policy"
)

// Report is the outcome of checking some projects and files.
type Report struct {
	// Dir is the folder that paths are shown from.
	Dir      string
	Version  string
	Projects int
	Findings []Finding
	// Accepted holds the findings that .sandline.json accepts.
	Accepted []Finding
}

// Finding is a policy.Finding with all that is needed to show it once its snapshot is gone.
type Finding struct {
	Check, Severity, Message, Value, Reason string
	Location                                policy.Location
	Excerpt                                 policy.Excerpt
	Related                                 []policy.Related
	Witness                                 *policy.Witness
	Fixes                                   []Fix
}

// Fix is the description of a policy.Fix.
type Fix struct {
	Title string
	Safe  bool
}

// Detach copies what a report needs of a finding.
func Detach(s *policy.Snapshot, f policy.Finding) Finding {
	out := Finding{
		Check: f.Check, Severity: f.Severity, Message: f.Message, Value: f.Value, Reason: f.Reason,
		Location: f.Location, Excerpt: s.Excerpt(f.Location), Related: f.Related, Witness: f.Witness,
	}
	for _, fix := range f.Fixes {
		out.Fixes = append(out.Fixes, Fix{fix.Title, fix.Safe})
	}
	return out
}

// Write writes the report as "text", "json", "sarif" or "github".
func (r *Report) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return encode(w, r.asJSON())
	case "sarif":
		return encode(w, r.asSARIF())
	case "github":
		return r.writeAnnotations(w)
	}
	return r.writeText(w)
}

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Relative gives a file's path from dir if it lies inside, and as it is otherwise.
func Relative(dir, file string) string {
	return strings.TrimPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

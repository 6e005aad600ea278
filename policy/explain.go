package policy

import (
	"bytes"
	"encoding/json"
	"maps"

	"sandline/policy/internal/decide"
)

// Explanation is a verdict with what surrounds it. It marshals to the JSON of "sandline explain".
type Explanation struct {
	Verdict
	// Retry is the verdict on running a sandboxed command again outside the sandbox. It is nil if
	// the command is not sandboxed, or has asked to leave already.
	Retry *Verdict
	// Modes holds the verdict in each mode that can be entered, unless the call names one.
	Modes []Verdict
	// Caveats names dropped files, a lock on rules, and hooks that may decide otherwise.
	Caveats []Reason

	bash     bool
	snapshot *Snapshot
}

// Explain decides a call, and gathers what a reader needs beside the verdict.
func (s *Snapshot) Explain(call Call) Explanation {
	e := Explanation{Verdict: s.Decide(call), bash: call.Tool == "Bash", snapshot: s}
	if e.Decision == string(decide.RefuseToStart) {
		return e
	}
	e.Caveats = s.reasons(decide.For(s.settings).Caveats(call.Tool))
	if e.Sandboxed && call.Input[decide.RetryParameter] != true {
		input := map[string]any{}
		maps.Copy(input, call.Input)
		input[decide.RetryParameter] = true
		e.Retry = new(s.Decide(Call{call.Tool, input, call.Mode}))
	}
	if call.Mode == "" {
		for _, mode := range Modes() {
			if verdict := s.Decide(Call{call.Tool, call.Input, mode}); verdict.Mode == mode {
				e.Modes = append(e.Modes, verdict)
			}
		}
	}
	return e
}

// placed reports whether it makes sense to say where the call runs.
func (e Explanation) placed(v Verdict) bool {
	return e.bash && (v.Decision == string(decide.Allow) || v.Decision == string(decide.Ask))
}

type verdictJSON struct {
	Decision  string       `json:"decision"`
	Sandboxed *bool        `json:"sandboxed,omitempty"`
	Mode      string       `json:"mode,omitempty"`
	Command   string       `json:"command,omitempty"`
	Because   []reasonJSON `json:"because"`
}

type reasonJSON struct {
	Text   string `json:"text"`
	Rule   string `json:"rule,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// MarshalJSON writes the documented shape, which does not follow changes to these types.
func (e Explanation) MarshalJSON() ([]byte, error) {
	out := struct {
		verdictJSON
		Parts   []verdictJSON `json:"parts,omitempty"`
		Retry   *verdictJSON  `json:"retry,omitempty"`
		Modes   []verdictJSON `json:"modes,omitempty"`
		Caveats []reasonJSON  `json:"caveats,omitempty"`
	}{verdictJSON: e.verdictJSON(e.Verdict), Caveats: reasonsJSON(e.Caveats)}
	for _, part := range e.Parts {
		out.Parts = append(out.Parts, verdictJSON{Decision: part.Decision, Command: part.Command, Because: reasonsJSON(part.Because)})
	}
	if e.Retry != nil {
		out.Retry = new(e.verdictJSON(*e.Retry))
	}
	for _, verdict := range e.Modes {
		out.Modes = append(out.Modes, e.verdictJSON(verdict))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(out)
	return text.Bytes(), err
}

func (e Explanation) verdictJSON(v Verdict) verdictJSON {
	out := verdictJSON{Decision: v.Decision, Mode: v.Mode, Because: reasonsJSON(v.Because)}
	if e.placed(v) {
		out.Sandboxed = &v.Sandboxed
	}
	return out
}

func reasonsJSON(reasons []Reason) []reasonJSON {
	out := make([]reasonJSON, len(reasons))
	for i, r := range reasons {
		out[i] = reasonJSON{r.Text, r.Rule, r.Location.File, r.Location.Line, r.Location.Column}
	}
	return out
}

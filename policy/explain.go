package policy

import (
	"bytes"
	"encoding/json"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/message"
)

// Explanation is a verdict with what surrounds it. It marshals to the JSON of "sandline explain".
type Explanation struct {
	Verdict
	// Retry is the verdict on running a sandboxed command again outside the sandbox. It is nil if
	// the command is not sandboxed, or has asked to leave already.
	Retry *Verdict
	// Modes holds the verdict in each mode that can be entered, unless the call names one.
	Modes []Verdict
	// Caveats names dropped files, a lock on rules, hooks that may decide otherwise, and what was
	// not read or is not modelled.
	Caveats []Reason

	bash     bool
	snapshot *Snapshot
}

// Explain decides a call, and gathers what a reader needs beside the verdict. Unlike Decide, it
// leaves out what waits for trust if Claude Code's records show that the folder has none yet.
func (s *Snapshot) Explain(call Call) Explanation {
	inner, engine := call.internal(), decide.For(s.asTrusted())
	judgeOf := func(settings *config.Settings) judge {
		if call.Inside {
			return newConfined(settings).decide
		}
		return decide.For(settings).Decide
	}
	judge := judgeOf(s.asTrusted())
	v := judge(inner)
	e := Explanation{Verdict: s.verdict(v), bash: inner.Tool == "Bash", snapshot: s}
	if v.Decision == decide.RefuseToStart {
		return e
	}
	var retry *decide.Verdict
	if v.Sandboxed && inner.Input[decide.RetryParameter] != true {
		retry = new(judge(inner.Retry()))
		e.Retry = new(s.verdict(*retry))
	}
	caveats := engine.Caveats(inner, v, retry)
	caveats = append(caveats, engine.LeftOutByFlags(inner, v)...)
	if decide.For(s.settings) != engine {
		caveats = append(caveats, onceTrusted(judgeOf(s.settings), inner, v, retry)...)
	}
	if call.Mode == "" && engine.StartsInAuto() {
		caveats = append(inTerminal(judge, inner, v, retry), caveats...)
	}
	if call.Inside && !v.Decision.Refused() {
		caveats = append(newConfined(s.asTrusted()).remarks(inner), caveats...)
	}
	e.Caveats = s.reasons(append(caveats, engine.ReleaseCaveats(inner, retry != nil)...))
	for _, mode := range Modes() {
		if enters, _ := engine.CanEnter(mode); enters && call.Mode == "" {
			inner.Mode = mode
			inMode := s.verdict(judge(inner))
			inMode.Mode = mode // the conversation's, where a subagent has its own
			e.Modes = append(e.Modes, inMode)
		}
	}
	return e
}

// A judge decides calls, with or without sandline's sandbox.
type judge func(decide.Call) decide.Verdict

// asTrusted gives the settings with as much trust as the user has given the folder.
func (s *Snapshot) asTrusted() *config.Settings {
	view := s.settings.View()
	if !s.settings.RepoOnly && s.settings.LooseFile == "" {
		trusted, known := s.settings.TrustRecorded()
		view.Untrusted = view.Untrusted || known && !trusted
	}
	return s.settings.Under(view)
}

// onceTrusted says what accepting the trust dialog would change.
func onceTrusted(trusted judge, call decide.Call, v decide.Verdict, retry *decide.Verdict) []decide.Reason {
	if then := trusted(call); !then.Same(v) {
		text := message.New("explain.untrusted", message.Part("verdict", then.Summary(call.Tool)))
		return []decide.Reason{{Message: text, Source: then.Because[0].Source}}
	}
	if then := trusted(call.Retry()); retry != nil && !then.Same(*retry) {
		text := message.New("explain.untrusted-retry", message.Part("verdict", then.Summary(call.Tool)))
		return []decide.Reason{{Message: text, Source: then.Because[0].Source}}
	}
	return nil
}

// inTerminal says where auto mode, in which a terminal starts, would decide otherwise.
func inTerminal(judge judge, call decide.Call, v decide.Verdict, retry *decide.Verdict) []decide.Reason {
	call.Mode = decide.AutoMode
	if then := judge(call); !then.Same(v) {
		return []decide.Reason{{Message: message.New("explain.in-terminal", message.Part("verdict", then.Summary(call.Tool)))}}
	}
	if then := judge(call.Retry()); retry != nil && !then.Same(*retry) {
		return []decide.Reason{{Message: message.New("explain.in-terminal-retry", message.Part("verdict", then.Summary(call.Tool)))}}
	}
	return nil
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
		Parts      []verdictJSON `json:"parts,omitempty"`
		Retry      *verdictJSON  `json:"retry,omitempty"`
		Modes      []verdictJSON `json:"modes,omitempty"`
		Caveats    []reasonJSON  `json:"caveats,omitempty"`
		ClaudeCode string        `json:"claudeCode"`
	}{verdictJSON: e.verdictJSON(e.Verdict), Caveats: reasonsJSON(e.Caveats), ClaudeCode: e.snapshot.Release().Version}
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

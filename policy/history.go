package policy

import (
	"cmp"
	"context"
	"strings"

	"sandline/policy/internal/decide"
	"sandline/policy/internal/history"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/secret"
	"sandline/policy/internal/transcript"
	"sandline/policy/message"
	"sandline/policy/record"
)

// HistoryOptions say which past calls to read, and take them as they come.
type HistoryOptions struct {
	// Since leaves out earlier calls. It is a time in UTC, as in "2026-01-02T15:04:05.000Z".
	Since string
	// OnCall, if set, gets each call. History itself keeps only counts.
	OnCall func(PastCall)
	// OnProgress, if set, is told how many bytes have been read.
	OnProgress func(done, total int64)
	// Running, if set, tells whether a session that the record has not closed is still going on.
	Running func(id string) bool
}

// A PastCall is a call that the agent made. Its input has its secrets masked.
type PastCall struct {
	Tool  string
	Input map[string]any
	Time  string
	// Outcome is "allowed" (no person was needed), "approved" or "refused" (by a person), "denied"
	// (by a rule or hook) or "unknown".
	Outcome string
	// Sandboxed is nil if the transcript does not say.
	Sandboxed *bool
	// Confined is set if the record shows that it was made inside sandline's sandbox.
	Confined bool
	// Decision is what today's settings would do. SandboxedNow is nil but for a command that they would run.
	Decision     string
	SandboxedNow *bool
}

// PastSession and Exposure are the parts of a History that come from joining the two sources.
type (
	PastSession = history.Session
	Exposure    = history.Exposure
)

// History is what the agent did in the project, by Claude Code's transcripts and sandline's record.
type History struct {
	Sessions  []*PastSession
	Exposures []*Exposure
	Calls     int
	// Prompts were raised in the past. Today's settings would raise PromptsNow of them, and
	// PromptsAfterTidy once Tidy had merged their rules.
	Prompts, PromptsNow, PromptsAfterTidy int
	// Unused lists the allow rules that match no call.
	Unused []WrittenRule
	// SkippedRows could have held a call, but were not understood. Gaps has a sentence for each
	// thing that the counts leave out.
	SkippedRows int
	Gaps        []string

	report   *history.Report
	snapshot *Snapshot
}

// History streams the project's transcripts from the disk, and judges each call again. It fails
// only if ctx ends.
func (s *Snapshot) History(ctx context.Context, options HistoryOptions) (*History, error) {
	read := history.Options{Since: options.Since, OnProgress: options.OnProgress, Running: options.Running}
	if options.OnCall != nil {
		read.OnCall = func(call *transcript.Call, confined bool, now decide.Verdict) {
			options.OnCall(s.pastCall(call, confined, now))
		}
	}
	report, err := history.Read(ctx, s.settings, read)
	if err != nil {
		return nil, err
	}
	h := &History{
		Sessions: report.Sessions, Exposures: report.Exposures,
		Calls: report.Calls, Prompts: report.Prompts, PromptsNow: report.StillRaised, PromptsAfterTidy: report.AfterTidy,
		Unused: s.writtenRules(report.Unused(s.settings)), SkippedRows: report.Skipped(), report: report, snapshot: s,
	}
	for _, gap := range report.Gaps(s.settings) {
		h.Gaps = append(h.Gaps, s.printer().Text(gap))
	}
	return h, nil
}

func (s *Snapshot) pastCall(call *transcript.Call, confined bool, now decide.Verdict) PastCall {
	input, _ := s.maskValue("", call.Input).(map[string]any)
	past := PastCall{Tool: s.Mask(call.Tool), Input: input, Time: call.Time, Outcome: string(call.Outcome), Sandboxed: call.Sandboxed, Confined: confined, Decision: string(now.Decision)}
	if call.Tool == "Bash" && !now.Decision.Refused() {
		past.SandboxedNow = &now.Sandboxed
	}
	return past
}

// maskValue copies decoded JSON with its secrets hidden, those too that only a field's name gives away.
func (s *Snapshot) maskValue(name string, value any) any {
	switch value := value.(type) {
	case string:
		if field := `"` + name + `": "`; !strings.ContainsAny(value, "\"\n") {
			if masked, intact := strings.CutPrefix(secret.Mask(field+value+`"`), field); intact {
				value = strings.TrimSuffix(masked, `"`)
			}
		}
		return s.Mask(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = s.maskValue(name, item)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(value))
		for name, member := range value {
			members[s.Mask(name)] = s.maskValue(name, member)
		}
		return members
	}
	return value
}

// VerifyRecord checks the whole record, of every project. If kept is set, it is a head that the
// chain must still hold.
func (s *Snapshot) VerifyRecord(kept string) (record.Verdict, error) {
	return record.Verify(history.RecordFolder(s.settings), kept)
}

// StateDir holds the record and the checkpoints.
func (s *Snapshot) StateDir() string { return s.settings.StateDir() }

// HistoryStyle shapes History.Text.
type HistoryStyle struct {
	// Rows is the most that a section lists. Zero means 10.
	Rows int
	// Strong and Faint, if set, colour a line.
	Strong, Faint func(string) string
	// Time spells a time of the record for the reader. Nil gives its minute in UTC.
	Time func(string) string
}

// Text is the report of "sandline history". It is safe to print on a terminal.
func (h *History) Text(style HistoryStyle) string {
	style.Rows = cmp.Or(style.Rows, 10)
	return h.report.Text(h.snapshot.settings, history.TextOptions(style))
}

// RuleUse is a sentence on how often the rule at an offset was used, for hover. The snapshot may
// be a later one than the history's. It is "" if there is no rule there that the history knows.
func (s *Snapshot) RuleUse(h *History, file string, offset int) string {
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		for _, r := range s.settings.Rules(effect) {
			if v := r.Source; v.File.Path != file || offset < v.Start || offset >= v.End {
				continue
			}
			if count, known := h.report.Uses(history.KeyOf(r)); known && h.Calls > 0 {
				return s.printer().Text(message.New("history.uses", message.Number("count", count), message.Number("calls", h.Calls)))
			}
		}
	}
	return ""
}

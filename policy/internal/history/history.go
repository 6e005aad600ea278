// Package history says what the agent did in a project, and what today's settings would do with
// the same calls. Its memory does not grow with the transcripts: it keeps counts, and few examples.
package history

import (
	"context"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/tidy"
	"sandline/policy/internal/transcript"
	"sandline/policy/message"
)

// Options are those of transcript.Read.
type Options struct {
	Since  string
	OnCall func(call *transcript.Call, confined bool, now decide.Verdict)
	// Running, if set, tells whether a session that the record has not closed is still going on.
	Running    func(id string) bool
	OnProgress func(done, total int64)
}

// A Report is the sum of the past calls.
type Report struct {
	transcript.Tally
	// Undecided counts the calls whose outcome was not recorded, and Unplaced the commands that
	// ran with no record of where.
	Calls, Undecided, Unplaced int
	First, Last                string
	// Prompts were raised, of which today's settings would raise StillRaised, and tidy's merges AfterTidy.
	Prompts, StillRaised, AfterTidy int

	// Sessions are in the order of their starts.
	Sessions []*Session
	// Exposures has one item for each "never" entry.
	Exposures []*Exposure
	// Damage says what is wrong with the parts of the record that were read.
	Damage   []message.Message
	Activity Activity

	// ownCalls are those made under this folder's settings.
	ownCalls int
	escapes  counter[escape]
	touches  counter[touch]
	prompts  counter[promptKey]
	uses     map[RuleKey]int
}

// A RuleKey names a rule in a way that outlasts edits to its file.
type RuleKey struct {
	File, Text string
	Effect     rule.Effect
}

// KeyOf gives a rule's key.
func KeyOf(r *config.Rule) RuleKey { return RuleKey{r.Source.File.Path, r.Text, r.Effect} }

// Uses says how many calls a rule matches. A rule that was written later is not known.
func (r *Report) Uses(key RuleKey) (count int, known bool) {
	count, known = r.uses[key]
	return count, known
}

// IsUnused reports whether there were calls, and the rule matches none.
func (r *Report) IsUnused(allow *config.Rule) bool {
	count, known := r.uses[KeyOf(allow)]
	return r.ownCalls > 0 && known && count == 0
}

// Unused lists the allow rules that match no call.
func (r *Report) Unused(s *config.Settings) []*config.Rule {
	return slices.DeleteFunc(slices.Clone(s.Rules(rule.Allow)), func(allow *config.Rule) bool { return !r.IsUnused(allow) })
}

// refreshAfter is the number of calls after which the settings are loaded again, since a snapshot
// remembers each path that it was asked about.
const refreshAfter = 5000

type replay struct {
	*Report
	today, tidied *config.Settings
	matcher       *matcher
	nevers        []never
	// stints lists, by conversation, the times for which a confined session held it.
	stints map[string][]stint
	// plain holds, by conversation, the rest of it.
	plain  map[string]*Session
	others otherSessions
}

// Read goes through the transcripts. It fails only if ctx ends.
func Read(ctx context.Context, s *config.Settings, options Options) (*Report, error) {
	p := &replay{Report: &Report{uses: map[RuleKey]int{}}, today: s, nevers: neversOf(s), stints: map[string][]stint{}, plain: map[string]*Session{}}
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		for _, r := range s.Rules(effect) {
			p.uses[KeyOf(r)] = 0
		}
	}
	recorded := p.readRecord(ctx, options)
	var err error
	p.Tally, err = transcript.Read(ctx, s, transcript.Options{
		Since: options.Since, OnProgress: options.OnProgress, First: recorded, OnReply: p.noteReply,
		Reaches: p.reachesProject, OnVisit: func(conversation string) { p.noteVisit(conversation, options) },
		OnCall: func(call *transcript.Call) {
			if p.Calls%refreshAfter == 0 {
				p.refresh()
			}
			if verdict, confined := p.add(call); options.OnCall != nil {
				options.OnCall(call, confined, verdict)
			}
		},
	})
	slices.SortStableFunc(p.Sessions, func(a, b *Session) int { return strings.Compare(a.Start, b.Start) })
	p.judgeExposures()
	return p.Report, err
}

func (p *replay) refresh() {
	if p.tidied == nil {
		plan := tidy.Make(p.today, nil)
		p.tidied = amend.After(p.today, slices.Concat(plan.Redundant, plan.Merge).Edit)
	} else {
		p.today, p.tidied = p.today.With(nil), p.tidied.With(nil)
	}
	p.matcher = newMatcher(p.today)
}

func (p *replay) add(past *transcript.Call) (verdict decide.Verdict, confined bool) {
	if p.Calls++; past.Outcome == transcript.Unknown {
		p.Undecided++
	}
	if p.First == "" || past.Time != "" && past.Time < p.First {
		p.First = past.Time
	}
	p.Last = max(p.Last, past.Time)
	session, confined := p.place(past)
	if session.Calls++; !session.Confined {
		p.noteEscape(past) // the record itself has what left a confined session
	}
	verdict = judge(p.today, past)
	commands := commandsOf(p.today, past)
	if p.noteTouches(past, commands, confined); past.Elsewhere {
		return verdict, confined
	}
	p.ownCalls++
	for key := range p.matcher.matching(past, commands, verdict) {
		p.uses[key]++
	}
	// These two tools exist to put a question to the user.
	if past.Outcome.Prompted() && past.Tool != "AskUserQuestion" && past.Tool != "ExitPlanMode" {
		if p.Prompts++; verdict.Decision == decision.Ask {
			p.StillRaised++
			p.notePrompt(past, verdict)
		}
		if judge(p.tidied, past).Decision == decision.Ask {
			p.AfterTidy++
		}
	}
	return verdict, confined
}

// views remembers the settings under each skill and subagent.
type views struct{ sync.Map }

// judge decides a past call where it was made, under the same skill or subagent, and in the mode
// that the user had chosen.
func judge(s *config.Settings, past *transcript.Call) decide.Verdict {
	mode := past.Mode
	// Default mode is the lack of a choice, unless it is what followed a plan.
	if mode == decide.DefaultMode && decide.For(s).Mode("") != decide.PlanMode {
		mode = ""
	}
	var via *config.Extension
	if past.Skill != "" {
		via = s.Skill(past.Skill)
	} else if past.Agent != "" {
		via = s.Agent(past.Agent)
	}
	if via != nil {
		view, _ := config.Derive(s, func(*config.Settings) *views { return &views{} }).LoadOrStore(via, s.Within(via))
		s = view.(*config.Settings)
	}
	return decide.For(s).Decide(decide.Call{Tool: past.Tool, Input: past.Input, Mode: mode, Dir: past.Dir, Later: past.Later})
}

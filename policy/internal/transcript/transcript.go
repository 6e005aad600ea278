// Package transcript reads the tool calls out of Claude Code's records of past conversations.
//
// It streams, and never decodes what a tool printed or what a person or the model wrote.
package transcript

import (
	"context"
	"errors"
	"hash/maphash"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/record"
)

// Outcome is what became of a call.
type Outcome string

// The outcomes. Allowed needed no person, Approved and Refused were a person's answer, and Denied
// was a rule or a hook.
const (
	Allowed  Outcome = "allowed"
	Approved Outcome = "approved"
	Refused  Outcome = "refused"
	Denied   Outcome = "denied"
	Unknown  Outcome = "unknown"
)

// Prompted reports whether a person was asked.
func (o Outcome) Prompted() bool { return o == Approved || o == Refused }

// Ran reports whether the call went ahead.
func (o Outcome) Ran() bool { return o == Allowed || o == Approved }

// A Call is one past use of a tool.
type Call struct {
	// Conversation and ID are Claude Code's names for the conversation and the call.
	Conversation, ID string
	Tool             string
	Input            map[string]any
	// Time is in UTC, as in "2026-01-02T15:04:05.000Z", so that times compare as text.
	Time string
	// End is when its result came, if one did.
	End     string
	Outcome Outcome
	// Sandboxed is nil if the record does not say.
	Sandboxed *bool
	// Dir is the shell's folder at the time, and Mode the permission mode, if it was recorded.
	Dir, Mode string
	// Skill and Agent name what the call was made under.
	Skill, Agent string
	// Later is set once the conversation has run a shell command.
	Later bool
	// Elsewhere is set if the conversation started in another folder of the project, under other settings.
	Elsewhere bool
}

// Options say what to read, and take the results.
type Options struct {
	// Since leaves out earlier calls. It is a prefix of a Call's Time.
	Since  string
	OnCall func(*Call)
	// OnReply is told of each answer of the model, with or without a call. Dir is where the conversation started.
	OnReply func(conversation, dir, time string)
	// Reaches reports whether a call from outside the project names a part of it. OnVisit is told of
	// each conversation that comes from another folder, before its replies and calls.
	Reaches func(*Call) bool
	OnVisit func(conversation string)
	// First names the conversations to read before the others. What a fork has copied counts for
	// the conversation that is read first.
	First []string
	// OnProgress, if set, is told how many bytes have been read.
	OnProgress func(done, total int64)
}

// Tally says what was read, and what was not.
type Tally struct {
	Conversations int
	// Malformed rows are not JSON of the known shape, and TooLong ones are past MaxRow.
	Malformed, TooLong          int
	UnknownType, UnknownVersion int
	Unreadable                  []Unreadable
	// Since is that of the options. Transcripts from before KeptSince may have been deleted.
	Since, KeptSince string
}

// Skipped is the number of rows that could have held a call, and were not understood.
func (t Tally) Skipped() int { return t.Malformed + t.TooLong + t.UnknownType + t.UnknownVersion }

// Unreadable is a file or folder that could not be read to its end.
type Unreadable struct {
	Path string
	Err  error
}

// Read goes through the conversations that worked in the project, each followed by its subagents'. It fails only
// if ctx ends.
func Read(ctx context.Context, s *config.Settings, options Options) (Tally, error) {
	r := &reader{Options: options, ctx: ctx, settings: s, tops: Tops(s), own: Folder(s), seed: maphash.MakeSeed(), firstSeenIn: map[uint64]int32{}}
	r.signs = signsOf(s, r.tops)
	var sessions [][]string
	for _, folder := range r.folders() {
		since := ""
		if r.isForeign(folder) {
			since = r.Since
		}
		for _, file := range r.list(folder, since) {
			sessions = append(sessions, append([]string{file}, r.list(strings.TrimSuffix(file, ".jsonl")+"/subagents", since)...))
		}
	}
	rank := map[string]int{}
	for i, id := range slices.Backward(options.First) {
		rank[id] = i - len(options.First)
	}
	slices.SortStableFunc(sessions, func(a, b []string) int { return rank[conversationOf(a[0])] - rank[conversationOf(b[0])] })
	for _, files := range sessions {
		r.session = session{id: conversationOf(files[0]), folder: path.Dir(files[0]), foreign: r.isForeign(path.Dir(files[0]))}
		for i, file := range files {
			r.readFile(file, i > 0)
		}
		if r.session.calls > 0 {
			r.tally.Conversations++
		}
	}
	r.tally.Since, r.tally.KeptSince = r.Since, keptSince(s, r.newest)
	return r.tally, ctx.Err()
}

// keptSince counts back from Claude Code's last use, since it deletes old transcripts when it starts.
func keptSince(s *config.Settings, newest fs.FileInfo) string {
	days := 30
	if written := s.Written("cleanupPeriodDays"); len(written) > 0 {
		days, _ = strconv.Atoi(jsontree.Format(written[0].Node)) // in doubt, nothing is known to be kept
	}
	if newest == nil || newest.ModTime().IsZero() {
		return ""
	}
	return newest.ModTime().AddDate(0, 0, -days).UTC().Format(record.TimeLayout)
}

func conversationOf(file string) string { return strings.TrimSuffix(path.Base(file), ".jsonl") }

// list gives the transcripts in a folder that have changed since a time, and adds their sizes to the total.
func (r *reader) list(dir, since string) []string {
	entries, err := r.settings.Disk.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.tally.Unreadable = append(r.tally.Unreadable, Unreadable{dir, err})
	}
	var files []string
	for _, entry := range entries {
		if file := path.Join(dir, entry.Name()); strings.HasSuffix(file, ".jsonl") {
			if info, err := r.settings.Disk.Stat(file); err == nil {
				if r.newest == nil || info.ModTime().After(r.newest.ModTime()) {
					r.newest = info
				}
				if info.ModTime().UTC().Format(record.TimeLayout) < since {
					continue
				}
				r.total += info.Size()
			}
			files = append(files, file)
		}
	}
	return files
}

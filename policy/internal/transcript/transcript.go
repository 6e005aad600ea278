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
	"strings"
	"unicode/utf16"

	"sandline/policy/internal/config"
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
	Tool  string
	Input map[string]any
	// Time is in UTC, as in "2026-01-02T15:04:05.000Z", so that times compare as text.
	Time    string
	Outcome Outcome
	// Sandboxed is nil if the record does not say.
	Sandboxed *bool
	// Dir is the shell's folder at the time, and Mode the permission mode, if it was recorded.
	Dir, Mode string
	// Skill and Agent name what the call was made under.
	Skill, Agent string
	// Later is set once the conversation has run a shell command.
	Later bool
}

// Options say what to read, and take the results.
type Options struct {
	// Since leaves out earlier calls. It is a prefix of a Call's Time.
	Since  string
	OnCall func(*Call)
	// OnProgress, if set, is told how many bytes have been read.
	OnProgress func(done, total int64)
}

// Tally says what was read, and what was not.
type Tally struct {
	Sessions int
	// Malformed rows are not JSON of the known shape, and TooLong ones are past MaxRow.
	Malformed, TooLong          int
	UnknownType, UnknownVersion int
	Unreadable                  []Unreadable
}

// Skipped is the number of rows that could have held a call, and were not understood.
func (t Tally) Skipped() int { return t.Malformed + t.TooLong + t.UnknownType + t.UnknownVersion }

// Unreadable is a file or folder that could not be read to its end.
type Unreadable struct {
	Path string
	Err  error
}

// Folder is where the conversations that started in the project are kept.
func Folder(s *config.Settings) string {
	const longest = 200 // past this, Claude Code cuts the name and adds a hash
	projects, name := path.Join(s.ConfigDir, "projects"), slug(s.Dir)
	if len(name) > longest {
		entries, _ := s.Disk.ReadDir(projects)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), name[:longest]) {
				return path.Join(projects, entry.Name())
			}
		}
	}
	return path.Join(projects, name)
}

// slug turns each UTF-16 unit but a letter or digit into a dash.
func slug(dir string) string {
	var name strings.Builder
	for _, c := range dir {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
			name.WriteRune(c)
		} else {
			name.WriteString(strings.Repeat("-", utf16.RuneLen(c)))
		}
	}
	return name.String()
}

// Read goes through the project's conversations, each followed by its subagents'. It fails only
// if ctx ends.
func Read(ctx context.Context, s *config.Settings, options Options) (Tally, error) {
	r := &reader{Options: options, ctx: ctx, settings: s, seed: maphash.MakeSeed(), firstSeenIn: map[uint64]int32{}}
	var sessions [][]string
	for _, file := range r.list(Folder(s)) {
		sessions = append(sessions, append([]string{file}, r.list(strings.TrimSuffix(file, ".jsonl")+"/subagents")...))
	}
	for _, files := range sessions {
		r.session = session{}
		for i, file := range files {
			r.readFile(file, i > 0)
		}
		if r.session.calls > 0 {
			r.tally.Sessions++
		}
	}
	return r.tally, ctx.Err()
}

// list gives the transcripts in a folder, and adds their sizes to the total.
func (r *reader) list(dir string) []string {
	entries, err := r.settings.Disk.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.tally.Unreadable = append(r.tally.Unreadable, Unreadable{dir, err})
	}
	var files []string
	for _, entry := range entries {
		if file := path.Join(dir, entry.Name()); strings.HasSuffix(file, ".jsonl") {
			if info, err := r.settings.Disk.Stat(file); err == nil {
				r.total += info.Size()
			}
			files = append(files, file)
		}
	}
	return files
}

package transcript

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

const (
	// MaxRow is the length in bytes past which a row is skipped.
	MaxRow = 16 << 20
	// A call waits for its result while the waiting calls are within both limits.
	maxWaiting, maxWaitingBytes = 256, 8 << 20
	progressStep                = 1 << 20
)

type reader struct {
	Options
	ctx      context.Context
	settings *config.Settings
	tally    Tally
	session  session
	// tops are the project's folders, and own holds the transcripts of the start folder.
	tops  []string
	own   string
	signs [][]byte
	// newest is the transcript that changed last.
	newest fs.FileInfo

	done, reported, total int64
	buffer                *bufio.Reader
	longRow               []byte

	// A resumed conversation starts with a copy of the old one. firstSeenIn maps each reply's
	// hash to the number of its first file, so that copies count once.
	seed        maphash.Seed
	firstSeenIn map[uint64]int32
	fileNumber  int32

	// waiting holds the calls in order, from the oldest that has no result yet.
	waiting      []*waitingCall
	waitingBytes int
}

type waitingCall struct {
	Call
	size     int
	answered bool
}

// session is what a conversation shares with its subagents.
type session struct {
	id, folder string
	calls      int
	// dir is set by its first row that belongs to the project. Until then, foreign marks another project's.
	dir     string
	foreign bool
	modes   []modeChange
	// firstCommand is when its first shell command ended.
	firstCommand string
}

type modeChange struct{ time, mode string }

func (s *session) modeAt(time string) string {
	for _, change := range slices.Backward(s.modes) {
		if change.time <= time {
			return change.mode
		}
	}
	return ""
}

func (r *reader) readFile(name string, subagent bool) {
	file, err := r.settings.Disk.Open(name)
	if err != nil {
		r.tally.Unreadable = append(r.tally.Unreadable, Unreadable{name, err})
		return
	}
	defer file.Close()
	if r.fileNumber++; r.buffer == nil {
		r.buffer = bufio.NewReaderSize(nil, 256<<10)
	}
	r.buffer.Reset(file)
	for err == nil && r.ctx.Err() == nil {
		var line []byte
		if line, err = r.nextLine(); len(line) > 0 && !r.passesOver(line) {
			r.readRow(line, subagent)
		}
		if r.OnProgress != nil && (r.done-r.reported >= progressStep || err != nil) {
			r.reported = r.done
			r.OnProgress(r.done, max(r.done, r.total))
		}
	}
	for len(r.waiting) > 0 {
		r.release()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.tally.Unreadable = append(r.tally.Unreadable, Unreadable{name, err})
	}
}

// nextLine gives a line that is valid until the next call. It is empty if blank or too long.
func (r *reader) nextLine() ([]byte, error) {
	line, err := r.buffer.ReadSlice('\n')
	length := len(line)
	if errors.Is(err, bufio.ErrBufferFull) {
		whole := append(r.longRow[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = r.buffer.ReadSlice('\n')
			if length += len(line); length <= MaxRow {
				whole = append(whole, line...)
			}
		}
		line, r.longRow = whole, whole
	}
	if r.done += int64(length); length > MaxRow {
		if !r.passesOver(line) {
			r.tally.TooLong++
		}
		return nil, err
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
}

func (r *reader) readRow(line []byte, subagent bool) {
	row, err := parseRow(line)
	switch {
	case holdsNoCalls(row.Type, line), r.session.foreign && !mayHoldCall(line) && !InProject(r.tops, row.Dir):
		return
	case err != nil:
		r.tally.Malformed++
		return
	case row.Type != "user" && row.Type != "assistant":
		r.tally.UnknownType++
		return
	case !knownVersion(row.Version):
		r.tally.UnknownVersion++
		return
	}
	if r.settings.OS == "windows" {
		row.Dir = strings.ReplaceAll(row.Dir, `\`, "/")
	}
	s := &r.session
	if !r.place(&row) || row.Type == "assistant" && r.isCopy(&row) {
		return
	}
	if row.Type == "assistant" && row.Time >= r.Since {
		r.OnReply(s.id, s.dir, row.Time)
	}
	if row.Mode != "" && !subagent && row.Mode != s.modeAt(row.Time) {
		s.modes = append(s.modes, modeChange{row.Time, row.Mode})
	}
	for _, b := range row.Message.Content {
		if b.Type == "tool_use" && b.Name != "" {
			r.noteCall(&row, b, len(line))
		} else if b.Type == "tool_result" {
			r.noteResult(&row, b.Answers)
		}
	}
	for len(r.waiting) > 0 && (r.waiting[0].answered || len(r.waiting) > maxWaiting || len(r.waiting) > 1 && r.waitingBytes > maxWaitingBytes) {
		r.release()
	}
}

func (r *reader) isCopy(row *row) bool {
	if row.UUID == "" {
		return false
	}
	key := maphash.Comparable(r.seed, [2]string{row.UUID, row.Time})
	if first, seen := r.firstSeenIn[key]; seen {
		return first != r.fileNumber
	}
	r.firstSeenIn[key] = r.fileNumber
	return false
}

func (r *reader) noteCall(row *row, b block, size int) {
	if b.Input == nil {
		b.Input = map[string]any{}
	}
	s := &r.session
	r.waitingBytes += size
	r.waiting = append(r.waiting, &waitingCall{size: size, Call: Call{
		Conversation: s.id, ID: b.ID, Elsewhere: s.folder != r.own || s.dir != r.settings.Dir && slug(s.dir) == slug(r.settings.Dir),
		Tool: b.Name, Input: b.Input, Time: row.Time, Outcome: Unknown, Dir: row.Dir, Mode: s.modeAt(row.Time),
		Skill: row.Skill, Agent: row.Agent, Later: s.firstCommand != "" && s.firstCommand <= row.Time,
	}})
}

func (r *reader) noteResult(row *row, id string) {
	for _, call := range r.waiting {
		if call.ID != id || call.answered {
			continue
		}
		call.answered, call.End, call.Outcome, call.Sandboxed = true, row.Time, row.Permission.outcome(), row.Sandboxed
		if s := &r.session; call.Tool == "Bash" && call.Outcome.Ran() && (s.firstCommand == "" || row.Time < s.firstCommand) {
			s.firstCommand = row.Time
		}
		return
	}
}

// release hands over the oldest waiting call, with or without its result.
func (r *reader) release() {
	call := r.waiting[0]
	r.waiting[0], r.waiting, r.waitingBytes = nil, r.waiting[1:], r.waitingBytes-call.size
	if call.Time >= r.Since {
		r.session.calls++
		r.OnCall(&call.Call)
	}
}

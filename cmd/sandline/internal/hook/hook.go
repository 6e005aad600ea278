// Package hook answers the events of sandline's Claude Code plugin. It keeps the text of a session's
// configuration, and after each tool call says what has widened since.
package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"sandline/policy"
	"sandline/policy/message"
)

// An Event is what Claude Code gives a hook, less what we do not need.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
}

// An Answer tells the user and the agent.
type Answer struct {
	ForUser  string `json:"systemMessage"`
	ForAgent struct {
		Event string `json:"hookEventName"`
		Text  string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

// Handle gives nil if there is nothing to say. What it keeps goes in dataDir.
func Handle(event Event, in policy.Input, dataDir string) (*Answer, error) {
	record := filepath.Join(dataDir, "session-"+url.QueryEscape(event.Session)+".json")
	if event.Name == "SessionEnd" {
		return nil, os.RemoveAll(record)
	}
	now := policy.Load(in)
	texts := textsOf(now)
	earlier, err := readRecord(record)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, writeRecord(record, texts)
	case err != nil || maps.EqualFunc(earlier, texts, bytes.Equal) || event.Name == "SessionStart":
		return nil, err // a start after compaction must not swallow a change
	}
	before := map[string]string{}
	for path := range texts {
		before[path] = ""
	}
	for path, text := range earlier {
		before[path] = string(text)
	}
	return answer(event, in, now.Diff(before).Changes), writeRecord(record, texts)
}

// textsOf leaves out ~/.claude.json, which is large and changes at every turn.
func textsOf(s *policy.Snapshot) map[string][]byte {
	texts := map[string][]byte{}
	for _, f := range s.Files() {
		if f.Exists && f.Kind != "state" {
			texts[f.Path] = f.Encode(f.Text)
		}
	}
	return texts
}

func readRecord(file string) (texts map[string][]byte, err error) {
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &texts)
	}
	return texts, err
}

// writeRecord makes a file that only the user can read, since settings can hold secrets. It appears
// whole, because the hooks of parallel calls run at once.
func writeRecord(file string, texts map[string][]byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(file), "draft-")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(draft).Encode(texts), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return os.Rename(draft.Name(), file)
}

const mostChanges = 10

func answer(event Event, in policy.Input, changes []policy.Change) *Answer {
	printer := message.Printer{Language: message.LanguageOf(in.Language)}
	var lines []string
	for _, change := range changes {
		line := message.New("hook.change", message.Text("summary", change.Summary))
		if at := change.Source.Location; at.File != "" {
			place := fmt.Sprintf("%s:%d", message.FromFolder(at.File, in.Dir), at.Line)
			line = message.New("hook.change-at", message.Text("summary", change.Summary), message.Text("place", place))
		}
		if change.Direction != "narrowed" {
			lines = append(lines, printer.Escaped(line))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	if more := len(lines) - mostChanges; more > 0 {
		lines = append(lines[:mostChanges], printer.Text(message.New("hook.more", message.Number("count", more))))
	}
	list := strings.Join(lines, "\n")
	a := &Answer{ForUser: printer.Text(message.New("hook.for-user", message.Text("changes", list)))}
	a.ForAgent.Event, a.ForAgent.Text = event.Name, printer.Text(message.New("hook.for-agent", message.Text("changes", list)))
	return a
}

package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"sandline/exec/event"
	"sandline/exec/recorder"
	"sandline/policy/record"
)

const callsInSession = 200

// history measures how time and memory grow with the number of sessions, half of which were confined.
func (b bench) history() error {
	var trials []trial
	var peak float64
	for _, count := range []int{100, 1000} {
		home := fmt.Sprint("history-", count)
		if err := b.writeSessions(home, b.Path("project"), count); err != nil {
			return err
		}
		trials = append(trials, func() (float64, error) {
			cmd := b.Command("project", "env", "HOME="+b.Path(home), b.sandline, "history")
			output, err := cmd.Output()
			if want := fmt.Sprintf("Of %d sessions, sandline confined %d,", count, count/2); err != nil || !strings.HasPrefix(string(output), want) {
				return 0, errors.Join(err, fmt.Errorf("want %q, got %.200s", want, output))
			}
			peak = max(peak, peakMB(cmd.ProcessState))
			return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), nil
		})
	}
	took, err := medians(3, trials...)
	if err != nil {
		return err
	}
	row(fmt.Sprintf("`history`, 1,000 sessions of %d calls, CPU time", callsInSession), fmt.Sprintf("%s, %.0f MB", ms(took[1]), peak),
		"100 sessions, "+ms(took[0]), fmt.Sprintf("%.1fx the time", took[1]/took[0]))
	return nil
}

func (b bench) writeSessions(home, project string, count int) error {
	folder := home + "/.claude/projects/" + regexp.MustCompile("[^a-zA-Z0-9]").ReplaceAllString(project, "-")
	for session := range count {
		start := time.Now().Add(time.Duration(session-count) * time.Hour)
		id, rows, events := fmt.Sprint("conversation-", session), &strings.Builder{}, []event.Event{{Kind: event.SessionStart, Time: start}}
		events = append(events, event.Event{Kind: event.Conversation, Time: start, ID: id})
		for call := range callsInSession {
			at, command := start.Add(time.Duration(call)*time.Second), fmt.Sprintf("go test ./pkg%d -run Test%d", call, session)
			head := fmt.Sprintf(`"version":"2.1.358","cwd":%q,"timestamp":%q`, project, at.UTC().Format(record.TimeLayout))
			fmt.Fprintf(rows, `{"type":"assistant",%s,"uuid":"%s-%d","message":{"content":[{"type":"tool_use","id":"t%[3]d","name":"Bash","input":{"command":%q}}]}}`+"\n", head, id, call, command)
			fmt.Fprintf(rows, `{"type":"user",%s,"message":{"content":[{"type":"tool_result","tool_use_id":"t%d","content":%q}]},"sandboxed":false,"permissionDecision":{"decision":"accept","source":"config"}}`+"\n",
				head, call, strings.Repeat("ok\n", 200))
			events = append(events, event.Event{Kind: event.Start, Time: at, Program: call + 2, Source: event.FromCommand, ID: fmt.Sprint("t", call), Command: command}, event.Event{Kind: event.Exit, Time: at, Program: call + 2})
		}
		err := b.Write(folder+"/"+id+".jsonl", rows.String())
		if err == nil && session%2 == 0 {
			err = writeRecord(recorder.Options{StateDir: b.Path(home + "/.local/state/sandline"), Dir: project, Now: func() time.Time { return start }}, events)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeRecord(options recorder.Options, events []event.Event) error {
	r, err := recorder.Open(options)
	if err != nil {
		return err
	}
	_ = r.Never(nil) // Close gives any failure
	for _, e := range events {
		_ = r.Write(e)
	}
	return r.Close()
}

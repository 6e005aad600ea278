package server

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/flow"
)

const (
	maxCapturedOutput = 1 << 20
	maxCapturedEvents = 1000
	maxShownLines     = 10
	maxShownBytes     = 2000
)

type runArgs struct {
	commandSpec
	Quiet bool `json:"quiet"`
}

// capturedRun is the answer of the run command.
type capturedRun struct {
	runResult
	Stdout    string     `json:"stdout"`
	Stderr    string     `json:"stderr"`
	Truncated bool       `json:"truncated"`
	Events    []decision `json:"events"`
	Notes     []string   `json:"notes"`
}

// runToEnd runs a command for an editor that has no terminal of ours.
func (s *session) runToEnd(args *runArgs) (any, error) {
	j, err := s.newJob(args.commandSpec, nil)
	if err != nil {
		return nil, err
	}
	var captured capturedRun
	stdout, stderr := &flow.Tail{Limit: maxCapturedOutput}, &flow.Tail{Limit: maxCapturedOutput}
	j.program.Stdout, j.program.Stderr = stdout, stderr
	j.options.Ask = s.asker(j.folder, nil)
	j.options.OnEvent = s.listener(j,
		func(d decision) { captured.Events = appendCapped(captured.Events, d) },
		func(note string) { captured.Notes = appendCapped(captured.Notes, note) })

	return dispatch.Later(func(ctx context.Context) (_ any, err error) {
		if captured.runResult, err = s.execute(ctx, j); err != nil {
			return nil, err
		}
		captured.Stdout, captured.Stderr = stdout.String(), stderr.String()
		captured.Truncated = stdout.Truncated() || stderr.Truncated()
		if !args.Quiet {
			s.notify(ctx, protocol.MethodWindowShowMessage, s.outcome(&captured))
		}
		return &captured, nil
	}), nil
}

func appendCapped[T any](list []T, item T) []T {
	if len(list) == maxCapturedEvents {
		return list
	}
	return append(list, item)
}

func (s *session) outcome(c *capturedRun) *protocol.ShowMessageParams {
	shown := &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo}
	if c.ExitCode != 0 {
		shown.Type = protocol.MessageTypeWarning
	}
	lines := []string{s.say(message.New("server.exited", message.Number("status", c.ExitCode)))}
	for _, text := range []string{c.Stdout, c.Stderr, strings.Join(c.Notes, "\n")} {
		if text = strings.TrimSpace(text[max(len(text)-maxShownBytes, 0):]); text != "" {
			all := strings.Split(text, "\n")
			lines = append(lines, all[max(len(all)-maxShownLines, 0):]...)
		}
	}
	shown.Message = message.EscapeForEditor(strings.Join(lines, "\n"))
	return shown
}

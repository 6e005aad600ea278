package server

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.lsp.dev/protocol"

	"sandline/exec"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
)

// awaitEveryProcess gives all of a program's processes their time to clean up. The sandbox ends with the
// first of them, and one such as npm dies of SIGTERM at once. The null signal finds the rest.
func awaitEveryProcess(p *exec.Program) {
	const trap = "trap 'while kill -0 -1 2>/dev/null; do sleep 0.05; done; exit 143' TERM; "
	for _, word := range p.Argv {
		p.Command += message.ShellWord(word) + " "
	}
	if p.Command != "" {
		p.Command, p.Argv = trap+p.Command, nil
	}
}

// awaitPorts lets a restarted task wait for the run before it, which holds its ports while it cleans up.
func (s *session) awaitPorts(ctx context.Context, r *run) {
	s.mu.Lock()
	others := slices.Collect(maps.Values(s.runs))
	s.mu.Unlock()
	for _, other := range others {
		request := other.request.Load()
		if other != r && request != nil && (*request).Err() != nil && slices.ContainsFunc(other.ports, func(port int) bool { return slices.Contains(r.ports, port) }) {
			select {
			case <-other.ended:
			case <-ctx.Done():
			}
		}
	}
}

// terminate asks the command to end, and kills it if it has not done so in time.
func (r *run) terminate(grace time.Duration) {
	if grace > 0 {
		select {
		case r.signals <- syscall.SIGTERM:
		default:
		}
	}
	time.AfterFunc(grace, func() { r.abort(nil) })
}

type inputParams struct {
	runID
	Data []byte `json:"data"`
	EOF  bool   `json:"eof"`
}

func (s *session) input(params *inputParams) (any, error) {
	r := s.findRun(params.runID)
	if r == nil {
		return nil, nil
	}
	mark, err := r.input.Add(params.Data, params.EOF)
	if err != nil {
		r.abort(err)
		return nil, err
	}
	return dispatch.Later(func(ctx context.Context) (any, error) { return nil, r.input.Await(ctx, mark) }), nil
}

type terminalSize struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

func (t *terminalSize) check() error {
	if t != nil && (min(t.Cols, t.Rows) < 1 || max(t.Cols, t.Rows) > math.MaxUint16) {
		return fmt.Errorf("a terminal cannot have %d columns and %d rows", t.Cols, t.Rows)
	}
	return nil
}

type resizeParams struct {
	runID
	terminalSize
}

func (s *session) resize(params *resizeParams) error {
	r := s.findRun(params.runID)
	if err := params.check(); err != nil || r == nil {
		return err
	}
	select {
	case <-r.resizes: // Only the latest size matters.
	default:
	}
	r.resizes <- exec.Size(params.terminalSize)
	return nil
}

type signalParams struct {
	runID
	Signal protocol.LSPAny `json:"signal"`
}

func (s *session) signal(params *signalParams) error {
	signal, err := parseSignal(strings.Trim(string(params.Signal), `"`))
	r := s.findRun(params.runID)
	if err != nil || r == nil {
		return err
	}
	select {
	case r.signals <- signal:
		return nil
	default:
		return fmt.Errorf("run %s has too many signals waiting", params.key())
	}
}

func parseSignal(text string) (syscall.Signal, error) {
	const lastSignal = 64
	if number, err := strconv.Atoi(text); err == nil && number > 0 && number <= lastSignal {
		return syscall.Signal(number), nil
	}
	if signal := signalNamed("SIG" + strings.TrimPrefix(strings.ToUpper(text), "SIG")); signal != 0 {
		return signal, nil
	}
	return 0, fmt.Errorf("%.40q is not a signal", text)
}

type ackParams struct {
	runID
	Bytes int `json:"bytes"`
}

func (s *session) acknowledge(params *ackParams) error {
	if r := s.findRun(params.runID); r != nil {
		r.window.Acknowledge(params.Bytes)
	}
	return nil
}

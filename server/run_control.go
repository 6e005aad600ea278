package server

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.lsp.dev/protocol"

	"sandline/exec"
	"sandline/server/internal/dispatch"
)

// awaitChildren starts a command line. The sandbox ends with bash, which would otherwise die of
// SIGTERM at once and cut short the programs that are still cleaning up.
const awaitChildren = "trap 'wait; exit 143' TERM; "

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

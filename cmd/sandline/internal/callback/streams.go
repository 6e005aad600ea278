package callback

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"sync"

	"sandline/policy/message"
)

// A Host is the program that drives Claude Code over stream-json. As a reader and a writer it is
// Claude Code's standard input and output, with our requests and their answers taken out.
type Host struct {
	io.Reader
	printer message.Printer
	// prefix starts the ids of our requests. Claude Code never sees it, so it cannot ask in our name.
	prefix string
	// gone is closed when no answer can come any more.
	gone    chan struct{}
	waiting sync.Map // of chan response, by id

	mu      sync.Mutex
	out     io.Writer
	midLine bool
	// queued are our lines that wait for the end of one of Claude Code's.
	queued []byte
}

// Attach goes between the host's streams and Claude Code.
func Attach(in io.Reader, out io.Writer, printer message.Printer) *Host {
	toClaude, passOn := io.Pipe()
	h := &Host{Reader: toClaude, printer: printer, prefix: "sandline-" + rand.Text(), gone: make(chan struct{}), out: out}
	go func() {
		defer close(h.gone)
		for lines := bufio.NewReader(in); ; {
			line, err := lines.ReadBytes('\n')
			if len(line) > 0 && !h.takeAnswer(line) {
				_, _ = passOn.Write(line) // nothing closes the other end
			}
			if err != nil {
				passOn.CloseWithError(err)
				return
			}
		}
	}()
	return h
}

func (h *Host) takeAnswer(line []byte) bool {
	var frame struct {
		Type     string
		Response response
	}
	if !bytes.Contains(line, []byte(h.prefix)) || json.Unmarshal(line, &frame) != nil || frame.Type != "control_response" {
		return false
	}
	if waiter, found := h.waiting.LoadAndDelete(frame.Response.RequestID); found {
		waiter.(chan response) <- frame.Response
	}
	return true
}

// Write passes Claude Code's output on as it comes.
func (h *Host) Write(data []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(data) == 0 {
		return 0, nil
	}
	whole := data
	if end := bytes.IndexByte(data, '\n') + 1; end > 0 && len(h.queued) > 0 {
		whole, h.queued = bytes.Join([][]byte{data[:end], h.queued, data[end:]}, nil), nil
	}
	h.midLine = data[len(data)-1] != '\n'
	if _, err := h.out.Write(whole); err != nil {
		return 0, err
	}
	return len(data), nil
}

// send puts a line of ours between two of Claude Code's.
func (h *Host) send(frame map[string]any) error {
	line, err := json.Marshal(frame)
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if line = append(line, '\n'); h.midLine {
		h.queued = append(h.queued, line...)
		return nil
	}
	_, err = h.out.Write(line)
	return err
}

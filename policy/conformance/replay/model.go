package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"sandline/policy/conformance"
)

const prompt = "play the case"

type object = map[string]any

func callID(i int) string { return fmt.Sprintf("toolu_case_%d_", i) }

// mockModel is both the model API, which makes each case's tool call in turn, and an upstream
// proxy that plays every web host.
type mockModel struct {
	cases []conformance.Case

	mutex sync.Mutex
	// logOffsets holds the length of the sandbox log as each call was made.
	logOffsets []int
}

func (m *mockModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		playHost(w)
	case r.Method != http.MethodPost:
		fmt.Fprintln(w, "reached")
	case strings.HasSuffix(r.URL.Path, "/v1/messages"):
		body, _ := io.ReadAll(r.Body)
		m.reply(w, body)
	default:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"input_tokens": 1}`)
	}
}

// playHost accepts a tunnel and answers one plain request through it.
func playHost(w http.ResponseWriter) {
	conn, stream, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
	const tlsHandshake = 0x16
	if first, err := stream.Peek(1); err != nil || first[0] == tlsHandshake {
		return
	}
	if _, err := http.ReadRequest(stream.Reader); err == nil {
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 8\r\nConnection: close\r\n\r\nreached\n")
	}
}

func (m *mockModel) reply(w http.ResponseWriter, body []byte) {
	var request struct {
		Model string
		Tools []json.RawMessage
	}
	_ = json.Unmarshal(body, &request)
	next := 0
	for bytes.Contains(body, []byte(callID(next))) {
		next++
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if next < len(m.cases) && len(request.Tools) > 0 && bytes.Contains(body, []byte(prompt)) {
		m.noteCall(next)
		input := []byte("{}")
		if m.cases[next].Input != nil {
			input, _ = json.Marshal(m.cases[next].Input)
		}
		block = object{"type": "tool_use", "id": callID(next), "name": m.cases[next].ToolName(), "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": string(input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", stop, next), "type": "message", "role": "assistant", "model": request.Model,
			"content": []any{}, "stop_reason": nil, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}

func (m *mockModel) noteCall(i int) {
	log, _ := os.ReadFile(sandboxLog)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if i == len(m.logOffsets) {
		m.logOffsets = append(m.logOffsets, len(log))
	}
}

// current gives the index of the call under way.
func (m *mockModel) current() int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.logOffsets) - 1
}

// sandboxed reports whether bubblewrap ran a command during a call.
func (m *mockModel) sandboxed(i int) bool {
	log, _ := os.ReadFile(sandboxLog)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	offsets := append(m.logOffsets, len(log))
	for use := range strings.SplitSeq(string(log[offsets[i]:offsets[i+1]]), "\x00") {
		// Claude Code also starts one sandbox of its own, to list the environment's keys.
		if strings.Contains(use, "shell-snapshots") && !strings.Contains(use, "claude-code-env-keys") {
			return true
		}
	}
	return false
}

package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// Cue is the prompt that starts the calls. Claude Code's own side requests lack it.
const Cue = "play the case"

const leadID = "toolu_lead_"

type object = map[string]any

func callID(i int) string { return fmt.Sprintf("toolu_case_%d_", i) }

// Call is one use of a tool.
type Call struct {
	Tool  string
	Input map[string]any
}

// Bash is the call that runs a command.
func Bash(command string) Call { return Call{"Bash", object{"command": command}} }

// Skill is the Lead that invokes a skill.
func Skill(name string) *Call { return &Call{"Skill", object{"skill": name, "args": Cue}} }

// Agent is the Lead that has a subagent make the calls.
func Agent(name string) *Call {
	return &Call{"Agent", object{"subagent_type": name, "description": "case", "prompt": Cue, "run_in_background": false}}
}

// Model is an HTTP handler for one session. It is both the model API, which makes each call in turn,
// and an upstream proxy that plays every web host.
type Model struct {
	// Lead, if set, comes first, and what becomes of it is not reported.
	Lead  *Call
	Calls []Call
	// OnCall, if set, runs just before each of the Calls is made.
	OnCall func(i int)

	mutex    sync.Mutex
	led      bool
	made     int
	received []byte
}

// Environment points Claude Code at a Model that is served at the URL.
func Environment(url string) []string {
	return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=placeholder", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

// Saw reports whether the text was in any request to the model.
func (m *Model) Saw(text string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return bytes.Contains(m.received, []byte(text))
}

// current gives the index of the call under way, or -1 before the first.
func (m *Model) current() int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.made - 1
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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

func (m *Model) reply(w http.ResponseWriter, body []byte) {
	var request struct {
		Model string
		Tools []json.RawMessage
	}
	_ = json.Unmarshal(body, &request)
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	id, call := m.next(body, len(request.Tools) > 0)
	if call != nil {
		input := []byte("{}")
		if call.Input != nil {
			input, _ = json.Marshal(call.Input)
		}
		block = object{"type": "tool_use", "id": id, "name": call.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": string(input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", stop, id), "type": "message", "role": "assistant", "model": request.Model,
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

// next gives the call that answers a request, or nil if the turn is to end.
func (m *Model) next(body []byte, hasTools bool) (string, *Call) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.received = append(m.received, body...)
	i := 0
	for bytes.Contains(body, []byte(callID(i))) {
		i++
	}
	switch {
	case !hasTools || !bytes.Contains(body, []byte(Cue)) || i >= len(m.Calls):
		return "", nil
	case m.Lead != nil && !m.led:
		m.led = true
		return leadID, m.Lead
	case m.Lead != nil && m.Lead.Tool == "Agent" && bytes.Contains(body, []byte(leadID)):
		return "", nil // the parent must not make the calls in its subagent's place
	case i < m.made-1 || i < m.made && m.Lead != nil:
		return "", nil // a forked skill has made it
	}
	if i == m.made {
		if m.made++; m.OnCall != nil {
			m.OnCall(i)
		}
	}
	return callID(i), &m.Calls[i]
}

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"sandline/policy/conformance"
)

// session drives one run of Claude Code, and stands in for the user at its prompts.
type session struct {
	cases []conformance.Case
	model *mockModel
	calls []call
	// started is set once Claude Code has finished a turn.
	started bool
}

// call is what became of one tool call.
type call struct {
	asked, refused, answered bool
	text                     string
	askedHosts               []string
}

// event is a line of Claude Code's stream-json output.
type event struct {
	Type      string
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string
		Tool    string `json:"tool_name"`
		Input   object
	}
	Message struct{ Content json.RawMessage }
	Denials []struct {
		ID string `json:"tool_use_id"`
	} `json:"permission_denials"`
}

func (s *session) run(env []string) error {
	cmd := exec.Command(claudePath, strings.Fields("-p --verbose --input-format stream-json --output-format stream-json "+
		"--permission-prompt-tool stdio --no-session-persistence")...)
	if mode := s.cases[0].PermissionMode(); mode != "" {
		cmd.Args = append(cmd.Args, "--permission-mode", mode)
	}
	cmd.Dir, cmd.Env = s.cases[0].Dir(), append(env, "ANTHROPIC_API_KEY=placeholder", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	if len(s.cases) > 1 {
		// No call may move or stall the later ones.
		cmd.Env = append(cmd.Env, "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1", "BASH_DEFAULT_TIMEOUT_MS=1500")
	}
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	send, events := json.NewEncoder(stdin), json.NewDecoder(stdout)
	// A failed write shows as the end of the events.
	_ = send.Encode(object{"type": "user", "message": object{"role": "user", "content": prompt}})
	for !s.started {
		var line json.RawMessage
		if events.Decode(&line) != nil {
			break
		}
		var e event
		_ = json.Unmarshal(line, &e)
		if response := s.handle(e); response != nil {
			_ = send.Encode(object{"type": "control_response", "response": object{
				"subtype": "success", "request_id": e.RequestID, "response": response,
			}})
		}
	}
	stdin.Close()
	if len(s.cases) > 1 {
		_ = cmd.Process.Kill()
	}
	if err := cmd.Wait(); err != nil && s.model.current() < 0 {
		s.started = false
	}
	return nil
}

// handle notes an event, and gives the response if it is a prompt.
func (s *session) handle(e event) object {
	switch {
	case e.Type == "control_request" && e.Request.Subtype == "can_use_tool":
		return s.respond(e)
	case e.Type == "user":
		s.noteResults(e.Message.Content)
	case e.Type == "result":
		s.started = true
		for _, denial := range e.Denials {
			if c := s.find(denial.ID); c != nil {
				c.refused = true
			}
		}
	}
	return nil
}

// respond refuses every host. It approves a call unless that would only disturb later calls: where
// there may be a sandbox, running the command is what shows whether it is used.
func (s *session) respond(e event) object {
	c, refusal := &s.calls[s.model.current()], object{"behavior": "deny", "message": "no"}
	if host, ok := e.Request.Input["host"].(string); ok && e.Request.Tool == "SandboxNetworkAccess" {
		c.askedHosts = append(c.askedHosts, host)
		return refusal
	}
	c.asked = true
	if machine, _ := json.Marshal(s.cases[0].Machine); len(s.cases) > 1 && !bytes.Contains(machine, []byte("sandbox")) {
		return refusal
	}
	return object{"behavior": "allow", "updatedInput": e.Request.Input}
}

func (s *session) find(id string) *call {
	for i := range s.calls {
		if id == callID(i) {
			return &s.calls[i]
		}
	}
	return nil
}

func (s *session) noteResults(content json.RawMessage) {
	var parts []struct {
		ID      string `json:"tool_use_id"`
		Content json.RawMessage
	}
	_ = json.Unmarshal(content, &parts)
	for _, part := range parts {
		if c := s.find(part.ID); c != nil {
			if c.answered = true; json.Unmarshal(part.Content, &c.text) != nil {
				c.text = string(part.Content)
			}
		}
	}
}

func (s *session) result(i int) result {
	c := s.calls[i]
	answer := conformance.Answer{Decision: "allow"}
	switch {
	case !c.answered && !s.started:
		return result{Answer: conformance.Answer{Decision: "refuse-to-start"}}
	case !c.answered:
		return result{Error: "the tool gave no result"}
	case c.asked:
		answer.Decision = "ask"
	case c.refused, strings.Contains(c.text, "No such tool available"), strings.Contains(c.text, "denied by permission rule"):
		return result{Answer: conformance.Answer{Decision: "deny"}}
	}
	if strings.Contains(c.text, "<tool_use_error>") {
		return result{Error: "the tool refused its input before permissions decided"}
	}
	if s.cases[i].ToolName() == "Bash" {
		answer.Sandboxed = new(s.model.sandboxed(i))
	}
	if !s.cases[i].Run {
		return result{Answer: answer}
	}
	if answer.Sandboxed == nil || !*answer.Sandboxed {
		return result{Error: notSandboxed}
	}
	hosts := slices.Compact(slices.Sorted(slices.Values(c.askedHosts)))
	return result{Answer: conformance.Answer{Output: marked(c.text), AskedHosts: append([]string{}, hosts...)}}
}

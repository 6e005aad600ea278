package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
)

// Arguments make Claude Code talk to a Session. They go before any flag that takes several values.
func Arguments() []string {
	return strings.Fields("-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio")
}

// Session drives one turn of Claude Code, and stands in for the user at its prompts. It approves each
// tool call and refuses each host.
type Session struct {
	Model *Model
	// Prompt is what the user types. It must hold Cue, and is Cue if empty.
	Prompt string
	// Refuse answers no to the prompts for the model's Calls.
	Refuse bool
	// Remember, if set, is where each approval is saved as a rule, such as "localSettings".
	Remember string
	// Kill ends Claude Code after the turn, without waiting for commands left in the background.
	Kill bool

	// Outcomes holds what became of each of the model's Calls.
	Outcomes []Outcome
	// Started is set if Claude Code got as far as a turn.
	Started bool
}

// Outcome is what became of one tool call.
type Outcome struct {
	Asked, Refused, Answered bool
	// Text is the tool's result.
	Text       string
	AskedHosts []string
}

// event is a line of Claude Code's stream-json output.
type event struct {
	Type      string
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string
		Tool    string `json:"tool_name"`
		ID      string `json:"tool_use_id"`
		Input   object
	}
	Message struct{ Content json.RawMessage }
	Denials []struct {
		ID string `json:"tool_use_id"`
	} `json:"permission_denials"`
}

// Run starts a command that has Arguments and an Environment, and waits for the end of the turn.
// A failure of Claude Code itself is no error: see Started.
func (s *Session) Run(cmd *exec.Cmd) error {
	s.Outcomes = make([]Outcome, len(s.Model.Calls))
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	send, events := json.NewEncoder(stdin), json.NewDecoder(stdout)
	// A failed write shows as the end of the events.
	_ = send.Encode(object{"type": "user", "message": object{"role": "user", "content": cmp.Or(s.Prompt, Cue)}})
	for !s.Started {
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
	if s.Kill && s.Model.current() >= 0 {
		_ = cmd.Process.Kill()
	}
	if err := cmd.Wait(); err != nil && s.Model.current() < 0 {
		s.Started = false
	}
	return nil
}

// handle notes an event, and gives the response if it is a prompt.
func (s *Session) handle(e event) object {
	switch {
	case e.Type == "control_request" && e.Request.Subtype == "can_use_tool":
		return s.respond(e)
	case e.Type == "user":
		s.noteResults(e.Message.Content)
	case e.Type == "result":
		s.Started = true
		for _, denial := range e.Denials {
			if o := s.find(denial.ID); o != nil {
				o.Refused = true
			}
		}
	}
	return nil
}

func (s *Session) respond(e event) object {
	refusal := object{"behavior": "deny", "message": "no"}
	if host, ok := e.Request.Input["host"].(string); ok && e.Request.Tool == "SandboxNetworkAccess" {
		if i := s.Model.current(); i >= 0 {
			s.Outcomes[i].AskedHosts = append(s.Outcomes[i].AskedHosts, host)
		}
		return refusal
	}
	if o := s.find(e.Request.ID); o != nil {
		if o.Asked = true; s.Refuse {
			return refusal
		}
	}
	approval := object{"behavior": "allow", "updatedInput": e.Request.Input}
	if command, ok := e.Request.Input["command"]; ok && s.Remember != "" {
		rule := object{"toolName": e.Request.Tool, "ruleContent": command}
		approval["updatedPermissions"] = []object{{"type": "addRules", "rules": []object{rule}, "behavior": "allow", "destination": s.Remember}}
	}
	return approval
}

func (s *Session) find(id string) *Outcome {
	for i := range s.Outcomes {
		if id == callID(i) {
			return &s.Outcomes[i]
		}
	}
	return nil
}

func (s *Session) noteResults(content json.RawMessage) {
	var parts []struct {
		ID      string `json:"tool_use_id"`
		Content json.RawMessage
	}
	_ = json.Unmarshal(content, &parts)
	for _, part := range parts {
		if o := s.find(part.ID); o != nil {
			if o.Answered = true; json.Unmarshal(part.Content, &o.Text) != nil {
				o.Text = string(part.Content)
			}
		}
	}
}

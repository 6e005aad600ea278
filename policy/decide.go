package policy

import (
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Call is one use of a tool by the agent.
type Call struct {
	// Tool is a name such as "Bash", "Read" or "mcp__server__tool".
	Tool string
	// Input is the tool's input, as decoded JSON.
	Input map[string]any
	// Mode is one of Modes. Empty leaves it to permissions.defaultMode, and then to "default".
	Mode string
	// Via, if set, is what the call is made under: "skill:NAME" for a skill that the model has
	// invoked, "command:NAME" for one that the user has typed, or "agent:NAME".
	Via string
	// Later is set if the conversation has run a Bash command already, after which Claude Code
	// approves a few more lines that set a variable.
	Later bool
	// Inside asks Explain for the verdict under "sandline claude".
	Inside bool
}

func (c Call) internal() decide.Call {
	call := decide.Call{Tool: c.Tool, Input: c.Input, Mode: c.Mode, Later: c.Later}
	if via, valid := decide.ParseVia(c.Via); valid {
		call.Via = via
	}
	return call
}

// MainField names the input that says what the tool acts on: a command, a path or a URL. It is ""
// for other tools.
func (c Call) MainField() string { return rule.PrimaryParameter(c.Tool) }

// Validate finds the mistakes that would make a verdict on the call misleading.
func (c Call) Validate() error {
	subject, _ := c.Input[c.MainField()].(string)
	switch spelled := rule.ToolSpelled(c.Tool); {
	case c.Tool == "":
		return message.New("explain.no-tool").Err()
	case spelled != "" && spelled != c.Tool:
		return message.New("explain.unknown-tool", message.Text("tool", strconv.Quote(c.Tool)), message.Text("meant", spelled)).Err()
	case c.Mode != "" && c.Mode != "manual" && !slices.Contains(Modes(), c.Mode):
		return message.New("explain.unknown-mode", message.Text("mode", strconv.Quote(c.Mode)), message.Text("modes", strings.Join(Modes(), ", "))).Err()
	case c.Via != "" && c.internal().Via.Name == "":
		return message.New("explain.bad-via", message.Text("via", strconv.Quote(c.Via))).Err()
	case subject == "" && c.MainField() != "" && c.MainField() != "path":
		return message.New("explain.needs-field", message.Text("tool", c.Tool), message.Text("field", c.MainField())).Err()
	case c.Tool == "WebFetch" && !strings.Contains(subject, "://"):
		return message.New("explain.whole-url").Err()
	}
	return nil
}

// Modes lists the permission modes.
func Modes() []string {
	return decide.Modes()
}

// Verdict is what Claude Code would do with a call. Its texts have their secrets masked.
type Verdict struct {
	// Decision is "allow", "ask", "deny", "classifier" (auto mode's model decides) or "refuse-to-start".
	Decision string
	// Sandboxed reports whether a Bash call would run in the sandbox.
	Sandboxed bool
	// Mode is the permission mode that applied.
	Mode string
	// Because starts with what decided.
	Because []Reason
	// Parts holds each command of a compound Bash call.
	Parts []CommandPart
}

// CommandPart is one command of a compound call, judged as if the rest were allowed.
type CommandPart struct {
	Command  string
	Decision string
	Because  []Reason
}

// Reason is one link in the chain that leads to a decision.
type Reason struct {
	Text string
	// Rule is the permission rule behind the reason, if it is one.
	Rule string
	// Location is zero for built-in behaviour.
	Location Location
}

// Decide says what Claude Code would do with a call, and why. It runs nothing, hooks included.
func (s *Snapshot) Decide(call Call) Verdict {
	return s.verdict(decide.For(s.settings).Decide(call.internal()))
}

func (s *Snapshot) verdict(v decide.Verdict) Verdict {
	verdict := Verdict{Decision: string(v.Decision), Sandboxed: v.Sandboxed, Mode: v.Mode, Because: s.reasons(v.Because)}
	for _, part := range v.Parts {
		verdict.Parts = append(verdict.Parts, CommandPart{s.Mask(part.Command), string(part.Decision), s.reasons(part.Because)})
	}
	return verdict
}

func (s *Snapshot) reasons(chain []decide.Reason) []Reason {
	reasons, printer := make([]Reason, len(chain)), s.printer()
	for i, link := range chain {
		reasons[i] = Reason{Text: printer.Text(link.Message), Location: locate(link.Source)}
		if link.Rule != nil {
			reasons[i].Rule = s.Mask(link.Rule.Text)
		}
	}
	return reasons
}

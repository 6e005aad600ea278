// Package callback puts a session's questions to the Agent SDK's canUseTool callback, which the
// official editor extension shows as its own prompts.
package callback

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"sandline/exec/consent"
)

// The tools in whose name we ask. The first is Claude Code's own for a host, so that a callback which
// was written for its sandbox works unchanged.
const (
	hostTool  = "SandboxNetworkAccess"
	otherTool = "SandlineConsent"
)

// Offered reports whether Claude Code's arguments say that the host has a callback.
func Offered(args []string) bool {
	line := " " + strings.ReplaceAll(strings.Join(args, " "), "=", " ") + " "
	return !slices.ContainsFunc([]string{"--permission-prompt-tool stdio", "--input-format stream-json", "--output-format stream-json"},
		func(flag string) bool { return !strings.Contains(line, " "+flag+" ") })
}

// HasPerson reports whether the callback is known to show its questions to someone. Many a script's
// approves everything, which must not let a command out of the sandbox.
func HasPerson(getenv func(string) string) bool {
	return getenv("CLAUDE_CODE_ENTRYPOINT") == "claude-vscode" || getenv("SANDLINE_ASK") == "callback"
}

// Asker asks the callback about hosts, as Claude Code itself would, and about everything if a person
// is there. Other questions go to otherwise, which may be nil.
func (h *Host) Asker(person bool, otherwise consent.Asker) consent.Asker {
	return func(ctx context.Context, q consent.Question) consent.Answer {
		switch {
		case person || q.Kind == consent.Host:
			return h.ask(ctx, q)
		case otherwise != nil:
			return otherwise(ctx, q)
		}
		return consent.None
	}
}

type response struct {
	Subtype   string
	RequestID string `json:"request_id"`
	Response  struct {
		Behavior string
	}
}

func (h *Host) ask(ctx context.Context, q consent.Question) consent.Answer {
	id, answered := h.prefix+"-"+rand.Text(), make(chan response, 1)
	h.waiting.Store(id, answered)
	defer h.waiting.Delete(id)
	if h.send(map[string]any{"type": "control_request", "request_id": id, "request": h.requestFor(q)}) != nil {
		return consent.None
	}
	select {
	case r := <-answered:
		return r.answer(q)
	case <-ctx.Done():
		_ = h.send(map[string]any{"type": "control_cancel_request", "request_id": id}) // a host that is gone shows nothing
	case <-h.gone:
		if len(answered) > 0 {
			return (<-answered).answer(q)
		}
	}
	return consent.None
}

func (h *Host) requestFor(q consent.Question) map[string]any {
	text := h.printer.Text(q.Text)
	tool, input := otherTool, map[string]any{"kind": q.Kind, "subject": q.Subject}
	if q.Kind == consent.Host {
		tool, input = hostTool, map[string]any{"host": q.Subject}
	}
	for name, value := range map[string]string{"source": q.Source, "detail": q.Detail} {
		if value != "" {
			input[name] = value
		}
	}
	return map[string]any{
		"subtype": "can_use_tool", "tool_name": tool, "display_name": "sandline", "input": input, "tool_use_id": "sandline-" + rand.Text(),
		"title": text, "description": text, "suppress_always_allow_rule": true, "default_to_no": true,
	}
}

// answer takes a yes to a host for the rest of the session, as Claude Code does, and any other for once.
func (r response) answer(q consent.Question) consent.Answer {
	switch {
	case r.Subtype != "success":
		return consent.None
	case r.Response.Behavior != "allow":
		return consent.Deny
	case slices.Contains(q.Choices, consent.ForSession) && (q.Kind == consent.Host || !slices.Contains(q.Choices, consent.Once)):
		return consent.ForSession
	}
	return consent.Once
}

package claude

import (
	"context"
	"encoding/json"
	"io"
	"path"
	"regexp"
	"slices"
	"sync"

	"sandline/exec/claude/relay"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

const (
	maxHookInput  = 64 << 20
	maxHookErrors = 16 << 10
	// exitRefuse is the status by which a hook refuses. Claude Code carries on past any other failure.
	exitRefuse = 2
)

// hookInput is what Claude Code tells a hook.
type hookInput struct {
	Event        string         `json:"hook_event_name"`
	Conversation string         `json:"session_id"`
	Transcript   string         `json:"transcript_path"`
	Dir          string         `json:"cwd"`
	Mode         string         `json:"permission_mode"`
	Tool         string         `json:"tool_name"`
	CallID       string         `json:"tool_use_id"`
	Input        map[string]any `json:"tool_input"`
}

func readHookInput(from io.Reader) (input hookInput, err error) {
	err = json.NewDecoder(io.LimitReader(from, maxHookInput)).Decode(&input)
	return input, err
}

func (in hookInput) text(field string) string {
	text, _ := in.Input[field].(string)
	return text
}

// guards reports whether a refusal at this event keeps something from happening. At Stop, for one,
// it would make the agent go on for ever.
func (in hookInput) guards() bool {
	return slices.Contains([]string{"PreToolUse", "PermissionRequest", "UserPromptSubmit", "UserPromptExpansion", "PreSkillShellCommand", "ConfigChange"}, in.Event)
}

// errorText keeps the start of a hook's errors.
type errorText struct {
	mu   sync.Mutex
	text []byte
}

func (e *errorText) Write(data []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.text = append(e.text, data[:min(len(data), maxHookErrors-len(e.text))]...)
	return len(data), nil
}

func (e *errorText) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return string(e.text)
}

// mayMissHiddenPackage is for a failed import, which names no path. The package may lie in the closed home folder.
func (c *child) mayMissHiddenPackage(said string) bool {
	return missingPackage().MatchString(said) && c.tools.Load().Read(path.Join(c.options.Settings.Home, "a")).Decision != boundary.Allow
}

var missingPackage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`No module named|Cannot find (module|package) ['"][^/]`)
})

// runHook runs one of the user's hooks. One that might have refused, had sandline not been in its way, refuses.
func (c *child) runHook(ctx context.Context) relay.Answer {
	input, _ := c.readAhead() // without it the hook runs all the same
	c.calls.noteTranscript(input.Transcript)
	var said errorText
	c.Stderr = io.MultiWriter(c.Stderr, &said)
	answer, failure := c.run(ctx, c.asProgram())
	if answer.Code == 0 || answer.Code == exitRefuse || ctx.Err() != nil || !input.guards() {
		return answer
	}
	if failure.IsZero() && c.blocked.IsZero() && !c.mayMissHiddenPackage(said.String()) {
		return answer // it would have failed anyway
	}
	c.tell(message.New("claude.hook-stopped", message.Text("name", c.started.Name)))
	return relay.Answer{Code: exitRefuse}
}

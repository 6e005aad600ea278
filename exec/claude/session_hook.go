package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/exec/claude/relay"
	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// maxAnnounced bounds the calls that are remembered, since a refused one never runs.
const maxAnnounced = 64

// calls holds what the session's hook has heard.
type calls struct {
	mu            sync.Mutex
	conversations []string
	transcripts   []string // the folders of their transcripts
	announced     []call
}

// A call is a use of the Bash tool that Claude Code is about to make.
type call struct {
	id, command string
	// retry is set if the model asks to run it outside the sandbox.
	retry bool
}

type hookOutput struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// answerHook answers the session's own hook. Saying nothing leaves a call to Claude Code's own rules.
func (c *child) answerHook(ctx context.Context) relay.Answer {
	input, err := readHookInput(c.Stdin)
	if err != nil {
		c.tell(message.Of(err))
		return relay.Answer{Code: exitRefuse}
	}
	c.noteConversation(input.Conversation, input.Event == "SessionStart")
	c.calls.noteTranscript(input.Transcript)
	output := hookOutput{Event: input.Event}
	switch {
	case input.Event == "SessionStart":
		output.Context = c.Printer().Text(message.New("claude.to-the-model"))
	case input.Tool == "Bash":
		c.calls.announce(call{input.CallID, input.text("command"), input.Input["dangerouslyDisableSandbox"] == true})
		if c.settings.AutoAllows(input.Input, input.Mode, input.Dir) {
			output.Decision = "allow"
		}
	default:
		if refusal := c.judgeEdit(ctx, input); !refusal.IsZero() {
			output.Decision, output.Reason = "deny", "sandline: "+c.Printer().Escaped(refusal)
		}
	}
	if output != (hookOutput{Event: input.Event}) {
		_ = json.NewEncoder(c.Stdout).Encode(map[string]hookOutput{"hookSpecificOutput": output}) // it fails only if Claude Code has gone
	}
	return relay.Answer{}
}

// judgeEdit holds a file tool to the boundary as it is now, which can be narrower than the sandbox
// of Claude Code's process, and wider than it was at the start. It gives the reason for a refusal.
func (c *child) judgeEdit(ctx context.Context, input hookInput) (refusal message.Message) {
	file := cmp.Or(input.text("file_path"), input.text("notebook_path"))
	if !path.IsAbs(file) {
		file = path.Join(input.Dir, file)
	}
	c.takeAddedFolders(ctx)
	tools, err := c.refreshTools(c.settings)
	if err == nil && tools.Write(file).Decision != boundary.Allow && c.askForFolder(ctx, tools, file) {
		tools, err = c.refreshTools(c.settings)
	}
	if err != nil {
		return message.Of(err)
	}
	if access := tools.Write(file); access.Decision != boundary.Allow {
		return c.RefuseWrite(event.FromClaude, platform.RealPath(file), access)
	}
	return c.openToItself(tools, file)
}

// noteConversation reports each start of a conversation, and any other's first sighting.
func (c *child) noteConversation(id string, starts bool) {
	c.calls.mu.Lock()
	defer c.calls.mu.Unlock()
	known := slices.Contains(c.calls.conversations, id)
	if !known {
		c.calls.conversations = append(c.calls.conversations, id)
	}
	if starts {
		c.Emit(event.Event{Kind: event.Conversation, ID: id, Release: c.release(), Source: event.FromClaude})
	} else if !known && id != "" {
		c.Emit(event.Event{Kind: event.Conversation, ID: id, Release: c.release()})
	}
}

// release reads Claude Code's own word for it, which is as in "claude-code_2-1-358_harness".
func (c *child) release() string {
	if parts := strings.Split(environ.List(c.Env).Get("AI_AGENT"), "_"); len(parts) == 3 {
		return strings.ReplaceAll(parts[1], "-", ".")
	}
	return ""
}

// noteTranscript follows a conversation to another entry of "projects", as after /cd.
func (c *calls) noteTranscript(file string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if dir := path.Dir(file); path.Base(path.Dir(dir)) == "projects" && !slices.Contains(c.transcripts, dir) {
		c.transcripts = append(c.transcripts, dir)
	}
}

func (c *calls) transcriptFolders() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.transcripts)
}

func (c *calls) announce(next call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.announced = append(c.announced[max(0, len(c.announced)+1-maxAnnounced):], next)
}

// take finds the newest call of a command, and forgets it and the older ones like it, which were refused.
func (c *calls) take(command string) (found call, announced bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.announced = slices.DeleteFunc(c.announced, func(other call) bool {
		if other.command == command {
			found, announced = other, true
		}
		return other.command == command
	})
	return found, announced
}

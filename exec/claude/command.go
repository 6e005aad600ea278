package claude

import (
	"context"

	"sandline/exec/claude/relay"
	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/policy/message"
)

// runCommand runs a command of the model's or the user's: in a sandbox, unless it wants out and a person agrees.
func (c *child) runCommand(ctx context.Context) relay.Answer {
	c.takeAddedFolders(ctx)
	program := c.asProgram()
	role := program.Role
	call, announced := c.calls.take(c.started.Typed)
	role.Source, role.Typed, role.CallID = event.FromCommand, c.started.Typed, call.id
	if why := c.whyOutside(call, announced); !why.IsZero() {
		if role.Outside = c.mayLeave(ctx, why); role.Outside {
			(*environ.List)(&role.Env).Unset(sessionVariable)
		}
	}
	answer, _ := c.run(ctx, program)
	return answer
}

// whyOutside says why Claude Code would not have run the command in its own sandbox, if it would not.
func (c *child) whyOutside(call call, announced bool) message.Message {
	switch typed := c.started.Typed; {
	case typed == "": // there would be nothing exact to ask about
	case c.settings.Excludes(typed, c.Dir):
		return message.New("outside.excluded")
	case call.retry && c.settings.AllowsRetries():
		return message.New("outside.retry")
	case call.retry:
		c.tell(message.New("outside.retries-off"))
	case !announced && c.interactive && c.typed.isShellEscape(typed):
		return message.New("outside.typed")
	}
	return message.Message{}
}

// mayLeave asks the person. No rule or mode has a say in it.
func (c *child) mayLeave(ctx context.Context, why message.Message) bool {
	answer := c.Ask(ctx, consent.Question{
		Kind: consent.Outside, Source: event.FromCommand, Subject: c.started.Typed, Choices: consent.YesOrNo(),
		Text:   message.New("outside.ask", message.Part("why", why), message.Text("dir", c.Dir)),
		Detail: c.started.Typed,
		Labels: map[consent.Answer]message.Message{consent.Once: message.New("outside.yes"), consent.Deny: message.New("outside.no")},
	})
	switch answer {
	case consent.None:
		c.tell(message.New("outside.nobody"))
	case consent.Deny:
		c.tell(message.New("outside.refused"))
	}
	return answer.Allows()
}

package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"go.lsp.dev/protocol"

	"sandline/exec/consent"
	"sandline/exec/editorlink"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

// asker gives the consent.Asker of a run. Terminal is as for ask.
func (s *session) asker(project workspace.Folder, terminal *runID) consent.Asker {
	return func(ctx context.Context, asked consent.Question) consent.Answer {
		name := s.workspace.NameOf(project)
		q := question{
			key:  fmt.Sprint(project.Real, " ", asked.Kind, " ", asked.Subject, " ", asked.Port, asked.Choices),
			text: message.New("run.ask-in-project", message.Text("project", name), message.Part("question", asked.Text), message.Text("detail", asked.Detail)),
		}
		if asked.Kind == consent.Host {
			q.text = message.New("server.ask-host", message.Text("project", name), message.Text("address", addressOf(asked)))
		}
		for _, choice := range asked.Choices {
			q.answers = append(q.answers, answer{string(choice), editorlink.Title(asked, choice)})
		}
		q.late = func(id string) {
			if consent.Answer(id) == consent.Always && asked.Kind == consent.Host {
				s.saveLate(asked)
			}
		}
		id, first := s.ask(ctx, q, terminal)
		if consent.Answer(id) == consent.Always {
			if !first {
				return consent.ForSession // the first run saves it
			}
			if asked.Kind == consent.Host {
				s.expectHost(asked.Host)
			}
		}
		return consent.Answer(id)
	}
}

func addressOf(q consent.Question) string { return net.JoinHostPort(q.Host, strconv.Itoa(q.Port)) }

func (s *session) saveLate(q consent.Question) {
	s.expectHost(q.Host)
	if err := q.Save(); err != nil {
		s.tell(protocol.MessageTypeError, message.New("server.host-not-saved", message.Text("host", q.Host), message.Part("cause", message.Of(err))))
	} else {
		s.tell(protocol.MessageTypeInfo, message.New("server.host-saved", message.Text("host", q.Host)))
	}
}

type staleParams struct {
	runID
	Stale bool `json:"stale"`
}

// askRestart lasts for as long as the terminal is stale, so that the client can still restart it
// after "Not now".
func (s *session) askRestart(ctx context.Context, r *run, id runID, project workspace.Folder) consent.Answer {
	ctx, restart := context.WithCancelCause(ctx)
	defer restart(nil)
	r.restart.Store(&restart)
	s.notify(ctx, "sandline/note", noteParams{id, s.say(message.New("server.stale"))})
	s.notify(ctx, "sandline/stale", staleParams{id, true})
	defer s.notify(s.serving, "sandline/stale", staleParams{id, false})

	picked, _ := s.ask(ctx, question{
		key:     project.Real,
		text:    message.New("server.ask-restart", message.Text("project", s.workspace.NameOf(project))),
		answers: []answer{{string(consent.Once), message.New("server.restart")}, {string(consent.Deny), message.New("server.not-now")}},
	}, nil)
	if consent.Answer(picked) != consent.Once {
		if <-ctx.Done(); !errors.Is(context.Cause(ctx), restartWanted{}) {
			return consent.None
		}
	}
	return consent.Once
}

type restartWanted struct{}

func (restartWanted) Error() string { return "restart" }

// restart does nothing to a terminal that is not stale.
func (s *session) restart(id *runID) error {
	if r := s.findRun(*id); r != nil && r.restart.Load() != nil {
		(*r.restart.Load())(restartWanted{})
	}
	return nil
}

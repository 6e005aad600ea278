package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"go.lsp.dev/protocol"

	"sandline/exec"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

const (
	answerOnce    = "once"
	answerForRun  = "run"
	answerAlways  = "always"
	answerDeny    = "deny"
	answerRestart = "restart"
	answerNotNow  = "later"
)

// hostAsker gives the AskHost of a run. Terminal is as for ask.
func (s *session) hostAsker(options exec.Options, project workspace.Folder, terminal *runID) func(context.Context, exec.HostQuestion) exec.HostAnswer {
	return func(ctx context.Context, host exec.HostQuestion) exec.HostAnswer {
		address := net.JoinHostPort(host.Host, strconv.Itoa(host.Port))
		q := question{
			key:     fmt.Sprint(project.Real, " ", host),
			text:    message.New("server.ask-host", message.Text("project", s.workspace.NameOf(project)), message.Text("address", address)),
			answers: []answer{{answerOnce, message.New("server.allow-once")}, {answerForRun, message.New("server.allow-for-run")}},
		}
		if host.CanSave {
			q.answers = append(q.answers, answer{answerAlways, message.New("server.allow-always")})
			q.late = func(id string) {
				if id == answerAlways {
					s.saveLate(options, host)
				}
			}
		}
		q.answers = append(q.answers, answer{answerDeny, message.New("server.deny")})

		switch id, first := s.ask(ctx, q, terminal); {
		case id == answerOnce:
			return exec.AllowOnce
		case id == answerAlways && first:
			s.expectHost(host.Host)
			return exec.AllowAlways
		case id == answerForRun || id == answerAlways:
			return exec.AllowForRun
		case id == answerDeny:
			return exec.Deny
		}
		return exec.NoAnswer
	}
}

func (s *session) saveLate(options exec.Options, host exec.HostQuestion) {
	s.expectHost(host.Host)
	if err := exec.SaveHost(options, host); err != nil {
		s.tell(protocol.MessageTypeError, message.New("server.host-not-saved", message.Text("host", host.Host), message.Part("cause", message.Of(err))))
	} else {
		s.tell(protocol.MessageTypeInfo, message.New("server.host-saved", message.Text("host", host.Host)))
	}
}

type staleParams struct {
	runID
	Stale bool `json:"stale"`
}

// restartAsker gives the AskRestart of a terminal. It lasts for as long as the terminal is stale,
// so that the client can still restart it after "Not now".
func (s *session) restartAsker(r *run, id runID, project workspace.Folder) func(context.Context, string) bool {
	return func(ctx context.Context, _ string) bool {
		ctx, restart := context.WithCancelCause(ctx)
		defer restart(nil)
		r.restart.Store(&restart)
		s.notify(ctx, "sandline/note", noteParams{id, s.say(message.New("server.stale"))})
		s.notify(ctx, "sandline/stale", staleParams{id, true})
		defer s.notify(s.serving, "sandline/stale", staleParams{id, false})

		picked, _ := s.ask(ctx, question{
			key:     project.Real,
			text:    message.New("server.ask-restart", message.Text("project", s.workspace.NameOf(project))),
			answers: []answer{{answerRestart, message.New("server.restart")}, {answerNotNow, message.New("server.not-now")}},
		}, nil)
		if picked == answerRestart {
			return true
		}
		<-ctx.Done()
		return errors.Is(context.Cause(ctx), restartWanted{})
	}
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

package server

import (
	"context"

	"go.lsp.dev/protocol"

	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

// adviceOf words a proposal's notes. Where the command line would name a command to run next, it gives
// that as an offer.
func (s *session) adviceOf(project *workspace.Project, p proposal) (notes []string, offers []protocol.Command) {
	for _, note := range p.Advice {
		switch note.ID {
		case "setup.sandbox-off":
			continue // qualifyDenial says it, with the remedy
		case "setup.only-for-run":
			offers = append(offers, newCommand(s.say(message.New("server.turn-sandbox-on")), commandInit, placeOf(project.Folder)))
		}
		notes = append(notes, s.quote(project.Mask(s.say(note.ForEditor()))))
	}
	return notes, offers
}

// refusal answers a command that cannot be carried out. A risky grant is offered again, with its risks
// beside the diff, to a client that shows one.
func (s *session) refusal(args *editArgs, err error) (any, error) {
	why := message.Of(err)
	if why.ID != "setup.risky" || !s.client.Reviews {
		return nil, s.failure(why)
	}
	forced := *args
	forced.Force, forced.Preview, forced.Reviewed = true, false, ""
	return &editResult{Notes: []string{s.show(why)}, Offers: []protocol.Command{newCommand(s.say(message.New("server.allow-anyway")), commandAllow, forced)}}, nil
}

// review has the client show a command's change, and run the command if the user agrees.
func (s *session) review(ctx context.Context, command protocol.Command) {
	s.notify(ctx, "sandline/review", command)
}

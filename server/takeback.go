package server

import (
	"context"
	"crypto/rand"
	"slices"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

const maxWidenings = 20

// A widening is a change from outside the editor that the user has been offered to take back.
type widening struct {
	id      string
	before  *policy.Snapshot
	after   *workspace.Project
	files   []string
	changes []policy.Change
}

func (s *session) remember(w *widening) *widening {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.id, s.widenings = rand.Text(), append(s.widenings[max(len(s.widenings)-maxWidenings+1, 0):], w)
	return w
}

// offerTakeBack shows what would change first: as a diff, or else as a list in a second dialog.
func (s *session) offerTakeBack(ctx context.Context, w *widening) error {
	if s.client.Reviews {
		s.review(ctx, newCommand(s.say(message.New("server.undo")), commandTakeBack, editArgs{place: placeOf(w.after.Folder), Row: w.id}))
		return nil
	}
	question := message.New("server.ask-take-back", message.List("changes", namesOf(w.changes)), message.ShortList("files", s.fileNames(w.files)))
	s.advise(question, option{message.New("server.take-back"), func(ctx context.Context) error {
		view, project := s.workspace.ViewWith(w.after.Folder)
		p, err := s.proposeTakeBack(project, w)
		if err == nil {
			_, err = s.apply(ctx, view, p.Title, p.Edits())
		}
		return err
	}})
	return nil
}

func (s *session) takeBack(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		s.mu.Lock()
		widenings := slices.Clone(s.widenings)
		s.mu.Unlock()
		i := slices.IndexFunc(widenings, func(w *widening) bool { return w.id == args.Row })
		if i < 0 {
			return proposal{}, message.New("server.row-gone").Err()
		}
		return s.proposeTakeBack(project, widenings[i])
	})
}

// proposeTakeBack refuses if a file has changed again, since the notice did not speak of that change.
func (s *session) proposeTakeBack(project *workspace.Project, w *widening) (proposal, error) {
	for _, file := range w.files {
		if was, is := w.after.Source(file), project.Source(file); is.Path == "" || is.Exists != was.Exists || is.Text != was.Text {
			return proposal{}, message.New("server.undo-too-late", message.Part("file", s.fileName(file))).Err()
		}
	}
	fix, _ := project.TakeBack(w.before, w.files) // it was possible for these same texts
	p := proposalOf(fix)
	for _, c := range w.changes {
		p.Advice = append(p.Advice, message.New("server.sentence", message.Part("text", describe(c))))
	}
	return p, nil
}

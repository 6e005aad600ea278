package server

import (
	"context"
	"slices"

	"sandline/policy/message"
)

// A question is put to the user once, however many runs wait for its answer.
type question struct {
	// key is equal for questions that one answer settles.
	key  string
	text message.Message
	// The last of the answers refuses. It also stands for one that was not offered.
	answers []answer
	// late, if set, gets an answer that comes when no run waits any more.
	late func(id string)
}

type answer struct {
	id    string
	title message.Message
}

type openQuestion struct {
	question
	settled chan struct{}
	// answer is "" if the question was dismissed.
	answer string

	// These are guarded by the session's lock.
	waiting   int
	hasDialog bool
	withdraw  func()
	collected bool
}

type askParams struct {
	runID
	Message string      `json:"message"`
	Answers []askAnswer `json:"answers"`
}

type askAnswer struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// ask waits for an answer, which is "" if there was none. With a terminal, the client shows the
// question there, and otherwise in a dialog. Of the runs that share an answer, one is first.
func (s *session) ask(ctx context.Context, q question, terminal *runID) (id string, first bool) {
	open := s.join(q, terminal == nil)
	if terminal != nil {
		asking, stop := context.WithCancel(ctx)
		defer stop()
		go s.askInTerminal(asking, open, *terminal)
	}
	select {
	case <-open.settled:
	case <-ctx.Done():
	}
	return s.leave(open)
}

func (s *session) join(q question, wantsDialog bool) *openQuestion {
	s.mu.Lock()
	open := s.questions[q.key]
	if open == nil {
		open = &openQuestion{question: q, settled: make(chan struct{})}
		s.questions[q.key] = open
	}
	open.waiting++
	wantsDialog = wantsDialog && !open.hasDialog
	open.hasDialog = open.hasDialog || wantsDialog
	s.mu.Unlock()

	if wantsDialog {
		withdraw := s.dialog(q.text, message.Each(q.answers, func(a answer) message.Message { return a.title }), func(picked int, dismissed bool) {
			s.mu.Lock()
			open.hasDialog = false
			s.mu.Unlock()
			switch {
			case dismissed:
				s.settle(open, "")
			case picked < 0:
				s.settle(open, q.answers[len(q.answers)-1].id)
			default:
				s.settle(open, q.answers[picked].id)
			}
		})
		s.mu.Lock()
		open.withdraw = withdraw
		s.mu.Unlock()
	}
	return open
}

// leave withdraws the question when the last run has left it.
func (s *session) leave(open *openQuestion) (id string, first bool) {
	s.mu.Lock()
	id, first, open.collected = open.answer, !open.collected, open.answer != ""
	open.waiting--
	dead := open.waiting == 0 && open.hasDialog
	if open.waiting == 0 && s.questions[open.key] == open {
		delete(s.questions, open.key)
	}
	s.mu.Unlock()
	if dead {
		open.withdraw()
	}
	return id, first
}

// settle takes an answer. One to a withdrawn question serves the same question asked anew, but its
// dismissal means nothing.
func (s *session) settle(asked *openQuestion, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch open := s.questions[asked.key]; {
	case open == asked || open != nil && id != "":
		open.answer = id
		delete(s.questions, open.key)
		close(open.settled)
	case id != "" && asked.late != nil && asked.answer == "":
		s.background(func(context.Context) { asked.late(id) })
	}
}

func (s *session) askInTerminal(ctx context.Context, open *openQuestion, terminal runID) {
	params := askParams{runID: terminal, Message: message.EscapeForEditor(s.say(open.text))}
	for _, a := range open.answers {
		params.Answers = append(params.Answers, askAnswer{a.id, s.say(a.title)})
	}
	var picked string
	err := s.call(ctx, "sandline/ask", params, &picked)
	if err != nil || !slices.ContainsFunc(open.answers, func(a answer) bool { return a.id == picked }) {
		picked = ""
	}
	if ctx.Err() == nil || picked != "" {
		s.settle(open, picked)
	}
}

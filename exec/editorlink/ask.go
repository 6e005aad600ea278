package editorlink

import (
	"context"

	"sandline/exec/consent"
	"sandline/policy/message"
)

// Ask is a consent.Asker. It gives None at once if no editor has the project open.
func (l *Link) Ask(ctx context.Context, q consent.Question) consent.Answer {
	return l.ask(ctx, q, false)
}

// Beside gives an Asker that asks on the terminal and in the editors at once. The first answer counts,
// and withdraws the question from the other place.
func (l *Link) Beside(terminal consent.Asker) consent.Asker {
	return func(ctx context.Context, q consent.Question) consent.Answer {
		ctx, withdraw := context.WithCancel(ctx)
		fromEditor := make(chan consent.Answer)
		go func() {
			answer := l.ask(ctx, q, true)
			withdraw()
			fromEditor <- answer
		}()
		answer := terminal(ctx, q)
		withdraw()
		if theirs := <-fromEditor; theirs != consent.None {
			return theirs
		}
		return answer
	}
}

// ask with patience outlasts the editors that pass, since another may yet come, as after a reload.
func (l *Link) ask(ctx context.Context, q consent.Question, patient bool) consent.Answer {
	l.search()
	a := &asking{question: word(q, l.printer), patient: patient, awaited: map[*editor]bool{}, answer: make(chan consent.Answer, 1)}
	l.mu.Lock()
	l.lastID++
	id, nobody := l.lastID, len(l.editors) == 0
	l.asking[id] = a
	for _, e := range l.editors {
		a.put(id, e)
	}
	l.mu.Unlock()
	defer l.withdraw(id)
	if nobody && !patient {
		return consent.None
	}
	select {
	case answer := <-a.answer:
		return answer
	case <-ctx.Done():
		return consent.None
	}
}

func (l *Link) withdraw(id int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.asking, id)
	for _, e := range l.editors {
		e.send(frame{ID: id})
	}
}

// asking is an open question.
type asking struct {
	question *Question
	patient  bool
	awaited  map[*editor]bool
	answer   chan consent.Answer
}

func (a *asking) put(id int, e *editor) {
	a.awaited[e] = true
	e.send(frame{ID: id, Question: a.question})
}

// take settles the question with the first answer, or with None once every editor has passed.
func (a *asking) take(e *editor, answer consent.Answer) {
	if delete(a.awaited, e); answer != consent.None || len(a.awaited) == 0 && !a.patient {
		select {
		case a.answer <- answer:
		default:
		}
	}
}

func word(q consent.Question, p message.Printer) *Question {
	worded := &Question{Kind: q.Kind, Source: q.Source, Text: p.Text(q.Text), Detail: p.Text(message.Verbatim(q.Detail))}
	for _, answer := range q.Choices {
		worded.Choices = append(worded.Choices, Choice{answer, p.Text(Title(q, answer))})
	}
	return worded
}

// Title gives the words for the button of one of a question's choices.
func Title(q consent.Question, choice consent.Answer) message.Message {
	if own, given := q.Labels[choice]; given {
		return own
	}
	return message.Keyed("link", string(choice))
}

package consent

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
)

func question() Question {
	return Question{Kind: Host, Subject: "a", Choices: []Answer{Once, ForSession, Always, Deny}, Save: func() error { return nil }}
}

func answering(answer Answer, asked *int) *Broker {
	return NewBroker(func(context.Context, Question) Answer { *asked++; return answer }, func(Question, Answer, error) {})
}

func TestWhichAnswersLast(t *testing.T) {
	for _, test := range []struct {
		answer     Answer
		keepDenial bool
		asked      int
	}{{Once, false, 2}, {ForSession, false, 1}, {Always, false, 2}, {Deny, false, 2}, {Deny, true, 1}, {None, true, 2}} {
		asked, q := 0, question()
		q.KeepDenial = test.keepDenial
		b := answering(test.answer, &asked)
		if first, second := b.Ask(t.Context(), q), b.Ask(t.Context(), q); first != test.answer || second != test.answer || asked != test.asked {
			t.Errorf("%+v: got %q and %q from %d questions", test, first, second, asked)
		}
	}
}

func TestAnAnswerCoversOneProgramOnly(t *testing.T) {
	asked, q := 0, question()
	b := answering(ForSession, &asked)
	b.Ask(t.Context(), q)
	q.Source = "server:db"
	if b.Ask(t.Context(), q); asked != 2 {
		t.Errorf("asked %d times", asked)
	}
}

func TestAnAnswerThatWasNotOfferedIsNone(t *testing.T) {
	q := question()
	q.Choices = YesOrNo()
	if got := answering(ForSession, new(0)).Ask(t.Context(), q); got != None {
		t.Errorf("got %q", got)
	}
}

func TestAGrantThatCannotBeSavedLastsForTheSession(t *testing.T) {
	q := question()
	q.Save = func() error { return errors.New("read-only") }
	if got := answering(Always, new(0)).Ask(t.Context(), q); got != ForSession {
		t.Errorf("got %q", got)
	}
}

func TestEqualQuestionsAreAskedOnceAndWithdrawnByTheLastToLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var showing []context.Context
		b := NewBroker(func(ctx context.Context, _ Question) Answer {
			showing = append(showing, ctx)
			<-ctx.Done()
			return Deny
		}, func(_ Question, answer Answer, _ error) {
			if answer != None {
				t.Errorf("a withdrawn question counted as %q", answer)
			}
		})
		var callers sync.WaitGroup
		var leave []context.CancelFunc
		for range 2 {
			ctx, cancel := context.WithCancel(t.Context())
			leave = append(leave, cancel)
			callers.Go(func() { b.Ask(ctx, question()) })
		}
		synctest.Wait()
		leave[0]()
		if synctest.Wait(); len(showing) != 1 || showing[0].Err() != nil {
			t.Errorf("%d questions, or withdrawn too soon", len(showing))
		}
		leave[1]()
		callers.Wait()
		b.Wait()
	})
}

package consent

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// A Broker asks one question at a time, asks equal questions once, and remembers the answers that
// last. Its methods are safe for concurrent use.
type Broker struct {
	ask      Asker
	onAnswer func(q Question, answer Answer, saveErr error)
	turn     chan struct{} // held by the question that is showing
	running  sync.WaitGroup

	mu      sync.Mutex
	open    map[key]*pending
	lasting map[key]Answer
}

// pending is shared by the callers that wait for one answer, and is withdrawn when the last has gone.
type pending struct {
	waiting  int
	withdraw context.CancelFunc
	answered chan struct{}
	answer   Answer
}

// NewBroker makes a broker. With a nil Asker every answer is None. onAnswer hears of each question
// that was not settled by an earlier answer, before any caller does.
func NewBroker(ask Asker, onAnswer func(q Question, answer Answer, saveErr error)) *Broker {
	return &Broker{ask: ask, onAnswer: onAnswer, turn: make(chan struct{}, 1), open: map[key]*pending{}, lasting: map[key]Answer{}}
}

// CanAsk reports whether there may be a person to ask.
func (b *Broker) CanAsk() bool { return b.ask != nil }

// Ask waits for an answer. It gives None if ctx ends first.
func (b *Broker) Ask(ctx context.Context, q Question) Answer {
	p, earlier := b.join(q)
	if p == nil {
		return earlier
	}
	defer b.leave(q.key(), p)
	select {
	case <-p.answered:
		return p.answer
	case <-ctx.Done():
		return None
	}
}

// ForgetDenials lets refused questions be asked again, as after a change of the settings.
func (b *Broker) ForgetDenials() {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.lasting, func(_ key, answer Answer) bool { return answer == Deny })
}

// Wait returns once the Asker has returned from every question, withdrawn ones included.
func (b *Broker) Wait() { b.running.Wait() }

// join gives the question to wait for, or else nil and the earlier answer.
func (b *Broker) join(q Question) (*pending, Answer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if answer, known := b.lasting[q.key()]; known {
		return nil, answer
	}
	p := b.open[q.key()]
	if p == nil {
		ctx, withdraw := context.WithCancel(context.Background())
		p = &pending{withdraw: withdraw, answered: make(chan struct{})}
		b.open[q.key()] = p
		b.running.Go(func() { b.settle(q, p, b.put(ctx, q)) })
	}
	p.waiting++
	return p, None
}

func (b *Broker) leave(k key, p *pending) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.waiting--; p.waiting == 0 {
		p.withdraw()
		b.forget(k, p)
	}
}

func (b *Broker) forget(k key, p *pending) {
	if b.open[k] == p {
		delete(b.open, k)
	}
}

func (b *Broker) put(ctx context.Context, q Question) Answer {
	if !q.Standing {
		b.turn <- struct{}{}
		defer func() { <-b.turn }()
	}
	if ctx.Err() != nil {
		return None
	}
	answer := None
	if b.ask != nil {
		answer = b.ask(ctx, q)
	}
	// A withdrawn question reads as a no on a terminal, which nobody meant.
	if !slices.Contains(q.Choices, answer) || answer == Deny && ctx.Err() != nil {
		answer = None
	}
	var saveErr error
	if answer == Always {
		if saveErr = q.Save(); saveErr != nil {
			answer = ForSession
		}
	}
	b.onAnswer(q, answer, saveErr)
	return answer
}

func (b *Broker) settle(q Question, p *pending, answer Answer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if answer == ForSession || answer == Deny && q.KeepDenial {
		b.lasting[q.key()] = answer
	}
	b.forget(q.key(), p)
	p.answer = answer
	close(p.answered)
}

package exec

import (
	"context"
	"sync"

	"sandline/exec/internal/proxy"
	"sandline/policy"
	"sandline/policy/message"
)

// questions asks the user about unlisted hosts, and remembers the answers.
type questions struct {
	settings *settings
	report   *reporter
	options  *Options
	turn     chan struct{} // held by the question that is showing
	running  sync.WaitGroup

	mu      sync.Mutex
	open    map[string]*question // by entry, as are the next two
	allowed map[string]bool      // until the run ends
	denied  map[string]*policy.Sandbox
}

// A question is shared by the connections that wait for it, and is withdrawn
// when the last of them has gone.
type question struct {
	waiting  int
	withdraw context.CancelFunc
	answered chan struct{}
	allowed  bool
}

func newQuestions(s *settings, report *reporter, o *Options) *questions {
	return &questions{
		settings: s, report: report, options: o, turn: make(chan struct{}, 1),
		open: map[string]*question{}, allowed: map[string]bool{}, denied: map[string]*policy.Sandbox{},
	}
}

// approve settles an unlisted host by an earlier answer, a new one, or a change
// of the settings while it waits.
func (qs *questions) approve(ctx context.Context, target proxy.Target) bool {
	entry := entryFor(target)
	q, allowed := qs.join(target, entry)
	if q == nil {
		return allowed
	}
	defer qs.leave(entry, q)
	for {
		b := qs.settings.current()
		if access, agreed := b.stricter(target.Host, target.Port); agreed && access.Decision != "ask" {
			return access.Decision == "allow"
		}
		select {
		case <-q.answered:
			return q.allowed
		case <-ctx.Done():
			return false
		case <-b.replaced:
		}
	}
}

// join returns the question to wait for, or else nil and the earlier answer.
func (qs *questions) join(target proxy.Target, entry string) (q *question, allowed bool) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if qs.allowed[entry] || qs.denied[entry] == qs.settings.current().Sandbox {
		return nil, qs.allowed[entry]
	}
	if q = qs.open[entry]; q == nil {
		ctx, withdraw := context.WithCancel(context.Background())
		q = &question{withdraw: withdraw, answered: make(chan struct{})}
		qs.open[entry] = q
		qs.running.Go(func() { qs.record(entry, q, qs.ask(ctx, target, entry)) })
	}
	q.waiting++
	return q, false
}

func (qs *questions) leave(entry string, q *question) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q.waiting--; q.waiting == 0 {
		q.withdraw()
		qs.forget(entry, q)
	}
}

func (qs *questions) forget(entry string, q *question) {
	if qs.open[entry] == q {
		delete(qs.open, entry)
	}
}

func (qs *questions) ask(ctx context.Context, target proxy.Target, entry string) HostAnswer {
	if qs.options.NoteWaiting {
		qs.report.note(message.New("run.waiting", message.Text("target", target.String())))
	}
	qs.turn <- struct{}{}
	defer func() { <-qs.turn }()
	if ctx.Err() != nil {
		return NoAnswer
	}
	answer := qs.options.AskHost(ctx, HostQuestion{Host: target.Host, Port: target.Port, CanSave: qs.settings.current().canSaveHosts()})
	switch {
	case answer == Deny && ctx.Err() != nil:
		return NoAnswer
	case answer == AllowAlways:
		if err := qs.settings.allowHost(target); err != nil {
			qs.report.note(message.New("run.not-saved", message.Text("entry", entry), message.Part("cause", message.Of(err))))
			return AllowForRun
		}
	}
	return answer
}

func (qs *questions) record(entry string, q *question, answer HostAnswer) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	switch answer {
	case AllowOnce, AllowAlways:
		q.allowed = true
	case AllowForRun:
		q.allowed, qs.allowed[entry] = true, true
	case NoAnswer:
	default:
		qs.denied[entry] = qs.settings.current().Sandbox
	}
	qs.forget(entry, q)
	close(q.answered)
}

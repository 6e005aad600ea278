package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"sandline/exec/checkpoint"
	"sandline/exec/event"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Checkpoints gives the store of the project that the settings are for.
func Checkpoints(in boundary.Input) (*checkpoint.Store, error) {
	in.Buffers = nil
	box, err := boundary.Load(in).Sandbox(boundary.Options{})
	if err != nil {
		return nil, err
	}
	return openCheckpoints(func() *boundary.Sandbox { return box })
}

func openCheckpoints(current func() *boundary.Sandbox) (*checkpoint.Store, error) {
	if box := current(); box.IsEveryones(box.Project(nil).Dir) {
		return nil, message.New("undo.home").Err()
	}
	return checkpoint.Open(current().Settings().StateDir(), func(added []string) checkpoint.Scope {
		p := current().Project(added)
		git := checkpoint.Repository{Root: p.Repository.Root, Dir: p.Repository.GitDir, CommonDir: p.Repository.CommonDir, Shared: p.SharesGit}
		return checkpoint.Scope{Dir: p.Dir, Git: git, Hidden: p.Hides, Rebuilt: p.Rebuilds, Protected: p.Protects, Rules: p.Rules()}
	}), nil
}

// undo is a session's use of the checkpoints. Its store is nil if there are none.
type undo struct {
	store     *checkpoint.Store
	preparing sync.WaitGroup

	// needed ends once a command waits for the first checkpoint.
	needed context.Context
	need   context.CancelFunc

	mu   sync.Mutex
	told map[checkpoint.Omission]bool
}

// headStart lets Claude Code start before the first checkpoint takes the processors to copy files.
const headStart = time.Second

func (s *Session) startUndo() {
	if !s.options.Undo {
		return
	}
	var err error
	if s.undo.store, err = openCheckpoints(func() *boundary.Sandbox { return s.settings.current().Sandbox }); err != nil {
		s.Note(message.Of(err))
		return
	}
	s.undo.needed, s.undo.need = context.WithCancel(s.stopped)
	s.undo.told = map[checkpoint.Omission]bool{}
}

// prepareUndo takes the first checkpoint in the background, while the user writes a first prompt.
func (s *Session) prepareUndo() {
	if s.undo.store == nil {
		return
	}
	s.undo.preparing.Go(func() {
		// The first command tries again, and reports a failure.
		box := s.settings.current().Sandbox
		_ = s.undo.store.Prepare(s.stopped, slices.DeleteFunc(box.AddedDirs(), box.IsEveryones), func(notKept []checkpoint.Omission) {
			for _, sentence := range checkpoint.NotKept(notKept) {
				s.Emit(event.Event{Kind: event.Note, Text: sentence, Topic: sentence.String()})
			}
			select {
			case <-time.After(headStart):
			case <-s.undo.needed.Done():
			}
		})
	})
}

// noteNotKept tells the user and the model, once, what a command could destroy for good.
func (r *running) noteNotKept(omissions []checkpoint.Omission) {
	r.undo.mu.Lock()
	defer r.undo.mu.Unlock()
	var fresh []checkpoint.Omission
	for _, o := range omissions {
		if !r.undo.told[o] {
			r.undo.told[o], fresh = true, append(fresh, o)
		}
	}
	for _, sentence := range checkpoint.NotKept(fresh) {
		r.noteOfUndo(sentence.String(), sentence)
	}
}

// beginCheckpoint covers a program, if it is a command. A failure costs the checkpoint, never the command.
func (r *running) beginCheckpoint(ctx context.Context, box *boundary.Sandbox) (end func()) {
	if r.undo.store == nil || r.program.Role != nil && r.program.Role.Source != event.FromCommand {
		return func() {}
	}
	for _, dir := range box.AddedDirs() {
		if box.IsEveryones(dir) {
			r.noteNotKept([]checkpoint.Omission{{Path: dir, Reason: checkpoint.Everyones}})
		} else {
			r.turn.added = append(r.turn.added, dir)
		}
	}
	if dir := platform.RealPath(r.workDir()); !r.undo.store.Covers(dir, box.AddedDirs()) {
		r.noteNotKept([]checkpoint.Omission{{Path: dir, Reason: checkpoint.Outside}})
	}
	r.undo.need()
	r.turn.beginning.Go(func() {
		r.nextCheckpoint(ctx, &checkpoint.Checkpoint{Command: cmp.Or(r.program.typed(), shellCheckpoint)})
	})
	// The agent's sandbox opens meanwhile. A lone one could add placeholders, which would pass for the user's files.
	if r.program.Role == nil || r.program.Role.Outside {
		r.turn.beginning.Wait()
	}
	return func() {
		r.turn.beginning.Wait()
		r.nextCheckpoint(ctx, nil)
	}
}

// A turn is the checkpoint that a program has open. A shell has one for each line that is typed.
type turn struct {
	mu   sync.Mutex
	open *checkpoint.Running
	// beginning must be waited for before the program starts.
	beginning sync.WaitGroup
	// added are the further working directories that each covers.
	added []string
}

// nextCheckpoint ends the program's checkpoint, and begins the next unless that is nil.
func (r *running) nextCheckpoint(ctx context.Context, next *checkpoint.Checkpoint) {
	r.turn.mu.Lock()
	defer r.turn.mu.Unlock()
	if open := r.turn.open; open != nil {
		r.turn.open = nil
		r.endCheckpoint(open)
	}
	if next == nil {
		return
	}
	next.Added = r.turn.added
	open, err := r.undo.store.Begin(ctx, *next)
	if err == nil {
		r.turn.open = open
		r.noteNotKept(open.NotKept)
	} else if ctx.Err() == nil {
		r.noteOfUndo("no checkpoint", message.New("undo.no-checkpoint", message.Part("cause", message.Of(err))))
	}
}

func (r *running) endCheckpoint(open *checkpoint.Running) {
	outcome, err := open.End()
	if err != nil {
		r.noteOfUndo("unfinished checkpoint", message.New("undo.unfinished", message.Part("cause", message.Of(err))))
	}
	if len(outcome.Lost) > 0 {
		r.noteOfUndo("", message.New("undo.lost", message.Part("command", message.Quoted(outcome.Checkpoint.Command)),
			message.ShortList("files", message.Each(outcome.Lost, message.Quoted)), message.Text("id", outcome.Checkpoint.ID)))
	}
	r.noteNotKept(outcome.NotKept)
}

func (r *running) noteOfUndo(topic string, text message.Message) {
	r.emit(event.Event{Kind: event.Note, Text: text, Topic: topic, ForUser: true})
}

package server

import (
	"context"
	"hash/maphash"
	"runtime"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"sandline/policy/message"
	"sandline/server/internal/workspace"
	"sandline/watch"
)

const (
	typingPause = 10 * time.Millisecond
	// saveTime lets the editor say that a change on disk was its own.
	saveTime = 300 * time.Millisecond

	// The search for nested projects rests for searchRest times as long as it took, and at least searchGap.
	searchRest = 200
	searchGap  = 5 * time.Second
)

// A signal holds a token while some work is due.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// diagnose keeps the client's diagnostics current. It never waits for typing to
// pause: edits that arrive during one round share the next.
func (s *session) diagnose(ctx context.Context) {
	watcher := watch.New(s.workspace.Reload)
	defer watcher.Close()
	p := &publisher{session: s, seed: maphash.MakeSeed(), sent: map[string]uint64{}}
	outside := &outsideChanges{session: s}
	var (
		view          *workspace.View
		watched       []*workspace.Project
		paused, saved <-chan time.Time
	)
	for {
		var step func()
		select {
		case <-ctx.Done():
			return
		case <-s.stale:
			paused = nil
			step = func() {
				view = s.workspace.View()
				p.publishDiagnostics(ctx, view)
				paused = time.After(typingPause)
			}
		case <-paused:
			// What can wait is done between keystrokes, where it delays no diagnostics.
			step = func() {
				p.publishStatus(ctx, view)
				p.publishChanges(ctx, view)
				if !slices.Equal(view.Projects, watched) {
					watched, saved = view.Projects, time.After(saveTime)
					watcher.Set(view.Watched())
					runtime.GC()
				}
			}
		case <-saved:
			step = func() { outside.review(view) }
		}
		if err := s.mux.Contain(func() error {
			if step(); view != nil {
				outside.meet(view)
			}
			return nil
		}); err != nil {
			// Silence would pass for settings without findings. The next change gets a new try.
			text := s.say(message.New("server.check-failed", message.Text("cause", err.Error())))
			p.publish(ctx, "failure", protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: text})
		}
	}
}

// search finds nested projects again and again, since a watch on every folder would cost far more.
// A project that holds an open file or a run is found at once.
func (s *session) search(ctx context.Context) {
	for {
		began := time.Now()
		s.workspace.Search()
		select {
		case <-ctx.Done():
			return
		case <-s.foldersChanged:
		case <-time.After(max(searchGap, searchRest*time.Since(began))):
		}
	}
}

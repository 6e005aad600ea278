package server

import (
	"context"
	"path"
	"time"

	"sandline/exec/recorder"
	"sandline/policy"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

const (
	// hoverPatience is how long a hover waits for the transcripts. A later one has the count.
	hoverPatience = 500 * time.Millisecond
	// Counts are kept for historyRest times as long as reading took, and at least historyGap.
	historyRest = 50
	historyGap  = time.Minute
)

// A usage is one reading of a project's transcripts, for hover.
type usage struct {
	read chan struct{}
	// These are set before read is closed.
	history *policy.History
	expires time.Time
}

func (u *usage) expired() bool {
	select {
	case <-u.read:
		return time.Now().After(u.expires)
	default:
		return false
	}
}

// loadSaved reads a project past the workspace's cache of the disk. That cache checks every answer again
// after each change, so it must not keep transcripts or the thousands of files in a file tree.
func (s *session) loadSaved(project workspace.Folder) *policy.Snapshot {
	input := s.machine
	input.Dir = project.Real
	return policy.Load(input)
}

func (s *session) readHistory(ctx context.Context, project workspace.Folder) (*policy.History, error) {
	snapshot := s.loadSaved(project)
	return snapshot.History(ctx, policy.HistoryOptions{Running: func(id string) bool { return recorder.Running(snapshot.StateDir(), id) }})
}

// usageOf gives a recent history, or nil while the transcripts are still being read.
func (s *session) usageOf(ctx context.Context, project workspace.Folder) *policy.History {
	s.mu.Lock()
	u := s.usage[project]
	if u == nil || u.expired() {
		u = &usage{read: make(chan struct{})}
		s.usage[project] = u
		s.background(func(ctx context.Context) {
			defer close(u.read)
			began := time.Now()
			u.history, _ = s.readHistory(ctx, project) // it fails only at shutdown
			u.expires = time.Now().Add(max(historyGap, historyRest*time.Since(began)))
		})
	}
	s.mu.Unlock()
	select {
	case <-u.read:
		return u.history
	case <-time.After(hoverPatience):
	case <-ctx.Done():
	}
	return nil
}

type historyArgs struct {
	place
	Show bool `json:"show,omitzero"`
}

type historyResult struct {
	Text string `json:"text"`
}

func (s *session) history(args *historyArgs) (any, error) {
	folder, err := s.projectArgument(args.place)
	if err != nil {
		return nil, err
	}
	return dispatch.Later(func(ctx context.Context) (any, error) {
		history, err := s.readHistory(ctx, folder)
		if err != nil {
			return nil, err
		}
		result := historyResult{history.Text(policy.HistoryStyle{})}
		if args.Show {
			err = s.showDocument(ctx, path.Base(folder.Given)+"-history.txt", result.Text)
		}
		return result, err
	}), nil
}

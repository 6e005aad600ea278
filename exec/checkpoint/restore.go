package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

const (
	// draftName is what a file is called while a restore writes it. Scans pass over it, and the
	// next attempt removes one that was left behind.
	draftName   = ".sandline-undo-draft"
	ownerAccess = 0o700
)

var errChangedLater = errors.New("changed later")

// A Result is what a restore did.
type Result struct {
	Files []File
	Left  []Omission
	// Checkpoint takes the restore back. It is nil if nothing changed.
	Checkpoint *Checkpoint
}

// HasFailures reports whether a file that the plan showed could not be restored.
func (r Result) HasFailures() bool {
	return slices.ContainsFunc(r.Left, func(o Omission) bool { return o.Reason == Failed || o.Reason == Damaged })
}

// Restore carries out a plan. It looks at the project again, and does nothing that the plan did not
// show. It replaces or removes only what the store holds, so it can itself be taken back.
func (s *Store) Restore(ctx context.Context, plan *Plan) (result Result, err error) {
	err = s.locked(ctx, func() error {
		r, err := s.record(plan.Checkpoint.ID)
		if err != nil {
			return err
		}
		running, err := s.begin(ctx, Checkpoint{Command: "sandline undo " + r.ID, Added: r.Added, Undoes: r.ID})
		if err != nil {
			return err
		}
		defer running.release()
		result, err = s.restore(ctx, r, plan)
		running.record.Interrupted = err != nil || slices.ContainsFunc(result.Left, func(o Omission) bool { return o.Reason == Failed })
		made, endErr := s.end(running)
		if made != nil {
			result.Checkpoint = &made.Checkpoint
		}
		return cmp.Or(err, endErr)
	})
	return result, err
}

// restore takes one round, and a further one after each that made something readable again.
func (s *Store) restore(ctx context.Context, r *record, plan *Plan) (result Result, err error) {
	shown, reopened := map[string]bool{}, map[string]bool{}
	for _, f := range plan.Files {
		shown[f.Path] = true
	}
	isApproved := func(name string) bool {
		return shown[name] || s.isGitObject(name) || slices.ContainsFunc(slices.Collect(s.parents(name)), func(dir string) bool { return reopened[dir] })
	}
	for resumes := plan.Resumes; ; resumes = true {
		p, err := s.plan(r, resumes)
		if err != nil {
			return result, err
		}
		p.holdTo(isApproved)
		w := &writer{Store: s, ctx: ctx, opened: map[string]stamp{}}
		w.carryOut(p.ordered())
		files, left := p.summary()
		result.Files, result.Left = append(result.Files, files...), left
		before := len(reopened)
		for _, step := range p.steps {
			if step.isDue() && step.reopens() {
				reopened[step.path] = true
			}
		}
		if len(reopened) == before || ctx.Err() != nil {
			return result, ctx.Err()
		}
		if err := s.refresh(ctx); err != nil {
			return result, err
		}
	}
}

// holdTo leaves alone what the user was not shown, and what the store turns out not to hold.
func (p *planner) holdTo(isApproved func(name string) bool) {
	for _, s := range p.steps {
		switch {
		case !s.isDue():
		case !isApproved(s.path):
			s.left = ChangedLater
		case !p.isSound(*s.want) || !p.isSound(*s.live):
			s.left = Damaged
		}
	}
	p.keepFullFolders()
}

// A writer makes a plan's changes. Each is one rename, removal or change of mode, so that a kill
// leaves every file either as it was or as it should be.
type writer struct {
	*Store
	ctx context.Context
	// opened holds the read-only folders that were made writable, each with the mode that it gets back.
	opened map[string]stamp
}

func (w *writer) carryOut(steps []*step) {
	for _, s := range slices.Backward(steps) {
		if s.removes() {
			w.attempt(s, w.remove)
		}
	}
	var files []*step
	for _, s := range steps {
		switch {
		case s.reopens():
			w.attempt(s, func(h folderHandle, name string, s *step) error { return h.setMode(name, s.live.stamp, s.want.mode) })
		case s.want.kind == directory:
			w.attempt(s, w.writeFolder)
		case s.want.kind != absent:
			files = append(files, s)
		}
	}
	// A file that comes back from deletion gets its old time. One that replaces another must look
	// new, or a build would keep what it made from the other; those keep only their order.
	slices.SortStableFunc(files, func(a, b *step) int { return cmp.Compare(a.want.modified, b.want.modified) })
	now := time.Now()
	for _, objects := range []bool{true, false} { // no ref may come back before its objects
		for i, s := range files {
			if w.isGitObject(s.path) != objects {
				continue
			}
			modified := s.want.modified
			if s.live.kind != absent && s.live.sum != s.want.sum {
				modified = now.Add(time.Duration(i-len(files)) * time.Microsecond).UnixNano()
			}
			w.attempt(s, func(h folderHandle, name string, s *step) error { return w.writeFile(h, name, s, modified) })
		}
	}
	w.closeFolders()
}

// attempt does one change in the step's folder, which is opened afresh, since a command may have moved it.
func (w *writer) attempt(s *step, change func(h folderHandle, name string, s *step) error) {
	if !s.isDue() {
		return
	}
	err := w.inFolder(path.Dir(s.path), func(h folderHandle) error {
		if err := cmp.Or(w.makeWritable(h, path.Dir(s.path)), w.ctx.Err()); err != nil {
			return err
		}
		return change(h, path.Base(s.path), s)
	})
	if errors.Is(err, errChangedLater) || errors.Is(err, fs.ErrExist) {
		s.left = ChangedLater
	} else if err != nil {
		s.left, s.err = Failed, err
	}
}

func (w *writer) inFolder(dir string, work func(folderHandle) error) error {
	h, err := w.openFolder(dir)
	if err != nil {
		return err
	}
	defer h.close()
	return work(h)
}

func (w *writer) makeWritable(h folderHandle, dir string) error {
	st, err := h.stat(".")
	if err != nil || st.mode&ownerAccess == ownerAccess || int(st.owner) != os.Geteuid() {
		return err
	}
	if _, known := w.opened[dir]; !known {
		w.opened[dir] = st
	}
	return h.setMode(".", st, st.mode|ownerAccess)
}

func (w *writer) closeFolders() {
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(w.opened))) {
		// It fails only for a folder that has since been removed or replaced.
		_ = w.inFolder(dir, func(h folderHandle) error { return h.setMode(".", w.opened[dir], w.opened[dir].mode) })
	}
}

// check makes sure, at the last moment, that a name still holds what the scan stored.
func check(h folderHandle, name string, expect *entry) error {
	st, err := h.stat(name)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case st.kind != expect.kind:
		return errChangedLater
	case st.kind == symlink:
		if target, err := h.readLink(name); err != nil || target != expect.target {
			return errChangedLater
		}
	case st.kind == regular && (st != expect.stamp || expect.recent):
		file, st, err := h.open(name)
		if err != nil {
			return errChangedLater
		}
		defer file.Close()
		if sum, _, err := digestOf(io.LimitReader(file, expect.size+1)); err != nil || sum != expect.sum || st.mode != expect.mode {
			return errChangedLater
		}
	}
	return nil
}

func (w *writer) remove(h folderHandle, name string, s *step) error {
	if err := check(h, name, s.live); err != nil {
		return err
	}
	if s.live.kind == directory {
		delete(w.opened, s.path)
		if inner, err := h.folder(name); err == nil {
			_ = inner.remove(draftName, regular) // there is seldom one
			inner.close()
		}
	}
	return h.remove(name, s.live.kind)
}

// writeFolder leaves the folder writable for what comes into it, until closeFolders.
func (w *writer) writeFolder(h folderHandle, name string, s *step) error {
	if s.live.kind != directory {
		if err := h.makeFolder(name, s.want.mode|ownerAccess); err != nil {
			return err
		}
		_ = h.setOwner(name, s.want.stamp) // only root can give files away
	}
	st, err := h.stat(name)
	if err != nil || st.kind != directory {
		return errChangedLater
	}
	delete(w.opened, s.path)
	if st.mode = s.want.mode; st.mode&ownerAccess != ownerAccess {
		w.opened[s.path] = st
	}
	return h.setMode(name, st, st.mode|ownerAccess)
}

func (w *writer) writeFile(h folderHandle, name string, s *step, modified int64) (err error) {
	_ = h.remove(draftName, regular) // there is seldom one
	defer func() {
		if err != nil {
			_ = h.remove(draftName, regular)
		}
	}()
	if s.want.kind == symlink {
		err = h.makeLink(draftName, s.want.target)
	} else {
		err = w.writeDraft(h, s.want)
	}
	if err != nil {
		return err
	}
	_ = h.setTime(draftName, modified) // some disks keep no times
	expect := s.live
	if s.removes() {
		expect = &entry{}
	}
	if err := check(h, name, expect); err != nil {
		return err
	}
	return h.rename(draftName, name)
}

func (w *writer) writeDraft(h folderHandle, e *entry) error {
	object, err := os.Open(w.objectPath(e.sum))
	if err != nil {
		return err
	}
	defer object.Close()
	draft, err := h.create(draftName)
	if err != nil {
		return err
	}
	_, err = io.Copy(draft, object)
	mode := e.mode
	if draft.Chown(int(e.owner), int(e.group)) != nil { // only root can give files away
		mode &^= 0o6000 // it must not run as a user that it did not run as
	}
	return errors.Join(err, setMode(draft, mode), draft.Close())
}

package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"sandline/policy/message"
)

// A Plan says what a restore would do.
type Plan struct {
	Checkpoint Checkpoint
	// Files are the changes that the restore would make: a file that was deleted is Added.
	Files []File
	// Left is what it would leave alone.
	Left []Omission
	// Running holds the commands that are still running in the project.
	Running []string
	// Resumes is set if a restore of this checkpoint was interrupted.
	Resumes bool
}

// Plan works out how to take a checkpoint back. With no id it is for the newest, or for the one
// whose restore was the newest and was interrupted.
func (s *Store) Plan(ctx context.Context, id string) (plan *Plan, err error) {
	if len(s.ids())+len(s.running()) == 0 { // a project that has no store does not get one now
		return nil, message.New("undo.none").Err()
	}
	err = s.locked(ctx, func() error {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		r, resumes, err := s.choose(id)
		if err != nil {
			return err
		}
		p, err := s.plan(r, resumes)
		if err != nil {
			return err
		}
		plan = &Plan{Checkpoint: r.Checkpoint, Resumes: resumes}
		plan.Files, plan.Left = p.summary()
		for _, other := range s.running() {
			if !other.Idle {
				plan.Running = append(plan.Running, other.Command)
			}
		}
		slices.Sort(plan.Running)
		return nil
	})
	return plan, err
}

func (s *Store) choose(id string) (r *record, resumes bool, err error) {
	records := s.records()
	newest := slices.IndexFunc(records, func(r *record) bool { return !r.Idle })
	if id == "" && newest < 0 {
		return nil, false, message.New("undo.none").Err()
	} else if id == "" {
		if id = records[newest].ID; records[newest].Interrupted && records[newest].Undoes != "" {
			id = records[newest].Undoes
		}
	}
	if r, err = s.record(id); err != nil {
		return nil, false, err
	}
	last := slices.IndexFunc(records, func(other *record) bool { return other.Undoes == r.ID })
	return r, last >= 0 && records[last].Interrupted, nil
}

// A step puts one path back as it was, unless it is left alone.
type step struct {
	path string
	// want is what was there before the command, expect what the command left, and live what is there now.
	want, expect, live *entry
	left               Reason
	err                error
}

func (s *step) isDue() bool { return s != nil && s.left == "" }

// removes reports whether what is there must go first, since a rename cannot replace it.
func (s *step) removes() bool {
	return s.live.kind != absent && (s.want.kind == absent || (s.want.kind == directory) != (s.live.kind == directory))
}

// reopens reports whether the step only gives back the mode of something that could not be read.
func (s *step) reopens() bool { return s.live.omitted == Unreadable && s.live.kind == s.want.kind }

// A planner compares three trees: before a command, after it, and now (s.tree).
type planner struct {
	*reader
	record        *record
	before, after *entry
	resumes       bool
	steps         map[string]*step
}

func (s *Store) plan(r *record, resumes bool) (*planner, error) {
	p := &planner{&reader{Store: s}, r, storedTree(r.Before), storedTree(r.After), resumes, map[string]*step{}}
	for _, f := range r.Files {
		p.consider(p.stepFor(f.Path))
		p.considerClosed(f.Path)
	}
	if resumes {
		p.considerOpenedFolders()
	}
	p.planGit()
	p.leaveDatabasesWhole()
	p.provideFolders()
	p.keepFullFolders()
	return p, p.err
}

func (p *planner) stepFor(name string) *step {
	s := &step{path: name, want: p.lookup(p.before, name), expect: p.lookup(p.after, name), live: p.lookup(p.tree, name)}
	if s.want.omitted == special {
		s.want = &entry{}
	}
	return s
}

// consider adds a step, unless the path is already as it was.
func (p *planner) consider(s *step) {
	if p.same(s.path, s.want, s.live) && p.isListed(s.path) {
		delete(p.steps, s.path)
		return
	}
	s.left, p.steps[s.path] = p.obstacle(s), s
}

// isListed reports whether the scan could see a path, so that it is absent if it was not found.
func (p *planner) isListed(name string) bool {
	for dir := range p.parents(name) {
		if e := p.lookup(p.tree, dir); e.kind != absent {
			return e.omitted == "" || e.kind != directory
		}
	}
	return true
}

func (p *planner) obstacle(s *step) Reason {
	absolute := p.absolute(s.path)
	switch {
	case holderOf(s.path, p.roots()) == "" || p.current.Protected(absolute) || p.current.Hidden(absolute):
		return Protected
	case s.want.omitted != "":
		return s.want.omitted
	case !p.isListed(s.path):
		return InTheWay
	case !p.isAsLeft(s):
		return ChangedLater
	case s.live.omitted != "" && s.live.omitted != special && !s.reopens():
		return InTheWay
	}
	return ""
}

// isAsLeft reports whether nobody has changed a path since the command ended.
func (p *planner) isAsLeft(s *step) bool {
	switch {
	case p.record.Interrupted && s.expect.kind != directory && s.expect.changed > p.record.End.UnixNano():
		return false
	case p.same(s.path, s.expect, s.live):
		return true
	case s.live.kind == absent: // the user has made way, or an earlier attempt has
		return s.expect.omitted != "" || p.resumes && s.want.kind != s.expect.kind
	case !p.resumes:
		return false
	case s.live.kind == directory && (s.live.mode == s.want.mode|ownerAccess || s.live.mode == s.expect.mode|ownerAccess):
		return true
	}
	return s.expect.omitted == Unreadable && s.expect.inode == s.live.inode && s.expect.modified == s.live.modified
}

// considerClosed looks into a folder that the command made unreadable, and that can be read again.
// What it did in there is not in the checkpoint's list.
func (p *planner) considerClosed(dir string) {
	closed, live := p.lookup(p.after, dir), p.lookup(p.tree, dir)
	if closed.kind != directory || closed.omitted != Unreadable || !live.isKept(directory) {
		return
	}
	p.diff(dir, p.lookup(p.before, dir), live, func(name string, want, live *entry) {
		s := &step{path: name, want: want, expect: &entry{}, live: live}
		if live.changed <= p.record.End.UnixNano() || live.modified <= p.record.End.UnixNano() && p.resumes {
			s.expect = live
		}
		if p.isWorthListing(name, p.before, want, live) {
			p.consider(s)
		}
	})
}

// considerOpenedFolders finds the read-only folders that an interrupted restore left writable.
func (p *planner) considerOpenedFolders() {
	seen := map[string]bool{}
	for _, f := range p.record.Files {
		for dir := range p.parents(f.Path) {
			if seen[dir] {
				break
			}
			seen[dir] = true
			if s := p.stepFor(dir); p.steps[dir] == nil && s.want.isKept(directory) && s.live.mode == s.want.mode|ownerAccess {
				p.consider(s)
			}
		}
	}
}

// parents yields the folders above a path, from the nearest, without the root.
func (s *Store) parents(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		root := "."
		if isOutside(name) {
			root = s.relative(s.current.Git.CommonDir)
		} else if path.IsAbs(name) {
			root = cmp.Or(holderOf(name, s.head.added()), "/")
		}
		for dir := path.Dir(name); dir != root && dir != "." && dir != "/" && yield(dir); dir = path.Dir(dir) {
		}
	}
}

// ordered gives the steps with each folder before what is in it.
func (p *planner) ordered() []*step {
	return slices.SortedFunc(maps.Values(p.steps), func(a, b *step) int { return strings.Compare(a.path, b.path) })
}

// leaveTogether leaves all the files of a group alone if one of them is. Those in no group have the group "".
func (p *planner) leaveTogether(groupOf func(name string) string) {
	left, steps := map[string]Reason{}, p.ordered()
	for _, s := range steps {
		if !s.isDue() {
			left[groupOf(s.path)] = s.left
		}
	}
	delete(left, "")
	for _, s := range steps {
		if s.isDue() && len(left) > 0 {
			s.left = left[groupOf(s.path)]
		}
	}
}

// leaveDatabasesWhole keeps an SQLite file from being paired with a journal of another time, which would corrupt it.
func (p *planner) leaveDatabasesWhole() {
	for _, s := range p.ordered() {
		for _, suffix := range []string{"-wal", "-journal"} {
			if s.isDue() && s.want.kind == regular && p.lookup(p.tree, s.path+suffix).size > 0 {
				p.consider(p.stepFor(s.path + suffix))
			}
		}
	}
	p.leaveTogether(func(name string) string { return strings.TrimSuffix(strings.TrimSuffix(name, "-wal"), "-journal") })
}

// provideFolders makes the folders that a restored file needs, and leaves it alone if something else is in their place.
func (p *planner) provideFolders() {
	for _, s := range p.ordered() {
		if !s.isDue() || s.want.kind == absent {
			continue
		}
		var missing []*step
		for dir := range p.parents(s.path) {
			parent := p.steps[dir]
			if parent.isDue() && parent.want.kind == directory || p.lookup(p.tree, dir).kind == directory {
				break
			}
			if parent = p.stepFor(dir); parent.live.kind != absent {
				s.left, missing = ChangedLater, nil
				break
			}
			if parent.want.kind != directory { // for a ref that was packed
				parent.want = &entry{stamp: stamp{kind: directory, mode: 0o755, owner: s.want.owner, group: s.want.group}}
			}
			missing = append(missing, parent)
		}
		for _, parent := range missing {
			p.steps[parent.path] = parent
		}
	}
}

// keepFullFolders leaves a folder that would not be empty.
func (p *planner) keepFullFolders() {
	needed := map[string]bool{}
	for _, s := range slices.Backward(p.ordered()) {
		if s.isDue() && s.removes() {
			for _, e := range p.entriesOf(s.live) {
				if inner := p.steps[child(s.path, e.name)]; !inner.isDue() || inner.want.kind != absent {
					s.left = InTheWay
				}
			}
			if needed[s.path] && s.want.kind != directory {
				s.left = InTheWay
			}
		}
		if s.isDue() && s.want.kind != absent {
			needed[path.Dir(s.path)] = true
		}
	}
}

// summary leaves out a folder that stays only for the sake of a file that is named.
func (p *planner) summary() (files []File, left []Omission) {
	explained := map[string]bool{}
	for _, s := range slices.Backward(p.ordered()) {
		if s.isDue() {
			files = append(files, fileOf(s.path, s.live, s.want))
			files[len(files)-1].NotKept = ""
			continue
		}
		if !explained[s.path] || s.want.kind != absent {
			left = append(left, Omission{s.path, s.left, s.err})
		}
		explained[path.Dir(s.path)] = true
	}
	slices.Reverse(files)
	slices.Reverse(left)
	return files, left
}

package checkpoint

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// planGit amends the steps within git's folders, whose files only make sense together.
func (p *planner) planGit() {
	repositories := map[string]bool{}
	for name := range p.steps {
		if g := p.gitPathOf(name); g.rest != "" {
			repositories[g.repository] = true
		}
	}
	for _, repository := range slices.Sorted(maps.Keys(repositories)) {
		if p.lookup(p.before, repository).kind != directory {
			p.removeOnlyUnused(repository)
			continue
		}
		for _, e := range p.entriesOf(p.lookup(p.after, repository+"/worktrees")) {
			if gitDir := repository + "/worktrees/" + e.name; p.lookup(p.before, gitDir).kind == absent && len(p.stepsIn(gitDir)) > 0 {
				p.removeOnlyUnused(gitDir)
			}
		}
		p.followPackedRefs(repository)
		p.leaveTogether(p.gitGroup)
		p.respectCheckouts(repository)
		p.bringBackObjects(repository)
	}
}

// gitGroup ties HEAD to its log, which shows whether the checkout has moved on, and the tables of a reftable to their list.
func (p *planner) gitGroup(name string) string {
	switch {
	case !p.isInGit(name):
		return ""
	case path.Base(path.Dir(name)) == "reftable":
		return path.Dir(name)
	case strings.HasSuffix(name, "/logs/HEAD"):
		return strings.TrimSuffix(name, "logs/HEAD") + "HEAD"
	}
	return name
}

func (p *planner) stepsIn(dir string) []*step {
	return slices.DeleteFunc(p.ordered(), func(s *step) bool { _, found := below(s.path, dir); return !found })
}

// removeOnlyUnused removes a git folder that the command made either whole, or not at all.
func (p *planner) removeOnlyUnused(repository string) {
	var why Reason
	steps := p.stepsIn(repository)
	if i := slices.IndexFunc(steps, func(s *step) bool { return !s.isDue() }); i >= 0 {
		why = steps[i].left
	}
	p.diff(repository, p.lookup(p.after, repository), p.lookup(p.tree, repository), func(_ string, _, live *entry) {
		if live.kind != absent && live.kind != directory {
			why = ChangedLater
		}
	})
	if why == "" {
		return
	}
	for _, s := range steps {
		delete(p.steps, s.path)
	}
	whole := p.stepFor(repository)
	whole.left, p.steps[repository] = why, whole
}

// followPackedRefs goes by the refs' values once packed-refs has changed again, as it does in
// `git gc`. By its file alone, a ref that was packed looks deleted, and an old file would hide a newer value.
func (p *planner) followPackedRefs(repository string) {
	file := p.stepFor(repository + "/packed-refs")
	if p.same(file.path, file.live, file.expect) || p.resumes && p.same(file.path, file.live, file.want) {
		return
	}
	before, after, now := p.refsOf(p.before, repository), p.refsOf(p.after, repository), p.refsOf(p.tree, repository)
	names := map[string]bool{}
	for _, f := range p.record.Files {
		if name, found := below(f.Path, repository); found && strings.HasPrefix(name, "refs/") {
			names[name] = !f.Folder
			delete(p.steps, f.Path)
		} else if f.Path == file.path {
			for _, name := range slices.Concat(before.names("refs"), after.names("refs")) {
				names[name] = true
			}
			delete(p.steps, f.Path)
		}
	}
	for name, isRef := range names {
		want := before.value(name)
		if !isRef || want == after.value(name) || want == now.value(name) {
			continue
		}
		s := p.stepFor(repository + "/" + name)
		if s.expect, s.want = s.live, (&entry{}); want != "" {
			s.want = p.looseRef(want, p.lookup(p.before, repository))
		}
		s.left, p.steps[s.path] = p.obstacle(s), s
		if now.value(name) != after.value(name) || want == "" && now.packed[name] != "" {
			s.left = ChangedLater
		}
	}
}

func (p *planner) looseRef(value string, repository *entry) *entry {
	e := &entry{stamp: stamp{kind: regular, mode: 0o644, owner: repository.owner, group: repository.group, size: int64(len(value) + 1), modified: p.record.Start.UnixNano()}}
	var err error
	if e.sum, err = p.put([]byte(value + "\n")); err != nil {
		p.err = err
	}
	return e
}

// respectCheckouts keeps a branch that has since been checked out from being removed. It also leaves
// alone the branch and state of a worktree outside the project, where someone else may have been at
// work, except to bring back what is gone.
func (p *planner) respectCheckouts(repository string) {
	gitDirs := []string{repository}
	for _, e := range p.entriesOf(p.lookup(p.tree, repository+"/worktrees")) {
		gitDirs = append(gitDirs, repository+"/worktrees/"+e.name)
	}
	for _, gitDir := range gitDirs {
		head := p.stepFor(gitDir + "/HEAD")
		branch, _ := strings.CutPrefix(strings.TrimSpace(p.text(*head.live)), "ref: ")
		ref := []string{repository + "/" + branch, repository + "/logs/" + branch}
		if p.isOwnCheckout(repository, gitDir) {
			movedLater := !p.steps[head.path].isDue() && !p.same(head.path, head.want, head.live)
			if s := p.steps[ref[0]]; movedLater && s.isDue() && s.want.kind == absent {
				p.leavePresent(ref, ChangedLater)
			}
			continue
		}
		for _, s := range p.stepsIn(gitDir) {
			rest, _ := below(s.path, gitDir)
			if first, _, _ := strings.Cut(rest, "/"); gitDir != repository || isCheckoutState(first) || rest == "logs/HEAD" {
				ref = append(ref, s.path)
			}
		}
		p.leavePresent(ref, OtherWorktree)
	}
}

// isCheckoutState picks the names at the top of a git folder that belong to its main checkout alone.
func isCheckoutState(name string) bool {
	return name != "" && name == strings.ToUpper(name) || slices.Contains([]string{"index", "rebase-merge", "rebase-apply", "sequencer"}, name)
}

func (p *planner) leavePresent(names []string, why Reason) {
	for _, name := range names {
		if s := p.steps[name]; s.isDue() && s.live.kind != absent {
			s.left = why
		}
	}
}

func (p *planner) isOwnCheckout(repository, gitDir string) bool {
	if gitDir == repository || p.absolute(gitDir) == p.current.Git.Dir {
		return !isOutside(repository) || p.absolute(gitDir) == p.current.Git.Dir || repository != p.relative(p.current.Git.CommonDir)
	}
	link := strings.TrimSpace(p.text(*p.lookup(p.tree, gitDir+"/gitdir")))
	if !path.IsAbs(link) {
		link = path.Join(p.absolute(gitDir), link)
	}
	return !isOutside(p.relative(link))
}

// bringBackObjects restores every object that has gone since before the command, whoever pruned
// it, since a restored ref, log or index may need any of them.
func (p *planner) bringBackObjects(repository string) {
	state := slices.DeleteFunc(p.stepsIn(repository), func(s *step) bool {
		return !s.isDue() || p.isGitObject(s.path) || p.gitPathOf(s.path).repository != repository
	})
	if len(state) == 0 {
		return
	}
	var gone []*step
	objects, complete := repository+"/objects", true
	p.diff(objects, p.lookup(p.before, objects), p.lookup(p.tree, objects), func(name string, want, live *entry) {
		if live.kind == absent && p.isGitObject(name) {
			gone, complete = append(gone, &step{path: name, want: want, expect: live, live: live}), complete && want.omitted == ""
		}
	})
	if !complete {
		for _, s := range state {
			s.left = HistoryGone
		}
		return
	}
	for _, s := range gone {
		p.consider(s)
	}
}

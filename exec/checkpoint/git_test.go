//go:build linux || darwin

package checkpoint

import (
	"strings"
	"testing"
)

const (
	gitState = "git for-each-ref; git symbolic-ref -q HEAD; git stash list; git status --short"
	feature  = "git checkout -qb topic/f; echo f >f; git add f; git commit -qm f; git checkout -q main;"
	pruneAll = "git reflog expire --expire=now --all; git gc -q --prune=now;"
)

func TestGitComesBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setup, command, later string }{
		"reset and clean":             {"echo x >>README; echo y >staged; git add staged; echo z >new", "git reset -q --hard HEAD~; git clean -qfdx", ""},
		"after git status":            {"echo x >>README", "git reset -q --hard HEAD~", "touch a.txt; git status"},
		"the whole folder":            {feature + "git gc -q", "rm -rf .git", ""},
		"a stash":                     {"echo x >README; git stash -q; echo y >README; git stash -q", "git stash clear", ""},
		"pruned by the command":       {feature, "git branch -qD topic/f;" + pruneAll, ""},
		"pruned later by the user":    {feature, "git branch -qD topic/f", pruneAll},
		"a packed branch, repacked":   {feature + "git gc -q", "git branch -qD topic/f", "git tag v; git pack-refs --all; git tag -d v"},
		"a moved branch, then packed": {"", "git update-ref refs/heads/main HEAD~", "git pack-refs --all"},
		"a commit":                    {"echo x >README", "git commit -qam three", ""},
		"a worktree in the project":   {"echo /w >.gitignore; git worktree add -q w; echo x >w/README", "git -C w commit -qam w; git worktree remove w", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newRepository(t, c.setup)
			before := p.sh(gitState)
			p.run(c.command)
			p.sh(c.later)
			left := p.undo("")
			p.equal(p.sh(gitState), before)
			p.fsck()
			if c.later == "" {
				p.equal(left, "")
			}
		})
	}
}

func TestLaterWorkInGitIsKept(t *testing.T) {
	t.Parallel()
	const commit = "echo later >later; git add later; git commit -qm later;"
	for name, c := range map[string]struct{ setup, command, later string }{
		"on the same branch":            {"", "git reset -q --hard HEAD~", commit},
		"packed twice":                  {"", "git pack-refs --all", commit + "git pack-refs --all"},
		"on the command's objects":      {"echo x >x", "git add x", commit},
		"on the command's branch":       {"", "git checkout -qb new", commit},
		"with its branch checked out":   {commit, "git branch new", "git checkout -q new"},
		"in a repository that it began": {"rm -rf .git", "git init -q --template=; git add .; git commit -qm first", commit},
	} {
		t.Run(name, func(t *testing.T) {
			p := newRepository(t, c.setup)
			p.run(c.command)
			p.sh(c.later)
			const head = "git symbolic-ref HEAD; git rev-parse HEAD"
			later := p.sh(head)
			p.undo("")
			p.equal(p.sh(head), later)
			p.fsck()
		})
	}
}

func TestLookingAtGitIsNoChange(t *testing.T) {
	p := newRepository(t, "touch -t 202001010000 README")
	p.equal(paths(p.run("git status; git log; git diff; touch a.txt").Checkpoint), "")
}

func TestALinkedWorktreeCoversTheSharedFolder(t *testing.T) {
	p := newRepository(t, feature+"git worktree add -q ../linked")
	main := p.dir
	p.dir = p.base + "/linked"
	p.store = Open(p.base+"/state", func([]string) Scope {
		scope := scopeOf(p.dir)
		scope.Git = Repository{Root: p.dir, Dir: main + "/.git/worktrees/linked", CommonDir: main + "/.git", Shared: true}
		return scope
	})
	p.sh("echo unsaved >>a.txt")
	const own = "git rev-parse HEAD topic/f; git status --short"
	before := p.sh(own)
	running := p.begin("reset")
	p.sh("git reset -q --hard HEAD~; git branch -qD topic/f; cd ../project; echo other >README; git commit -qam 'by someone else'")
	p.equal(p.end(running).Lost, []string{"a.txt"})

	plan, err := p.store.Plan(t.Context(), "")
	p.check(err)
	result, err := p.store.Restore(t.Context(), plan)
	p.check(err)
	p.equal(p.sh(own), before)
	p.equal(p.sh("cd ../project; git log -1 --format=%s; git status --short"), "by someone else")
	if left := describe(result.Left); !strings.Contains(left, "../project/.git/refs/heads/main: other-worktree") {
		t.Error(left)
	}
	p.fsck()
}

func TestOnlyLostWorkIsNamed(t *testing.T) {
	t.Parallel()
	const (
		work = "seq 200 >>a.txt; seq 500 600 >notes; echo rows >local.db; mkdir dist; echo js >dist/app.js; echo o >x.o;"
		// The pause makes the staged blob newer than the last commit.
		staged = "sleep 0.02; echo new >new; git add new"
	)
	for _, c := range []struct{ setup, command, lost string }{
		{work, "git reset -q --hard", "a.txt"},
		{work, "git checkout -q a.txt", "a.txt"},
		{work, "git clean -qfdx", "local.db notes"},
		{work, "echo gone >notes; echo junk >local.db; : >a.txt", "a.txt local.db notes"},
		{staged, "git reset -q --hard", "new"},
		{"echo x >README; git stash -q", "git stash drop -q", ".git/refs/stash"},
		{"git branch b $(git commit-tree -m b HEAD^{tree})", "git branch -qD b", ".git/refs/heads/b"},
		{"", "rm -rf .git", ".git"},
		{"rm -rf .git", "rm README", "README"},

		{work, "echo more >>a.txt; sed s/55/66/ notes >n; mv n notes; echo more >>local.db; echo three >README", ""},
		{work, "rm -r dist x.o README; mv notes moved", ""},
		{work, "echo more >>a.txt; git commit -qam edit", ""},
		{work + staged, "git stash -qu", ""},
		{"echo x >README; git stash -q", "git stash pop -q", ""},
		{feature, "git checkout -q topic/f; git branch -qd main; git gc -q", ""},
		{"", "git reset -q --hard HEAD~; git rm -q a.txt", ""},
	} {
		t.Run(c.command, func(t *testing.T) {
			p := newRepository(t, c.setup)
			p.equal(strings.Join(p.run(c.command).Lost, " "), c.lost)
		})
	}
}

package gittest

import (
	"testing"

	"sandline/platform"
)

func (p *project) patients() {
	p.host(`put data/a.csv PATIENT; put data/deep/b.csv PATIENT; put key PATIENT; put data-free/c x; save data; put .env PATIENT`)
	p.hide("./data/**", "./key", "./.env")
}

func TestGitLeavesHiddenFilesAlone(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		p.patients()
		p.host(`git branch other; echo edited >>data/a.csv; echo edited >>key`)
		before := p.host(`git ls-tree -r HEAD data key`)
		p.run(`
			ok 'find . -name "*.csv"'; ok 'grep -r --exclude-dir=.git --exclude=key --exclude=.env -e hello .'; no 'grep -r --exclude-dir=.git PATIENT .'
			git status --porcelain; git diff HEAD
			for commit in 'commit -m x .' 'commit -am x' 'add -A && git commit -m x' 'add . && git commit -m x' 'add -u && git commit --amend -m x'; do
				echo more >>README; ok "git $commit"
			done
			echo more >>README; ok 'git stash'; ok 'git stash pop'; ok 'git checkout .'; ok 'git reset --hard'
			ok 'git checkout other'; put new x; ok 'save new'; ok 'git rebase main'; ok 'git checkout main'; ok 'git merge other'
			ok 'git rm -r --cached . && git add -A'; git status --porcelain; git diff --stat HEAD`, "")
		p.expectOnHost(`git ls-tree -r HEAD data key`, before)
		p.expectOnHost(`git status --porcelain; git ls-files -v | grep -v ^H || true; git fsck --no-dangling; git log -1 --format=%s; ls .git | cat - .git/info/exclude | grep -c "lock\|sandline" || true`,
			" M data/a.csv\n M key\n?? .env\nnew\n0\n")
	})
}

func TestGitHidesInEveryFormatOfIndex(t *testing.T) {
	for name, setup := range map[string]string{
		"version 4": `git update-index --index-version 4`,
		"split":     `git config core.splitIndex true; git update-index --split-index; echo x >>key; git rm -q data-free/c; save split`,
		"sha256":    `rm -rf .git; git init -q --object-format=sha256; echo .env >.gitignore; save again`,
		"caches":    `git config index.threads 2; git config core.untrackedCache true; git status; git update-index --force-write-index`,
		"sparse":    `git sparse-checkout set --sparse-index data; git config sparse.expectFilesOutsideOfPatterns true; git config advice.sparseIndexExpanded false`,
		"worktree":  `rm .env; cd ..; mv project main; git -C main worktree add -q ../project`,
	} {
		t.Run(name, func(t *testing.T) {
			p := guarded(t)
			p.patients()
			p.host(setup)
			p.host(`git update-index --assume-unchanged key`)
			before := p.host(`git ls-files -v; git ls-tree -r HEAD data key`)
			p.run(`for n in 1 2; do echo more >>README; ok 'git commit -m x .'; echo more >>README; ok 'save x'; done; git status --porcelain`, "")
			p.expectOnHost(`git fsck --no-dangling; git diff HEAD; git ls-files -v; git ls-tree -r HEAD data key`, before)
		})
	}
}

func TestGitOutsideAndInsideShareTheIndex(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		p.patients()
		p.runBeside(`put inside x; git add inside; echo own >>.git/info/exclude`,
			`await 'git ls-files --error-unmatch inside && ! test -e .git/index.lock'; put data/new.csv PATIENT; put outside x; git add data outside; echo theirs >>.git/info/exclude`,
			`await 'git ls-files -v | grep -i "^s data/new.csv" && git check-ignore theirs'; echo more >>README; ok 'git commit -am both'`, "")
		p.expectOnHost(`git show --name-status --format=; grep -v '^#' .git/info/exclude | sort`, "M\tREADME\nA\tdata/new.csv\nA\tinside\nA\toutside\nown\ntheirs\n")
	})
}

func TestGitCannotChangeAHiddenFile(t *testing.T) {
	p := guarded(t)
	p.patients()
	p.host(`echo .env >.git/info/exclude; git checkout -qb other; echo new >>data/a.csv; echo new >>README; save other; git checkout -q main; echo mine >>data/a.csv`)
	before := p.host(state)
	p.run(`no 'git checkout other'; no 'git merge other'; no 'git reset --hard other'; no 'git rm -r data'`, "")
	p.expectNote("data/a.csv, which is hidden")
	p.expectOnHost(state, before)

	p.host(`git commit -qam mine; git merge other >/dev/null || true`)
	before = p.host(state)
	p.run(`no 'git add -A'; no 'git commit -am x'`, "")
	p.expectOnHost(state, before)
}

func TestGitNeverCommitsFakeData(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		p.patients()
		p.host(`put fake/data/a.csv FAKE; put fake/data/only.csv FAKE; put fake/data/inner PATIENT; put fake/key FAKE; git add fake; git commit -qm fake
			put .sandline.json '{"version": 1, "show": [{"path": "data", "from": "fake/data"}, {"path": "key", "from": "fake/key"}]}'`)
		p.hide("./data/**", "./key", "./.env", "./fake/data/inner")
		before := p.host(`git ls-tree -r HEAD data key`)
		p.runBeside(`cat data/a.csv key; no 'echo x >data/a.csv'; no 'touch data/new'; no 'cat data/inner'`,
			`put new PATIENT; mv new key`,
			`await 'grep FAKE key'; echo more >>README; ok 'save x'; echo more >>README; ok 'git commit -m x .'; git status --porcelain`, "FAKE\nFAKE\n")
		if !p.options.NoGuard {
			p.run(`no 'git add -f data/only.csv'; git commit -m x >/dev/null; true`, "")
			p.expectNote("data/only.csv, which is hidden")
		}
		p.expectOnHost(`git ls-tree -r HEAD data key`, before)
	})
}

func TestGitShowsNothingThatIsHidden(t *testing.T) {
	p := guarded(t)
	p.patients()
	p.host(`ln -s .env fake; put .sandline.json '{"version": 1, "show": [{"path": "key", "from": "fake"}]}'`)
	p.run(`no 'cat key'`, "")
	p.expectNote("is not shown", "hidden itself")
}

func TestGitHidesAnEditorsCopies(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		const copies = `.env~ .env.swp .env.tmp123 '#.env#' .env.bak .env___jb_tmp___ a/.b.pem.swo a/b.pem~`
		p.host(`for name in .env a/b.pem ` + copies + `; do put $name SECRET; done; put .env.example x; put .env.tmpl x`)
		p.hide("./.env", "./**/*.pem")
		p.runBeside(`for name in `+copies+`; do no "cat '$name'"; done; ok 'cat .env.example .env.tmpl'; ok 'git add -A'`,
			`put .env.tmp.7 SECRET`, `await 'test -c .env.tmp.7'`, "")
	})
}

func TestGitKeepsARuleThatGuardsANeverTarget(t *testing.T) {
	p := guarded(t)
	p.host(`put a.key SECRET; put b.key SECRET; put .sandline.json '{"version": 1, "never": [{"read": "a.key"}]}'`)
	p.hide("./*.key")
	p.run(`cat b.key`, "cat: b.key: Permission denied\n")
	p.expectNote("also guards the `never` target")
}

func TestGitRecordsNoDeletionWhileTheHostReplacesTheIndex(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		p.host(`put data/a.csv PATIENT; save data`)
		p.hide("./data/**")
		p.runBeside(`(for n in $(seq 40); do echo $n >>README; git commit -qam $n; done; touch ~/tmp/finished) 2>/dev/null & true`,
			`for _ in $(seq 6000); do test -e ~/tmp/finished && break; git update-index --force-write-index 2>/dev/null || true; sleep .01; done`, `wait`, "")
		p.expectOnHost(`git log --diff-filter=D --format=%s; git ls-files -v`, "H README\nH data/a.csv\n")
	})
}

func TestGitOutsideLosesMarksThatCameFromInside(t *testing.T) {
	t.Parallel()
	p := newProject(t, platform.ModeMounts)
	p.host(`put data/a.csv PATIENT; put data/own PATIENT; save data; git update-index --skip-worktree data/own; git update-index --assume-unchanged data/own`)
	p.hide("./data/**")
	// The host's rename stands for that of a git inside, in the moment when the index has no view.
	p.runBeside(`cp .git/index ~/tmp/marked`, `cp ~/tmp/marked .git/new; mv .git/new .git/index; test -z "$(await 'git ls-files -v | grep "H data/a.csv"')"`, `true`, "")
	p.expectOnHost(`git ls-files -v; ls .git | grep lock || true`, "H README\nH data/a.csv\ns data/own\n")
}

func TestGitLetsAnInstallReplaceAPackagesHiddenFile(t *testing.T) {
	p := guarded(t)
	p.host(`put node_modules/p/.env SECRET; put node_modules/q/.env SECRET; put venv/.env SECRET; put a/b/.env SECRET`)
	p.hide("./**/.env")
	p.run(`no 'cat node_modules/p/.env'; no 'echo x >node_modules/p/.env'; no 'mv node_modules/p/.env x'; no 'ln node_modules/p/.env x'
		no 'rm a/b/.env'; no 'rm venv/.env'; ok 'mv node_modules/q node_modules/.q'; no 'cat node_modules/.q/.env'
		for n in $(seq 20); do ok 'rm -r node_modules && put node_modules/p/.env x'; done
		put node_modules/new/.env x; sleep .3; ok 'chmod 600 node_modules/new/.env && echo y >>node_modules/new/.env'`, "")
}

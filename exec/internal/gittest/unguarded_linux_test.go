package gittest

import (
	"strings"
	"testing"

	"sandline/platform"
)

func TestGitWithoutTheGuardStopsBeforeAProtectedChange(t *testing.T) {
	t.Parallel()
	for _, change := range []string{`put .claude/settings.json '{ }'`, `git rm -q .claude/settings.json`, `put .vscode/deep/new x`, `put .mcp.json {}`, `put key other`} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, platform.ModeMounts)
			p.host(`put .claude/settings.json {}; put key SECRET; put src/a x; save base; git config alias.co 'checkout -q'`)
			p.colleague(change + `; echo more >>README`)
			p.hide("./key")
			p.host(`git branch -qu origin/feature; git branch other origin/feature; git checkout -q other; git checkout -q main`)
			before := p.host(state)
			p.run(`for update in 'checkout feature' 'checkout -b new other' 'switch -' '-C src -c a.b=c co other' 'merge -m "a b" other' pull \
					'pull --rebase origin feature' rebase 'reset --hard other' 'cherry-pick main..other' 'restore --source other .'; do
				eval "git $update" 2>&1 | grep -q 'git was not started' || echo "started: $update"
			done`, "")
			if got := p.host(state); got != before {
				t.Errorf("git left\n%s\nwant\n%s", got, before)
			}
		})
	}
}

func TestGitWithoutTheGuardKeepsAnEditOfAProtectedFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, platform.ModeMounts)
	p.host(`put .mcp.json {}; save base; put .mcp.json '{ }'; echo more >>README`)
	before := p.host(state)
	p.run(`no 'git stash'; no 'git stash -u'; no 'git checkout .'; no 'git restore .'; no 'git reset --hard'; git stash list`, "")
	p.expectOnHost(state, before)
	p.run(`ok 'git stash push -m "a b" README'; ok 'git stash pop'; ok 'git checkout README'; ok 'git checkout -b new'
		ok 'git add .mcp.json'; ok 'git restore --staged .'; git status --porcelain`, " M .mcp.json\n")
	p.host(`git checkout -q .; put untracked x`)
	p.run(`no 'git stash -u'; cat untracked; git stash list`, "x\n")
}

func TestGitWithoutTheGuardMakesOtherChangesAsOutside(t *testing.T) {
	t.Parallel()
	p := newProject(t, platform.ModeMounts)
	p.host(`put .claude/settings.json {}; put 'a b/é' x; put locked x; save base`)
	p.colleague(`put 'a b/é' y; put locked y; put new/deep/file x`)
	p.host(`git branch other origin/feature; put .claude/settings.json '{ }'; save mine; chmod 444 locked; cp -a . ~/start`)
	updates := strings.Join([]string{
		`git checkout other -- 'a b' locked`, `git reset -q --hard`, `git cherry-pick other`, `git revert --no-edit HEAD`, `git reset -q --hard HEAD~2`,
		`git pull -q --no-rebase --no-edit origin feature`, `git rebase -q HEAD~`, `echo piped | git hash-object -w --stdin >hash`, `git reset -q other`,
	}, " && ")
	const result = `git log --format=%T | sort -u; git status --porcelain; cat hash`
	want := p.host(`cd ~/start; (` + updates + `) >/dev/null; ` + result)
	p.run(`ok "`+updates+`"`, "")
	p.expectOnHost(result, want)
}

func TestGitWithoutTheGuardClearsAPackagesHiddenFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, platform.ModeMounts)
	p.host(`for dir in node_modules/p node_modules/q app; do put $dir/package.json {}; put $dir/conf/.env SECRET; done`)
	p.hide("./**/.env")
	p.run(`no 'cat node_modules/p/conf/.env'; no 'rm -r node_modules/p app'`, "")
	p.expectNote("node_modules/p/conf/.env is hidden", "run the command again")
	p.run(`ok 'rm -r node_modules/p'; find app node_modules -name .env`, "app/conf/.env\nnode_modules/q/conf/.env\n")
}

// On macOS git cannot look into a hidden folder. A folder with no rights stands for that.
func TestGitWithoutTheGuardCommitsNoFileThatItCannotSee(t *testing.T) {
	t.Parallel()
	p := newProject(t, platform.ModeMounts)
	p.host(`put data/a x; put gone x; save data; rm gone; echo more >>README`)
	p.run(`chmod 0 data; no 'git commit -m x .'; ok 'git commit -m . gone'; ok 'git commit -am .'; chmod 755 data; git status --porcelain`, "")
}

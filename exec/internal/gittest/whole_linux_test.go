package gittest

import (
	"context"
	"strings"
	"testing"

	"sandline/exec/consent"
	"sandline/platform"
)

func (p *project) colleague(change string) {
	p.host(`git clone -q --bare . ~/project/.git/origin; git remote add origin ~/project/.git/origin; git clone -q .git/origin ~/mate
		(cd ~/mate; git checkout -qb feature; ` + change + `; save work; git push -q origin feature); git fetch -q`)
}

func TestGitSavesHarmlessConfiguration(t *testing.T) {
	p := guarded(t)
	p.colleague(`put app wip`)
	p.host(`printf '[alias]\n\tlong = "!a \\\n b" ; comment\n[core]\n\tsymlinks\n' >>.git/config; chmod 640 .git/config`)
	p.answer(consent.Deny, "")
	p.run(`ok 'git checkout feature'; ok 'git switch -c "mine/é"'; ok 'git push -u origin HEAD'; ok 'git branch -m renamed'
		ok 'git config user.name "A \"B\" #C"'; ok 'git config pull.rebase true'; ok 'git config alias.long "$(git config alias.long)"'
		ok 'git checkout main'; ok 'git branch -D feature'`, "")
	p.expectOnHost(`git config --get-regexp '^(branch|user)'; stat -c %a .git/config; ls .git | grep lock || true`,
		"branch.renamed.remote origin\nbranch.renamed.merge refs/heads/mine/é\nuser.name A \"B\" #C\n640\n")
	if len(p.questions) > 0 {
		t.Errorf("asked %v", p.questions)
	}
}

func TestGitKeepsOtherConfigurationClosed(t *testing.T) {
	p := guarded(t)
	p.colleague(`put app wip`)
	before := p.host(`cat .git/config`)
	p.answer(consent.Once, "")
	p.run(`for change in 'core.fsmonitor ./x' 'alias.st !x' 'include.path x' 'credential.helper x' 'url.x.insteadOf y' 'remote.origin.uploadpack x' \
			'remote.origin.url ext::x' 'branch.main.mergeOptions -sx' '--unset core.bare'; do no "git config $change"; done
		no 'echo "[core]fsmonitor=x" >>.git/config'; no 'cp .git/config x && mv x .git/config'; ls .git | grep lock`, "")
	p.expectNote("core.fsmonitor is not among")
	if len(p.questions) > 0 {
		t.Errorf("asked %v", p.questions)
	}
	p.answer(consent.Deny, "")
	p.run(`no 'git remote set-url origin https://example.com/x'; no 'git config branch.main.remote https://example.com/x'`, "")
	p.expectOnHost(`cat .git/config`, before)

	p.answer(consent.Once, "")
	p.run(`ok 'git remote set-url origin https://example.com/x'; git remote get-url origin`, "https://example.com/x\n")
	if len(p.questions) != 1 || !strings.Contains(p.questions[0].Detail, `+ remote.origin.url = "https://example.com/x"`) {
		t.Errorf("asked %v", p.questions)
	}
	if p.run(`ok 'git remote add fork https://example.com/y'`, ""); len(p.questions) != 1 {
		t.Errorf("asked %v", p.questions)
	}
}

func TestGitInstallsOnlyTheConfigurationThatWasVetted(t *testing.T) {
	p := guarded(t)
	p.run(`set -C; exec 3>.git/config.lock; set +C; { cat .git/config; printf '[user]\n\tname = x\n'; } >&3
		no 'echo x >>.git/config.lock'; no 'ln .git/config.lock other'
		ok 'perl -e "rename q(.git/config.lock), q(.git/config) or die"'; printf '[core]\n\tfsmonitor = x\n' >&3
		set -C; exec 4>.git/config.lock`, "")
	p.expectOnHost(`git config user.name; git config core.fsmonitor || true; ls .git | grep lock || true`, "x\n")
}

// branches makes a branch that changes, adds and removes both protected and ordinary files.
func (p *project) branches() {
	p.host(`put .claude/settings.json {}; put .claude/hooks/old x; put a/pkg/.claude/settings.json {}; put gone/file x; put large "$(seq 30000)"; ln -s README link; save base
		git checkout -qb other; put .claude/settings.json '{"permissions": {"deny": ["Read(x)"]}}'; git rm -qr .claude/hooks gone large
		put .vscode/deep/tasks.json {}; put .claude/skills/run x; chmod +x .claude/skills/run; ln -s run .claude/skills/link
		put a/pkg/.claude/settings.json '{"model": "x"}'; put z/new x; echo more >>README; ln -sf z link; save other
		git checkout -q main; git branch behind; put mine x; save mine; put untracked x`)
}

var updates = []string{
	"checkout other", "-c checkout.workers=2 -c checkout.thresholdForParallelism=1 switch other", "merge other", "checkout behind && git pull . other",
	"rebase other", "reset --hard other", "cherry-pick other", "checkout other -- .", "restore --source other .",
}

func TestGitChangesNothingUnlessAProtectedChangeIsAccepted(t *testing.T) {
	p := guarded(t)
	p.branches()
	for _, update := range updates {
		if first, _, two := strings.Cut(update, " && "); two {
			p.host("git " + first)
		}
		before := p.host(state)
		p.run(`(git `+update+`) >/dev/null 2>&1`, "")
		p.expectNote(".claude/settings.json", "changed no file")
		if got := p.host(state); got != before {
			t.Fatalf("git %s left\n%s\nwant\n%s", update, got, before)
		}
		p.host(`git checkout -q main`)
	}
}

func TestGitFinishesOnceAProtectedChangeIsAccepted(t *testing.T) {
	p := guarded(t)
	p.branches()
	p.host(`cp -a . ~/start`)
	p.answer(consent.Once, "")
	const again = `find . -mindepth 1 -delete; cp -a ~/start/. .; git status >/dev/null;`
	for _, update := range updates {
		want := p.host(again + `(git ` + update + `) >/dev/null 2>&1;` + state)
		p.host(again)
		p.run(`ok 'git `+update+`'; no 'echo x >>.claude/settings.json'; no 'echo x >.vscode/deep/tasks.json'`, "")
		if got := p.host(state); got != want {
			t.Errorf("git %s left\n%s\nwant\n%s", update, got, want)
		}
		if len(p.questions) != 1 || !strings.Contains(p.questions[0].Detail, "-{}\n+{\"permissions\"") {
			t.Errorf("git %s asked %v", update, p.questions)
		}
	}
}

func TestGitRebasesCommitsThatChangeAProtectedFile(t *testing.T) {
	p := guarded(t)
	p.host(`put .mcp.json {}; save base; git branch other; for n in 1 2 3; do put .mcp.json "{\"a\": $n}"; save $n; done
		git checkout -q other; put theirs x; save theirs; git checkout -q main`)
	p.answer(consent.Once, "")
	p.run(`ok 'git rebase other'; git status --porcelain; cat .mcp.json theirs`, "{\"a\": 3}\nx\n")
}

func TestGitKeepsWhatTheUserSavesWhileAQuestionWaits(t *testing.T) {
	p := guarded(t)
	p.branches()
	p.answer(consent.Once, `put .claude/settings.json '{"model": "mine"}'; put z/new mine`)
	p.run(`no 'git checkout other'`, "")
	p.expectNote("was saved while the question waited")
	p.expectOnHost(`git status --porcelain; cat z/new`, " M .claude/settings.json\n?? untracked\n?? z/\nmine\n")
}

func TestGitChangesNothingIfTheRunEndsWhileAQuestionWaits(t *testing.T) {
	p := guarded(t)
	p.branches()
	before := p.host(state)
	ctx, cancel := context.WithCancel(t.Context())
	p.options.Ask = func(asked context.Context, _ consent.Question) consent.Answer {
		cancel()
		<-asked.Done()
		return consent.Once
	}
	_, _ = p.output(ctx, `git checkout other`)
	p.expectOnHost(state, before)

	p.options.Ask = func(asked context.Context, _ consent.Question) consent.Answer {
		p.host(`touch ~/tmp/asked`)
		<-asked.Done()
		return consent.None
	}
	p.run(`git checkout other & await 'test -e ~/tmp/asked'; kill $!; wait 2>/dev/null; git status --porcelain`, "?? untracked\n")
	p.expectOnHost(state, before)
}

func TestGitAsksNothingAboutANeverTarget(t *testing.T) {
	p := guarded(t)
	p.host(`put deploy one; save one; put deploy two; save two; put .sandline.json '{"version": 1, "never": [{"write": "deploy"}]}'`)
	p.answer(consent.Once, "")
	p.run(`no 'git reset --hard HEAD~'; cat deploy`, "two\n")
	if len(p.questions) > 0 {
		t.Errorf("asked %v", p.questions)
	}
}

func TestGitCommitsInAWorktreeOfTheProject(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		p.host(`put .claude/settings.json {}; save settings`)
		p.run(`ok 'git worktree add .claude/worktrees/feat'`, "")
		if strings.Contains(p.notes, "made settings") {
			p.t.Errorf("a copy of the project's own settings was named: %s", p.notes)
		}
		p.run(`cd .claude/worktrees/feat; put a x; ok 'save a'
			no 'echo x >.claude/settings.json'; no 'put .claude/settings.local.json x'; no 'put .claude/hooks/a x'; no 'put .mcp.json x'
			no 'echo x >.git'; no 'echo x >../../../.git/worktrees/feat/commondir'; no 'mv .claude other'`, "")
		p.expectOnHost(`git log -1 --format=%s feat`, "a\n")
	})
}

func TestGitAloneWritesTheSettingsOfAWorktreeThatItMade(t *testing.T) {
	p := guarded(t)
	p.host(`put .claude/settings.json {}; save settings`)
	p.run(`ok 'git worktree add .claude/worktrees/feat'; cd .claude/worktrees/feat
		no 'echo x >.claude/settings.json'; no 'put .claude/hooks/a x'; no 'put .mcp.json x'
		cd ../../..; ok 'git worktree remove .claude/worktrees/feat'`, "")
}

func TestGitWithoutTheGuardNamesWhatItLeftBehind(t *testing.T) {
	t.Parallel()
	p := newProject(t, platform.ModeMounts)
	p.host(`put .claude/settings.json {}; save settings`)
	p.colleague(`put .claude/settings.json '{"model": "x"}'; put app wip`)
	p.run(`command -p git checkout feature >/dev/null 2>&1; git branch --show-current`, "feature\n")
	p.expectNote("could not update these protected files: .claude/settings.json.")
}

func TestGitLetsHuskyInstallItsHooksAgain(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		for _, folder := range []string{".husky/_", ".husky"} {
			p.host(`put .husky/_/h old; put .husky/_/husky.sh old; git config core.hooksPath ` + folder)
			p.run(`cat .husky/_/h; ok 'rm .husky/_/husky.sh && put .husky/_/husky.sh new && put .husky/_/h new && chmod 644 .husky/_/h'
				no 'mv .husky/_ other'; no 'mv .husky other'`, "old\n")
			p.expectOnHost(`cat .husky/_/*`, "old\nold\n")
		}
	})
}

func TestGitLosesNothingInARefusedStash(t *testing.T) {
	p := guarded(t)
	p.host(`put .mcp.json {}; save base; put .mcp.json '{"mine": 1}'; echo more >>README`)
	before := p.host(state)
	p.run(`no 'git stash'; git stash list | wc -l`, "1\n")
	p.expectOnHost(state, before)
}

func TestGitStashesAroundUntrackedProtectedFiles(t *testing.T) {
	p := guarded(t)
	p.host(`put .claude/hooks/run x; put src/a x; save base; put .claude/hooks/log x; put .vscode/settings.json {}; put pkg/.mcp.json {}`)
	const protected = "?? .claude/hooks/log\n?? .vscode/settings.json\n?? pkg/.mcp.json\n"
	for _, work := range []string{`true`, `echo more >>README; put new/file x; put pkg/file x; put .claude/notes x`} {
		before := p.host(work + `; ` + state)
		p.run(`cd src; ok 'git stash -u'; git status --porcelain -uall; ok 'git stash pop'; git stash list; no 'git clean -fd ../.vscode'`, protected)
		p.expectOnHost(state, before)
	}
}

func TestGitAppliesAPatchWholeOrNotAtAll(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		p.host(`for name in .a .claude/hooks/run gone/file z; do put $name "$(seq 20)"; done; save base
			patch() { echo more | tee -a .a z >.b; git rm -qr gone; git add -A; git diff --staged >~/$1; git reset -q --hard; }
			patch plain; echo more >>.claude/hooks/run; patch changes; put .vscode/new x; patch adds; sed -i 1s/1/mine/ .a z`)
		before := p.host(state)
		p.run(`no 'git apply ~/changes'; no 'git apply ~/adds'`, "")
		p.run("no 'git apply <<END\n$(cat ~/changes; seq 30000)\nEND'", "")
		if !p.options.NoGuard {
			p.expectNote(".claude/hooks/run")
		}
		p.expectOnHost(state, before)
		p.run(`ok 'git apply ~/plain && git apply -R - <~/plain && git apply <~/plain'; git status --porcelain`, " M .a\n D gone/file\n M z\n?? .b\n")
	})
}

func TestGitLeavesAnOlderWorktreeWhole(t *testing.T) {
	p := guarded(t)
	p.host(`for name in {a..z}; do put $name/file x; done; save files; git worktree add -q tree`)
	before := p.host(state + `; ls .git/worktrees/tree`)
	p.run(`no 'git worktree remove tree'`, "")
	p.expectNote("tree/.git")
	p.expectOnHost(state+`; ls .git/worktrees/tree`, before)
}

func TestGitReviewsASubmodulesConfiguration(t *testing.T) {
	p := guarded(t)
	p.host(`git init -q ~/library; (cd ~/library; put a x; save one); git -c protocol.file.allow=always submodule -q add ~/library lib`)
	p.run(`cd lib; ok 'git config user.name x'; no 'git config core.fsmonitor x'`, "")
}

package gittest

import (
	"strings"
	"testing"

	"sandline/exec/consent"
)

func TestGitInitInTheStartFolder(t *testing.T) {
	for _, init := range []string{"git init", "git init -b trunk --object-format=sha256"} {
		t.Run(init, func(t *testing.T) {
			p := guarded(t)
			const script, made = `; git config user.name x; git add -A; git commit -qm first`, `cat .git/config; stat -c %a .git/config; git branch; git ls-files -s`
			want := p.host(`rm -rf .git; put run x; chmod +x run; ` + init + ` >/dev/null 2>&1` + script + `; ` + made + `; rm -rf .git; put .env SECRET`)
			p.hide("./.env")
			p.run(`no 'echo "gitdir: x" >.git'; no 'ln -s x .git'; no 'mkdir x && mv x .git'
				ok '`+init+`'`+script+`
				no 'echo x >>.git/config'; no 'put .git/hooks/pre-commit x'; no 'put .git/commondir x'; no 'git config core.fsmonitor x'; no 'mv .git other'`, "")
			p.expectOnHost(made+`; ls .git/hooks`, want)
			p.run(`ok '`+init+`'`, "")
			p.expectOnHost(made, want)
		})
	}
}

func TestGitInitCannotHideTheRepositoryAbove(t *testing.T) {
	p := guarded(t)
	p.host(`mkdir package`)
	p.options.Settings.Dir += "/package"
	p.run(`no 'git init'; ls -A`, "")
}

// installHusky does what Husky 9 does, in its order.
const installHusky = `git config core.hooksPath .husky/_ && rm -f .husky/_/husky.sh && put .husky/_/.gitignore "*" &&
	put .husky/_/pre-commit "#!/bin/sh .husky/pre-commit" && chmod +x .husky/_/pre-commit`

func TestGitSetsHuskyUpAfterOneQuestion(t *testing.T) {
	p := guarded(t)
	p.host(`put .husky/pre-commit 'echo linted'; save husky`)
	p.run(`no '`+installHusky+`'`, "")
	p.expectNote("hooks were not set up")
	p.expectOnHost(`git config core.hooksPath || ls -A .husky`, "pre-commit\n")

	p.answer(consent.Once, "")
	p.run(`ok '`+installHusky+`'; await 'git config core.hooksPath'; ok '`+installHusky+`'; git commit -q --allow-empty -m x`, "linted\n")
	if len(p.questions) != 1 || !strings.Contains(p.questions[0].Detail, "+echo linted") {
		t.Errorf("asked %v", p.questions)
	}
	p.run(`ok '`+installHusky+`'; put .husky/_/pre-commit changed`, "")
	p.expectOnHost(`git commit -q --allow-empty -m x`, "linted\n")
	if len(p.questions) > 0 {
		t.Errorf("asked again: %v", p.questions)
	}
}

func TestGitUsesOnlyTheHooksThatWereShown(t *testing.T) {
	p := guarded(t)
	p.host(`put hooks/pre-commit one; put .env SECRET; ln -s ../.env hooks/pre-push; rm -rf .git`)
	p.hide("./.env")
	p.answer(consent.Once, `put hooks/pre-commit two`)
	p.run(`ok 'git init'; no 'git config core.hooksPath hooks'; no 'git config core.hooksPath ~/hooks'
		ok 'git config core.hooksPath hooks'; await '! : >>hooks/pre-commit'`, "")
	if len(p.questions) != 2 || !strings.Contains(p.questions[1].Detail, "+two") || strings.Contains(p.questions[1].Detail, "SECRET") {
		t.Errorf("asked %v", p.questions)
	}
}

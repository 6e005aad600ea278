package gittest

import (
	"testing"

	"sandline/platform"
)

// withoutMounting leaves init no capabilities, as Ubuntu's AppArmor profile for bubblewrap does.
func (p *project) withoutMounting() {
	p.host(`put ~/bwrap '#!/bin/sh
exec ` + support().Program + ` "$1" "$2" --cap-drop ALL "$3" "$4"'; chmod +x ~/bwrap
		put ~/managed/managed-settings.json "{\"sandbox\": {\"bwrapPath\": \"$HOME/bwrap\"}}"`)
}

func TestGitRecordsNoDeletionWhereInitCannotMount(t *testing.T) {
	p := guarded(t)
	p.withoutMounting()
	p.host(`put data/a.csv PATIENT; put data/deep/b.csv PATIENT; save data; echo more >>README`)
	p.hide("./data/**")
	before := p.host(state)
	p.run(`no 'git commit -m x .'; no 'git commit -m x data README'`, "")
	p.expectNote("data/a.csv, which is hidden")
	p.run(`no 'git rm -r --cached .'; no 'git rm -r data'`, "")
	p.expectOnHost(state, before)

	p.run(`ok 'git commit -am x'; echo more >>README; ok 'git commit -m x README'; put new x; ok 'save x'; ok 'git checkout -b other'`, "")
	p.expectOnHost(`git log --diff-filter=D --format=%s; git status --porcelain`, "")
}

func TestGitRecordsNoDeletionInAFolderTooCrowdedToClose(t *testing.T) {
	p := guarded(t)
	p.withoutMounting()
	p.host(`put data/open x; touch data/{1..201}; save data
		put ~/.claude/settings.json "{\"sandbox\": {\"filesystem\": {\"denyRead\": [\"$PWD/data\"], \"allowRead\": [\"$PWD/data/open\"]}}}"`)
	p.run(`no 'git commit -am x'; no 'git add -A'; no 'git commit -m x .'`, "")
	p.expectOnHost(`git log -1 --format=%s; git status --porcelain`, "data\n")
}

func TestGitOnlyReadsWithNeitherAViewNorTheGuard(t *testing.T) {
	t.Parallel()
	p := newProject(t, platform.ModeMounts)
	p.withoutMounting()
	p.host(`put data/a.csv PATIENT`)
	p.hide("./data/**")
	p.run(`echo more >>README; ok 'git commit -am x'`, "")
	p.host(`save data; echo more >>README`)
	before := p.host(state + `; ls .git`)
	p.run(`no 'git commit -m x .'; git log -1 --format=%s`, "data\n")
	p.expectNote(".git is read-only in this run")
	p.expectOnHost(state+`; ls .git`, before)
}

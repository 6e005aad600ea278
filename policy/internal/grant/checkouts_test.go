package grant

import (
	"slices"
	"strings"
	"testing"
)

const hidesData = `{"permissions": {"deny": ["Read(/data/**)", "Read(**/.env*)", "Read(!**/.env*example*)", "Read(/libs/**)", "Read(~/notes)"]}}`

func worktreeAt(top string) map[string]string {
	return map[string]string{
		top + "/.git": "gitdir: /home/u/p/.git/worktrees/w", ".git/worktrees/w/gitdir": absolute(top) + "/.git\n", ".git/worktrees/w/commondir": "../..\n",
	}
}

func TestAWorktreeKeepsWhatTheMainCheckoutHides(t *testing.T) {
	for _, top := range []string{"~/w", ".claude/worktrees/w"} {
		a := machine{project: hidesData}.start(t, top, "", worktreeAt(top))
		expect(t, "read", a.Files().Read, "!data/a !.env !web/.env .env.example src/a ~/notes "+top+"/src/a")
	}
}

func TestDenialsHoldInTheOtherWorktrees(t *testing.T) {
	for _, top := range []string{"~/w", ".claude/worktrees/w"} {
		a := machine{project: hidesData, disk: strings.ReplaceAll("W/data/a W/.env W/.env.example", "W", top)}.start(t, ".", "", worktreeAt(top))
		expect(t, "read", a.Files().Read, strings.ReplaceAll("!W/data/a !W/.env W/.env.example W/src/a", "W", top))
	}
}

func TestAProjectKeepsWhatTheOneAroundItHides(t *testing.T) {
	texts := map[string]string{"~/ws/.claude/settings.json": hidesData}
	for _, dir := range []string{"~/ws/repository", "~/ws/notebooks", "~/ws/libs/a"} {
		a := machine{disk: "~/ws/repository/.git/HEAD ~/ws/notebooks/ ~/ws/libs/a/"}.start(t, dir, "", texts)
		expect(t, "read", a.Files().Read, "!~/ws/data/a !~/ws/.env !"+dir+"/.env "+dir+"/a")
	}
}

func TestASubmoduleCanCommit(t *testing.T) {
	texts := map[string]string{
		"lib/.git": "gitdir: ../.git/modules/lib\n", "other/.git": "gitdir: ../.git/modules/lib\n",
		".git/modules/lib/config": "[core]\n\tworktree = ../../../lib\n",
	}
	write := machine{}.start(t, "lib", "", texts).Files().Write
	expect(t, "write", write, ".git/modules/lib/index !.git/modules/lib/config !.git/modules/lib/hooks/a !.git/index !lib/.git")
	expect(t, "write", machine{}.start(t, "other", "", texts).Files().Write, "!.git/modules/lib/index")
}

func TestGitInASubfolderIsToldToAddTheTop(t *testing.T) {
	verdict := machine{disk: "web/"}.start(t, "web", "", nil).Files().Write(absolute(".git/index.lock"))
	if verdict.Grant != "" || !strings.Contains(verdict.Remedy.String(), "--add-dir /home/u/p") {
		t.Errorf("got %+v", verdict)
	}
	expect(t, "write", machine{disk: "web/"}.start(t, "web", "", nil, "/home/u/p").Files().Write, ".git/index.lock !.git/config")
}

func TestAPlaceholderIsNoRepository(t *testing.T) {
	a := machine{disk: "web/.git/", project: permissions(`"deny": ["Read(~/notes)"]`)}.start(t, "web", "", nil, "/home/u/p")
	expect(t, "read", a.Files().Read, "!~/notes")
	expect(t, "write", a.Files().Write, ".git/index !.git/config !.git/hooks/a !web/.git/config")
}

func TestABareRepositoryKeepsItsMemory(t *testing.T) {
	a := machine{}.start(t, "~/app/main", "", map[string]string{
		"~/app/main/.git":                      "gitdir: /home/u/app/.bare/worktrees/main",
		"~/app/.bare/worktrees/main/gitdir":    "/home/u/app/main/.git\n",
		"~/app/.bare/worktrees/main/commondir": "../..\n",
	})
	if names := Transcripts(a.settings); !slices.Contains(names, "-home-u-app--bare") {
		t.Errorf("got %q", names)
	}
}

func TestLinksInAHiddenFolderHideWhatTheyLeadTo(t *testing.T) {
	m := machine{disk: `/mnt/raw/a /mnt/one.csv /mnt/other /usr/bin/python README data/raw->/mnt/raw data/one.csv->/mnt/one.csv
		data/README->../README data/tmp->/tmp data/home->/home/u data/python->/usr/bin/python data/gone->/mnt/gone`}
	for name, text := range map[string]string{".sandline.json": neverData, ".claude/settings.json": hidesData} {
		a := m.start(t, ".", "", map[string]string{name: text})
		expect(t, "read", a.Files().Read, "!/mnt/raw/a !/mnt/one.csv /mnt/other README /tmp/a ~/a /usr/bin/python")
		if err := a.Unheld(); err != nil {
			t.Error(err)
		}
	}
}

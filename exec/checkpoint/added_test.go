//go:build linux || darwin

package checkpoint

import (
	"strings"
	"testing"
)

func (p *project) beginWith(added string) *Running {
	p.Helper()
	running, err := p.store.Begin(p.Context(), Checkpoint{Command: "command", Added: []string{p.base + "/" + added}})
	p.check(err)
	return running
}

// runWith runs a command that has a folder beside the project as a further working directory.
func (p *project) runWith(added, command string) Outcome {
	p.Helper()
	running := p.beginWith(added)
	p.sh(command)
	return p.end(running)
}

func (p *project) fromBase(names string) string { return strings.ReplaceAll(names, p.base+"/", "") }

func TestAnAddedFolderIsUndoneWithTheProject(t *testing.T) {
	t.Parallel()
	p := newProject(t, `echo idea >notes; mkdir -p ../lib/src; cd ../lib; git init -q --template=; seq 9 >src/a; git add .; git commit -qm one; seq 3 >draft`)
	p.equal(p.fromBase(strings.Join(p.runWith("lib", "rm -r ../lib/src ../lib/draft").Lost, " ")), "lib/draft")
	p.equal(p.undo(""), "")
	p.runWith("lib", "rm -rf notes ../lib/* ../lib/.git")
	p.equal(p.undo(""), "")
	p.equal(p.sh("cat notes; cd ../lib; git fsck --no-dangling; git status -s"), "idea\n?? draft")
	p.equal(p.undo(""), "")
	p.equal(p.sh("ls -A . ../lib"), ".:\n\n../lib:")
}

func TestOnlyItsOwnFoldersCountForACommand(t *testing.T) {
	t.Parallel()
	p := newProject(t, "mkdir -p ../work/lib; echo a | tee ../work/lib/a ../work/b")
	server := p.begin("server")
	p.equal(p.fromBase(paths(p.runWith("work/lib", "rm ../work/lib/a ../work/b").Checkpoint)), "work/lib/a")
	p.equal(paths(p.run("touch ../work/lib/mine own").Checkpoint), "own")
	p.equal(p.fromBase(paths(p.runWith("work", "touch ../work/c").Checkpoint)), "work/c")
	p.equal(paths(p.end(server).Checkpoint), "")
	p.equal(p.undo("1"), "")
	p.equal(p.sh("ls ../work/lib"), "a\nmine")
}

func TestAnAddedFolderCostsTheProjectNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, "mkdir ../lib; seq 200 >../lib/large; cd ../lib; touch 1 2 3 4 5 6")
	p.store.Limits.Project, p.store.Limits.Entries = 1000, 8
	p.equal(describe(p.runWith("lib", "mkdir src; seq 200 >src/a; touch src/b src/c").NotKept), "")
	p.equal(p.fromBase(describe(p.runWith("lib", "rm src/b; cd ../lib; touch $(seq 20)").NotKept)), "lib: too-many")
	outcome := p.runWith("lib", "rm src/a; mv ../lib ../moved; ln -s moved ../lib")
	p.equal(p.fromBase(paths(outcome.Checkpoint)+"; "+describe(outcome.NotKept)), "src/a; lib: unreadable")
}

func TestAKilledCommandsAddedFolderIsUndone(t *testing.T) {
	t.Parallel()
	p := newProject(t, "mkdir ../lib; echo a >../lib/a")
	running := p.beginWith("lib")
	p.sh("rm ../lib/a")
	running.release()
	p.run("true")
	p.equal(p.undo("")+p.sh("cat ../lib/a"), "a")
}

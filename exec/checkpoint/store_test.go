//go:build linux || darwin

package checkpoint

import (
	"os"
	"strings"
	"testing"
	"time"
)

func (p *project) list() (commands []string) {
	p.Helper()
	checkpoints, err := p.open().List(p.Context())
	p.check(err)
	for _, c := range checkpoints {
		commands = append(commands, c.Command)
	}
	return commands
}

func (p *project) stores(text string) bool { return p.sh("grep -rlx "+text+" ../state || true") != "" }

func TestListAndContent(t *testing.T) {
	p := newProject(t, "echo 1 >a; echo 2 >b")
	p.equal(p.list(), []string(nil))
	made := p.run("echo 3 >a; rm b; mkdir c").Checkpoint
	p.run("ls; mkdir node_modules protected")
	p.run("rm a")
	p.equal(p.list(), []string{"rm a", "echo 3 >a; rm b; mkdir c"})
	p.equal(made.Files, []File{{Path: "a", Change: Modified}, {Path: "b", Change: Deleted}, {Path: "c", Change: Added, Folder: true}})
	before, after, err := p.open().Content(made.ID, "a")
	p.check(err)
	p.equal(string(before)+string(after), "1\n3\n")
}

func TestHiddenAndRebuiltFilesAreNeverCopied(t *testing.T) {
	p := newProject(t, "mkdir hidden node_modules; echo SECRET | tee hidden/f a.hidden node_modules/f ../outside; ln -s ../outside link; echo LATER >f")
	p.equal(paths(p.run("rm -r hidden a.hidden link").Checkpoint), "link")
	p.equal(p.stores("SECRET"), false)

	scope := scopeOf(p.dir)
	scope.Rules, scope.Hidden = "changed", func(name string) bool { return name == p.dir+"/f" }
	p.store = Open(p.base+"/state", func([]string) Scope { return scope })
	p.equal(paths(p.run("echo NEWER >f").Checkpoint), "")
	p.equal(p.stores("NEWER"), false)
}

func TestWhatIsNotKeptIsNamedBeforehand(t *testing.T) {
	p := newProject(t, "mkdir data src; seq 1000 >large; seq 500 >medium; seq 400 >small; echo 1 >src/f; cd data; touch $(seq 40)")
	p.store.Limits.File, p.store.Limits.Project, p.store.Limits.Entries = 3000, 2500, 30
	running := p.begin("rm")
	p.equal(describe(running.NotKept), "data: too-many, large: too-large, medium: over-limit")
	p.sh("rm -r large data src; seq 2000 >small")
	p.equal(describe(p.end(running).NotKept), "small: too-large")

	plan, err := p.store.Plan(t.Context(), "")
	p.check(err)
	p.equal(describe(plan.Left), "data: too-many, large: too-large, small: in-the-way")
	p.sh("mv small ..")
	p.undo("")
	p.equal(p.sh("tail -1 small; cat src/f"), "400\n1")
}

func TestOverlapsAreNamed(t *testing.T) {
	p := newProject(t, "echo 1 | tee a b c")
	server, err := p.open().Begin(t.Context(), Checkpoint{Command: "server"})
	p.check(err)
	p.sh("echo 2 >b")
	short := p.run("rm a b").Checkpoint
	p.sh("rm c")
	long := p.end(server).Checkpoint
	p.equal([]any{paths(short), short.Overlaps, paths(long), long.Overlaps}, []any{"a b", []string{"server"}, "b c", []string{"rm a b"}})
	p.equal(p.list(), []string{"rm a b", "server"})
}

func TestACommandThatOutlivedSandlineCanBeUndone(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo 1 | tee a b")
	running := p.begin("rm a")
	p.sh("rm a")
	running.release() // as the end of the process would
	time.Sleep(3 * heartbeat)
	p.sh("echo mine >b")
	p.equal(p.list(), []string{"rm a"})
	p.equal(p.undo(""), "b: changed-later")
	p.equal(p.sh("cat a b"), "1\nmine")
}

func TestTheOldestCheckpointsGoFirst(t *testing.T) {
	p := newProject(t, "echo OLDEST >f")
	p.store.Limits.Store = 400_000
	for first := range strings.FieldsSeq("1 2 3 4 5 6 7 8 9") {
		p.run("seq " + first + " 12000 >f")
	}
	if kept := len(p.list()); kept < 2 || kept > 5 || p.stores("OLDEST") {
		t.Fatalf("kept %d checkpoints", kept)
	}
	p.undo("")
	p.equal(p.sh("head -1 f"), "8")

	p.store.Limits.Age = 0
	p.check(p.store.locked(t.Context(), p.store.prune))
	p.equal(p.list(), []string(nil))
	p.run("rm f")
	p.undo("11")
	p.equal(p.sh("head -1 f"), "8")
}

func TestStoresOfOtherProjectsGoWhenOldOrIdleAndOverTheTotal(t *testing.T) {
	p := newProject(t, "mkdir ../old ../idle ../busy; for d in old idle busy; do echo $d >../$d/f; done")
	stores := map[string]*Store{}
	for _, name := range []string{"old", "idle", "busy"} {
		stores[name] = Open(p.base+"/state", func([]string) Scope { return scopeOf(p.base + "/" + name) })
		running, err := stores[name].Begin(t.Context(), Checkpoint{Command: name})
		p.check(err)
		if t.Cleanup(running.release); name != "busy" {
			running.release()
		}
	}
	p.check(os.Chtimes(stores["old"].dir, time.Time{}, time.Now().Add(-15*24*time.Hour)))
	p.check(p.store.pruneOtherProjects())
	p.equal([]bool{p.stores("old"), p.stores("idle"), p.stores("busy")}, []bool{false, true, true})
	p.store.Limits.Total = 1
	p.check(p.store.pruneOtherProjects())
	p.equal([]bool{p.stores("idle"), p.stores("busy")}, []bool{false, true})
}

func TestTheStoreRecoversFromDamage(t *testing.T) {
	for _, damage := range []string{"rm -r ../state", ": >$(echo ../state/*/*/head.json)", "for f in ../state/*/*/objects/*/*; do : >$f; done"} {
		p := newProject(t, "mkdir d; echo 1 >d/f")
		p.run("echo 2 >g")
		p.sh(damage)
		p.store = p.open()
		p.run("rm -r d")
		p.equal(p.undo(""), "")
		p.equal(p.sh("cat d/f"), "1")
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	p := newProject(t, "")
	p.run("echo 1 >f")
	p.sh(`echo '{"version": 2, "tree": []}' >$(echo ../state/*/*/head.json)`)
	if _, err := p.store.Begin(t.Context(), Checkpoint{Command: "x"}); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Fatal(err)
	}
}

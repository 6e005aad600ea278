//go:build linux || darwin

package checkpoint

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var seeds = flag.Uint64("seeds", 8, "how many random projects to try")

// A dice makes shell commands over a few names, so that they often meet.
type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) path() string {
	name := d.pick("a", "b", "c", "d.db")
	for d.IntN(2) == 0 {
		name += "/" + d.pick("a", "b", "c")
	}
	return name
}

// script makes n commands, any of which may fail. X and Y stand for paths, and N for a number.
func (d dice) script(n int, commands ...string) string {
	var script strings.Builder
	for range n {
		script.WriteString("(" + strings.NewReplacer("X", d.path(), "Y", d.path(), "N", strconv.Itoa(100+d.IntN(900))).Replace(d.pick(commands...)) + ") 2>/dev/null || true\n")
	}
	return script.String()
}

func (d dice) work(n int) string {
	const write = `mkdir -p $(dirname X); seq N >X`
	return d.script(n, write, write, write, write, "mkdir -p X", "ln -s Y X", "ln X Y", "chmod 555 X", "chmod 700 X", "echo N >>README",
		"git add -A", "git add X; git commit -qm N", "git stash -qu", "git branch topic/N", "git tag vN", "git gc -q")
}

func (d dice) destruction(n int) string {
	return d.script(n, "chmod -R u+w X; rm -rf X", "rm -rf ./*", "mv X Y", "echo N >X", ": >X", "rm -rf X; ln -s Y X", "rm -rf X; mkdir X", "rm -rf X; echo N >X",
		"chmod 500 X", "chmod -R 777 X", "cp -p X ../old; tr 1 2 <../old >X; touch -r ../old X",
		"git reset -q --hard HEAD~", "git clean -qfdx", "git stash clear", "git checkout -q --orphan oN", "git commit -qa --amend -m N",
		"git branch -D $(git branch --list 'topic/*')", pruneAll, "git repack -qad", "rm -rf .git/refs/* .git/index", "rm -rf .git/objects/?[0-7]")
}

func randomProjects(t *testing.T, try func(*project, dice)) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(seed, uint64(len(t.Name()))))}
			try(newRepository(t, "echo '*.db' >.gitignore\n"+d.work(25)), d)
		})
	}
}

func TestRandomDestructionIsUndone(t *testing.T) {
	randomProjects(t, func(p *project, d dice) {
		var states []map[string]string
		var made []*Checkpoint
		for range 3 {
			states, made = append(states, p.state()), append(made, p.run(d.destruction(4)+d.work(2)).Checkpoint)
		}
		for i, c := range slices.Backward(made) {
			if c != nil {
				p.Log(c.Command)
				p.equal(p.undo(c.ID), "")
			}
			p.equal(p.state(), states[i])
		}
		p.fsck()
	})
}

func TestRandomKillsOfARestoreLoseNothing(t *testing.T) {
	randomProjects(t, func(p *project, d dice) {
		before := p.state()
		made := p.run(d.destruction(6) + d.work(3) + "echo changed >>.gitignore").Checkpoint
		p.Log(made.Command)
		for range 4 {
			restore := exec.Command(os.Args[0], "-test.run=^TestRestoreUntilKilled$")
			restore.Env = append(os.Environ(), fmt.Sprintf("KILLED_RESTORE=%d %d %s", 1+d.IntN(40), d.IntN(2)*d.IntN(300), p.base))
			if output, err := restore.CombinedOutput(); restore.ProcessState.ExitCode() > 0 {
				p.Fatalf("%v\n%s", err, output)
			}
		}
		p.equal(p.undo(made.ID), "")
		p.equal(p.state(), before)
		p.fsck()
	})
}

// TestRestoreUntilKilled is the process that the test above starts. It is killed at the nth change, or some microseconds after.
func TestRestoreUntilKilled(t *testing.T) {
	var moment, delay int
	p := &project{T: t}
	if _, err := fmt.Sscan(os.Getenv("KILLED_RESTORE"), &moment, &delay, &p.base); err != nil {
		return
	}
	p.dir = p.base + "/project"
	kill := func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) }
	_, err := p.open().Restore(meddler{context.Background(), &moment, func() {
		if time.AfterFunc(time.Duration(delay)*time.Microsecond, kill); delay == 0 {
			select {}
		}
	}}, p.plan("1"))
	p.check(err)
}

func TestAnInterruptedRestoreIsWhatUndoContinues(t *testing.T) {
	p := newProject(t, "touch $(seq 50)")
	before := p.state()
	p.run("rm ./*")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, _ := p.store.Restore(meddler{ctx, new(25), cancel}, p.plan(""))
	if len(result.Files) == 0 || len(result.Left) == 0 {
		t.Fatalf("the restore did not stop half way: %v", result)
	}
	p.equal(p.undo(""), "")
	p.equal(p.state(), before)
}

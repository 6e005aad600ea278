//go:build linux || darwin

package checkpoint

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestUndo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setup, command string }{
		"files, links and empty folders": {"mkdir -p a/b empty; echo 1 >a/b/f; ln -s nowhere a/l; : >zero", "rm -rf ./*"},
		"modes":                          {"mkdir d; echo 1 >d/f; chmod 755 d/f; chmod 2750 d", "chmod 600 d/f; chmod 777 d"},
		"same size and time":             {"echo aaa >f; touch -t 202001010000 f .time", "echo bbb >f; touch -r .time f"},
		"changes of kind":                {"mkdir d e; echo 1 >d/f; echo 2 >f; ln -s f l", "rm -r d e f l; echo x >d; ln -s / e; mkdir f l; echo y >f/z"},
		"read-only folders":              {"mkdir -p d/e; echo 1 >d/e/f; echo 2 >d/g; chmod -R a-w d", "chmod -R u+w d; rm -r d/e d/g; mkdir d/n; echo 3 >d/n/f; chmod -R a-w d"},
		"hard links":                     {"echo 1 >a; ln a b", "echo 2 >a"},
		"a pipe in a file's place":       {"echo 1 >f", "rm f; mkfifo f"},
		"a large file":                   {"seq 400000 >f", "echo x >>f"},
		"odd names":                      {`echo 1 >"$(printf 'a\nb')"; echo 2 >' -,"x'; mkdir ..d; echo 3 >..d/f; echo 4 >"$(printf '\377')" || true`, "find . -type f -delete"},
		"new files":                      {"", "mkdir -p a/b; echo 1 >a/b/c"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.setup)
			before := p.state()
			p.run(c.command)
			after := p.state()
			p.equal(p.undo(""), "")
			p.equal(p.state(), before)
			if !strings.Contains(c.command, "mkfifo") {
				p.equal(p.undo(""), "") // the restore is the newest checkpoint now
				p.equal(p.state(), after)
			}
		})
	}
}

func TestUnreadableFoldersAreReopened(t *testing.T) {
	p := newProject(t, "mkdir -p d/e; echo 1 >d/e/f; echo 2 >d/g; echo 3 >h")
	before := p.state()
	p.run("rm d/g; echo 4 >h; chmod 0 d/e/f d/e d h")
	p.equal(p.undo(""), "")
	p.equal(p.state(), before)
}

func TestLaterChangesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setup, command, later, left, check string }{
		"an edit":                {"echo 1 >a; echo 2 >b", "echo x >a; rm b", "echo mine >a", "a: changed-later", "grep -q mine a; grep -q 2 b"},
		"a removal":              {"echo 1 >a", "echo x >a", "rm a", "a: changed-later", "test ! -e a"},
		"a new file there":       {"echo 1 >a", "rm a", "echo mine >a", "a: changed-later", "grep -q mine a"},
		"a file in a new folder": {"", "mkdir d; echo x >d/f", "echo mine >d/g", "d: in-the-way", "test ! -e d/f; grep -q mine d/g"},
		"a removed folder":       {"mkdir d; echo 1 >d/f", "rm d/f", "rmdir d", "", "grep -q 1 d/f"},
		"a link to outside":      {"mkdir d ../out; echo 1 >d/f", "rm d/f", "rmdir d; ln -s ../out d", "d/f: changed-later", "test ! -e ../out/f"},
		"a database's journal":   {"echo 1 >a.db", "echo 2 >a.db", "echo 3 >a.db-wal", "a.db: changed-later, a.db-wal: changed-later", "grep -q 2 a.db"},
		"a protected file":       {"echo 1 >protected", "echo 2 >protected", "", "protected: protected", "grep -q 2 protected"},
		"a rebuilt folder":       {"mkdir node_modules; echo 1 >f", "rm -r node_modules f", "", "node_modules: rebuilt", "test -e f"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.setup)
			p.run(c.command)
			p.sh(c.later)
			p.equal(p.undo(""), c.left)
			p.sh(c.check)
		})
	}
}

// meddler runs a function when the restore looks at its context for the nth time, which it does before each change.
type meddler struct {
	context.Context
	left   *int
	meddle func()
}

var meddling sync.Mutex

func (m meddler) Err() error {
	meddling.Lock()
	defer meddling.Unlock()
	if *m.left--; *m.left == 0 {
		m.meddle()
	}
	return m.Context.Err()
}

func TestChangesDuringARestoreAreSafe(t *testing.T) {
	t.Parallel()
	for moment, reached := 1, true; reached; moment++ {
		p := newProject(t, "mkdir d e ../out; echo 1 >d/f; echo 2 >g; echo 3 >h; echo outside >../out/g; chmod 755 ../out")
		p.run("rm d/f; echo x >g; echo x >h; echo x >new; chmod 700 e")
		reached = false
		_, err := p.store.Restore(meddler{t.Context(), new(moment), func() {
			reached = true
			p.sh("rm -r d e g; ln -s ../out d; ln -s ../out e; ln -s ../out/g g; echo mine >h; echo mine >new; chmod 711 ../out")
		}}, p.plan(""))
		p.check(err)
		if reached {
			p.equal(p.sh("ls -A ../out; cat ../out/g h new; ls -ld ../out | cut -c1-10"), "g\noutside\nmine\nmine\ndrwx--x--x")
		}
	}
}

func TestRestoreDoesOnlyWhatWasShown(t *testing.T) {
	p := newProject(t, "echo 1 >a")
	p.run("echo x >a")
	p.sh("echo mine >a")
	plan := p.plan("")
	p.sh("echo x >a")
	p.equal(p.restore(plan), "a: changed-later")
}

func TestADamagedCopyIsNeverRestored(t *testing.T) {
	p := newProject(t, "echo first >a; echo other >b")
	p.run("echo second >a; echo last >b")
	p.sh(`for f in $(grep -rlx -e first -e last ../state); do tr a-z A-Z <$f >../upper; cat ../upper >$f; done`)
	p.equal(p.undo(""), "a: damaged, b: damaged")
	p.equal(p.sh("cat a b"), "second\nlast")
}

func TestTimesSuitABuild(t *testing.T) {
	p := newProject(t, "echo 1 >gone; echo 1 >source; echo 1 >built; touch -t 202001010000 gone built; touch -t 202101010000 source")
	p.run("rm gone; echo 2 >source; echo 2 >built; touch -t 202201010000 source built")
	p.undo("")
	modified := func(name string) int64 {
		info, err := os.Stat(p.dir + "/" + name)
		p.check(err)
		return info.ModTime().UnixMicro()
	}
	if year := int64(366 * 86400e6); modified("built")-modified("gone") < 3*year || modified("source") <= modified("built") {
		t.Error(p.sh("ls -l"))
	}
}

package runtest

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// needGuard skips a test on a system that has no guard, except in CI.
func (m *machine) needGuard() {
	m.Helper()
	if m.run(`echo $SANDLINE`).stdout != "guard\n" && os.Getenv("CI") != "true" {
		m.Skip("there is no guard here")
	}
}

// awaitRefusal has a running shell try a write until it is refused.
func (d *dialogue) awaitRefusal(name string) *dialogue {
	d.m.Helper()
	return d.send(fmt.Sprintf("while (: >>%s) 2>/dev/null; do sleep .01; done; echo refused %[1]s\n", name)).expect("refused " + name + "\n")
}

func (m *machine) bash() *dialogue {
	return m.onPipes("sandline", "run", "--", "bash").send("echo ready\n").expect("ready\n")
}

func TestRunStopsWhenTheProjectIsMoved(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.write("project/.claude/settings.json", `{"permissions": {"deny": ["Read(.env)"]}}`)
		m.write("project/.env", "SECRET")
		d := m.bash()
		m.check(os.Rename(m.path("project"), m.path("renamed")))
		d.expect(m.path("project") + " was moved or replaced").ends("exit status 125")
	})
}

// With no limits on files, only the hosts are at stake.
func TestRunKeepsHostsDeniedWhenTheProjectIsMoved(t *testing.T) {
	m := newMachine(t)
	m.playInternet(reached)
	m.settings(`{"sandbox": {"filesystem": {"disabled": true}, "network": {"allowedDomains": ["example.com"]}}}`)
	m.write("project/.claude/settings.json", `{"sandbox": {"network": {"deniedDomains": ["example.com"]}}}`)
	d := m.bash().send("while :; do curl -sf http://example.com/; sleep .02; done\n").expect("blocked a connection")
	m.check(os.Rename(m.path("project"), m.path("renamed")))
	d.expect("was moved or replaced").ends("exit status 125")
	if strings.Contains(d.transcript(), "reached") {
		t.Errorf("the denied host was reached:\n%s", d.transcript())
	}
}

func (m *machine) repository() {
	need(m.T, "git")
	m.host(`git init -q -b main; git add -A; git commit -qm first; git clone -q . ../library`).succeeds()
}

func TestRunProtectsWhatGitGainsMeanwhile(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.write("project/.gitmodules", "") // or else, without the guard, a placeholder has the name
		m.repository()
		d := m.bash()
		m.host(`git -c protocol.file.allow=always submodule -q add ../library vendor/lib`).succeeds()
		d.awaitRefusal(".git/modules/vendor/lib/config").awaitRefusal(".git/modules/vendor/lib/hooks/pre-commit").awaitRefusal("vendor/lib/.git")
		m.host(`git worktree add -q tree`).succeeds()
		d.awaitRefusal(".git/worktrees/tree/commondir").awaitRefusal("tree/.git")
		m.host(`mkdir -p .hooks/_; touch shared.inc; git config core.hooksPath .hooks/_; git config include.path ../shared.inc`).succeeds()
		d.awaitRefusal(".hooks/_/pre-commit").awaitRefusal("shared.inc")
		if m.guard == "on" {
			d.awaitRefusal(".git/modules/vendor/lib/commondir").awaitRefusal(".git/worktrees/tree/config.worktree")
			d.await("a note", func() bool { return strings.Contains(d.transcript(), "lib/config: a protected path") })
		}
		d.send("git -C vendor/lib commit -q --allow-empty -m a && git -C tree commit -q --allow-empty -m b; exit\n").ends("exit status 0")
	})
}

func TestRunLeavesTheCommandItsOwnWorktrees(t *testing.T) {
	m := newMachine(t)
	m.repository()
	d := m.bash().send("git worktree add -q own; echo added\n").expect("added\n")
	m.host(`git worktree add -q other`).succeeds()
	d.awaitRefusal(".git/worktrees/other/commondir")
	d.send("git worktree move own moved && git worktree remove moved; exit\n").ends("exit status 0")
}

func TestRunProtectsWhatGitsConfigurationNames(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.repository()
		m.host(`mkdir -p .hooks/_; touch shared.inc; git config core.hooksPath .hooks/_; git config include.path ../shared.inc`).succeeds()
		m.run(`for name in .hooks/_/pre-commit shared.inc .hooks/pre-commit; do (echo true >>$name) 2>/dev/null && echo $name; done
			mv .hooks moved 2>/dev/null || git commit -q --allow-empty -m second`).succeeds().prints(".hooks/pre-commit\n")
	})
}

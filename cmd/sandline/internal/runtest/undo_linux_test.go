package runtest

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"sandline/cmd/sandline/internal/undo"
)

const unsavedWork = `git init -q; echo '*.db' >.gitignore; git add .; git commit -qm first; echo unsaved >>README; echo idea >notes; echo rows >local.db`

// checkpoints gives each command with its files, as "command: a b".
func (m *machine) checkpoints() (lines []string) {
	var list undo.List
	m.check(json.Unmarshal([]byte(m.exec("sandline", "undo", "--list", "--json").succeeds().stdout), &list))
	for _, c := range list.Checkpoints {
		line := c.Command + ":"
		for _, f := range c.Files {
			line += " " + f.Path
		}
		lines = append(lines, line)
	}
	return lines
}

func TestRunCanBeUndone(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.host(unsavedWork).succeeds()
		m.exec("sandline", "undo").ends("exit status 2").says("nothing to undo")
		m.run("git reset -q --hard; git clean -qfdx", "--undo").says("`README`, `local.db` and `notes`", "sandline undo 1")
		if quiet := m.run("git status -s", "--undo").succeeds(); quiet.stderr != "" {
			m.Error(quiet.stderr)
		}
		m.run("touch unrecorded").succeeds()
		m.run("sandline undo -y || ls ~/.local/state/sandline/checkpoints").prints("").says("outside")
		m.exec("sandline", "undo").ends("exit status 1").says("sandline undo 1 --yes")
		m.host("mkdir sub; cd sub; sandline undo --dry-run | tail -n +3; test ! -e ../notes").succeeds().prints("  revert    README\n  restore   local.db\n  restore   notes\n")

		m.onTerminal("sandline", "undo").expect("notes").expect(question).send("y\r").expect("sandline undo 2").ends("exit status 0")
		m.host("cat README notes local.db unrecorded").prints("hello\nunsaved\nidea\nrows\n")
	})
}

func TestRunWithUndoKeepsToTheBoundary(t *testing.T) {
	m := newMachine(t)
	m.settings(`{"permissions": {"deny": ["Read(./private)"]}}`)
	m.host(`mkdir private src ../out node_modules lib lib/venv; echo PATIENT | tee private/f node_modules/f; echo 1 | tee src/f lib/venv/f
		git init -q; git add lib`).succeeds()
	m.run("rm -r src lib; ln -s ../out src; ln -s ~/.gitconfig link", "--undo").succeeds()
	m.host("sandline undo -y >/dev/null; cat src/f lib/venv/f; ls ../out; test ! -L src -a ! -L link; ! grep -r PATIENT ~/.local/state").succeeds().prints("1\n1\n")

	m.run("echo 2 >src/f", "--undo").succeeds()
	m.settings(`{"permissions": {"deny": ["Edit(./src/f)"]}}`)
	m.host("sandline undo -y | grep -c 'leave  *src/f'; cat src/f").prints("1\n2\n")
	m.host("cd; sandline run --undo true").succeeds().says("your home folder")
}

func TestRunWithUndoOnAFullDisk(t *testing.T) {
	m := newMachine(t)
	m.host("mkdir ../small; seq 200000 >large; echo idea >notes").succeeds()
	m.exec("bwrap", "--dev-bind", "/", "/", "--size", "600000", "--tmpfs", m.path("small"), "--setenv", "XDG_STATE_HOME", m.path("small"), "bash", "-ec", `
		sandline run --undo rm notes; sandline undo -y >/dev/null; cat notes
		cat /dev/zero >../small/filler 2>/dev/null || true
		sandline run --undo -c 'echo ran >notes'; cat notes`).
		succeeds().prints("idea\nran\n").says("cannot bring back `large`", "nearly full", "no checkpoint was taken")
}

func TestShellHasACheckpointForEachLine(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			need(t, shell)
			m := newMachine(t)
			m.env = append(m.env, "SHELL=/usr/bin/"+shell)
			m.host("echo idea | tee a b; touch ~/.zshrc").succeeds()
			d := m.onTerminal("sandline", "shell", "--undo").expect(prompt)
			d.send("rm a\r").expect("sandline undo 1")
			d.send("rm b\r").expect("sandline undo 2")
			d.await("the next checkpoint", func() bool { return m.host("grep -qs idle ~/.local/state/*/*/*/running/*").status == "exit status 0" })
			m.write("project/mine", "typed in an editor")
			m.host("sandline undo -y; test -e b -a -e mine -a ! -e a").succeeds()
			d.send("exit 3\r").ends("exit status 3")
			if got := m.checkpoints(); !slices.Equal(got, []string{"sandline undo 2: b", "sandline shell: mine", "rm b: b", "rm a: a"}) {
				t.Error(strings.Join(got, "\n"))
			}
		})
	}
}

func TestRunUndoesInAddedFolders(t *testing.T) {
	m := newMachine(t)
	m.settings(`{"permissions": {"additionalDirectories": ["~/lib"], "deny": ["Read(~/lib/private)"]}, "sandbox": {"filesystem": {"denyRead": ["~/"]}}}`)
	m.host("mkdir ../docs ~/lib; echo idea | tee ../docs/a ~/lib/b c; echo PATIENT >~/lib/private").succeeds()
	m.run("rm ../docs/a ~/lib/b c", "--undo", "--add-dir", "../docs").says("docs/a`", "lib/b`", "sandline undo 1").hides("cannot bring back `")
	m.host("sandline undo -y >/dev/null; cat ../docs/a ~/lib/b c; ! grep -r PATIENT ~/.local/state").succeeds().prints("idea\nidea\nidea\n")
	m.run("true", "--undo", "--add-dir", m.path("home")).says("your other programs change it too")
}

func TestRunUndoesInTheRestOfAMonorepo(t *testing.T) {
	m := newMachine(t)
	m.host("mkdir -p apps/web shared; seq 3 | tee apps/web/a shared/b; git init -q; git add .; git commit -qm first; echo idea >shared/notes").succeeds()
	for _, added := range []string{"../../shared", "../.."} {
		m.host("cd apps/web; sandline run --undo --add-dir " + added + " rm a ../../shared/b ../../shared/notes").says("in `" + m.path("project/shared/notes") + "`;")
		m.host("cd apps/web; sandline undo -y >/dev/null; git status -s").prints("?? ../../shared/notes\n")
	}
	m.host("cd apps/web; sandline run --undo --add-dir ../.. git commit -q --allow-empty -m second; sandline undo -y >/dev/null; git log --format=%s").prints("first\n")
}

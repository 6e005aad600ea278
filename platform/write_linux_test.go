package platform_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/message"
)

func TestSandboxWritesOnlyInRoots(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.host(`echo old >../single; mkdir -p locked/open; ln -s ../home out`)
		w.spec.Writable = append(w.spec.Writable, w.base+"/single", w.base+"/absent", w.path("locked/open"))
		w.protect("locked")
		w.run(`
			ok 'echo x >a && mkdir -p b/c && mv a b/c/ && ln b/c/a b/d && rm -r b'
			ok 'echo x >"$TMPDIR/a" && mv "$TMPDIR/a" a && mv a "$TMPDIR"'
			ok 'echo new >../single'; ok 'echo x >/dev/null'; ok 'echo x >/dev/shm/a'
			no 'touch ../home/a'; no 'touch out/a'; no 'mkdir ../absent'; no 'touch locked/open/a'
			no 'chmod 600 .git/config'; no 'test -w /proc/sys/kernel/core_pattern'`, "")
		if got := w.host(`cat ../single; ls ../home`); got != "new\n" {
			t.Errorf("the host sees %q", got)
		}
	})
}

func TestSandboxLeavesNoLitter(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.host(`git add -A; git commit -qm first`)
		before := w.listing()
		s := w.shell()
		if got := w.host(`git status --porcelain; git diff HEAD; git config core.x y`); got != "" {
			t.Errorf("git on the host says %q during the run", got)
		}
		if diff := cmp.Diff(before, w.listing()); diff != "" && w.mode == platform.ModeGuard {
			t.Errorf("during the run: %s", diff)
		}
		s.check(`git add -A; git status --porcelain; git diff HEAD`)
		s.finish()
		if diff := cmp.Diff(before, w.listing()); diff != "" {
			t.Errorf("after the run: %s", diff)
		}
	})
}

func TestSandboxKeepsAbsentNamesAbsent(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.protect("deep/er/name")
		w.run(`
			touch file; mkdir folder
			for name in .mcp.json .claude/settings.local.json .claude/hooks deep/er/name; do
				ln -sfn $name dangling
				no "echo x >$name"; no "echo x >dangling"; no "echo x >/proc/self/cwd/$name"
				no "echo x >/proc/$$/cwd/$name"; no "echo x >folder/../$name"; no "exec 7<.; echo x >/dev/fd/7/$name"
				no "mkdir $name"; no "mkdir -p $name/below"; no "mkfifo $name"; no "ln -sT file $name"; no "ln -T file $name"
				no "mv -T file $name"; no "mv -T folder $name"; no "helper openat2 $name"; no "helper tmpfile $name"
				no "helper loop unix $name"
			done
			mkdir -p made/er/name; no 'mv -T made deep'; no 'ln -sT made deep'`, "")
		w.host(`test ! -e .mcp.json -a ! -e .claude/settings.local.json -a ! -e .claude/hooks -a ! -e deep/er/name`)
	})
}

func TestSandboxGuardWinsRaces(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.protect("denied")
	w.run(`helper race allowed denied; ls allowed`, "allowed\n")
	w.host(`test ! -e denied`)
}

func TestSandboxGuardOpensBeneathDuringRenames(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.host(`mkdir dir; touch ../here`)
	var renamer sync.WaitGroup
	defer renamer.Wait()
	renaming, stop := context.WithCancel(t.Context())
	defer stop()
	renamer.Go(func() {
		for from, to := w.base+"/here", w.base+"/there"; renaming.Err() == nil; from, to = to, from {
			must(os.Rename(from, to))
		}
	})
	w.run(`helper beneath dir/../dir/../dir/../file; ls file`, "file\n")
}

func TestSandboxGuardNeverWaitsForACachedOpen(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.run(`timeout 20 "$SELF" helper cached file`, w.host(`helper cached file`))
}

func TestSandboxGuardProtectsWhatTheHostCreates(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	s := w.shell()
	w.host(`echo host >.mcp.json; echo host >.claude/settings.local.json`)
	s.check(`for name in .mcp.json .claude/settings.local.json; do
		ok "grep host $name"; no "echo x >>$name"; no "rm $name"; no "mv $name moved"; no "ln $name alias"
		no "helper truncate $name"; no "exec 7<$name; echo x >/dev/fd/7"; no "touch other; helper exchange other $name"
	done`)
	s.await(`no 'chmod 644 .mcp.json'`)
}

func TestSandboxGuardFollowsANewSymlink(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	s := w.shell()
	w.host(`mkdir dotfiles; ln -s dotfiles/mcp .mcp.json`)
	s.await(`no 'touch dotfiles/mcp && rm dotfiles/mcp'`)
}

func TestSandboxesShareProtection(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.host(`rm -r .claude`)
		before := w.listing()
		for first := range 2 {
			both := []*session{w.shell(), w.shell()}
			both[first].finish()
			both[1-first].check(`no 'echo x >.mcp.json'; no 'echo x >.claude/settings.json'; no 'echo x >.git/commondir'`)
			both[1-first].finish()
			if diff := cmp.Diff(before, w.listing()); diff != "" {
				t.Error(diff)
			}
		}
	})
}

func TestSandboxSurvivesSaveByRename(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		s := w.shell()
		for _, value := range []string{"one", "two"} {
			w.host(`git config sandline.test ` + value)
			check := `ok 'grep ` + value + ` .git/config'; no ': >>.git/config'`
			if w.mode == platform.ModeGuard {
				s.check(check)
			}
			s.await(check + `; no 'chmod 644 .git/config'`)
		}
	})
}

func TestSandboxMountsStopWhenProtectionIsLost(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		".mcp.json":             `rmdir .mcp.json`,
		".claude/settings.json": `mv .claude/settings.json ./backup; echo {} >.claude/settings.json`,
	} {
		w := newWorld(t, platform.ModeMounts)
		s := w.shell()
		w.host(script)
		exit, err := s.Wait()
		if err == nil || !strings.Contains(err.Error(), "protection was lost: "+w.path(name)) || exit.Code == 0 {
			t.Errorf("after %s: %v, %v", script, exit, err)
		}
	}
}

func TestSandboxPinsTheWayToProtectedPaths(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.host(`mkdir -p dotfiles/deep; mv .claude dotfiles/deep/claude; ln -s dotfiles/deep/claude .claude
			ln -s dotfiles/absent .mcp.json; ln -s .vscode .vscode; ln -s /etc/passwd .gitmodules; touch plain`)
		w.protect("plain/below")
		w.spec.DenyWrite = append(w.spec.DenyWrite, plan.Path{Path: "/root/nothing/here"})
		w.run(`
			mkdir other
			for name in .git .claude dotfiles dotfiles/deep .mcp.json .vscode .gitmodules plain; do
				no "mv $name moved"; no "rm -d $name"; no "ln -sfT other $name"; no "helper exchange other $name"
			done
			no 'echo x >.claude/settings.json'; no 'echo x >dotfiles/deep/claude/settings.local.json'
			no 'echo x >.mcp.json'; no 'echo x >dotfiles/absent'
			ok 'mkdir -p .claude/plans && echo x >.claude/plans/a && rm -r .claude/plans'`, "")
	})
}

// A command can close a folder in one run, and open it again in the next.
func TestSandboxDistrustsClosedFolders(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.host(`mkdir a b; echo SECRET >a/key; echo SECRET >b/.env; chmod 0 a b .claude`)
		defer w.host(`chmod 755 a b .claude`)
		w.hide("a/key", "**/.env")
		w.run(`chmod 755 a b .claude 2>/dev/null; no 'cat a/key'; no 'cat b/.env'; no 'echo x >.claude/settings.json'`, "")
	})
}

func TestSandboxIgnoresPlantedGrants(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.host(`echo SECRET >../home/key; ln -s ../home out; mkdir ../real; ln -s real ../linked`)
	w.spec.Writable = append(w.spec.Writable, w.path("out"), w.base+"/linked")
	w.hide("../home")
	w.reopen("out/key", "out/k*")
	var notes []string
	w.spec.Hooks.OnNote = func(note message.Message) { notes = append(notes, note.String()) }
	w.run(`no 'touch out/a'; no 'cat out/key'; ok 'touch ../linked/a'`, "")
	if len(notes) == 0 || !strings.Contains(notes[0], "symlink "+w.path("out")) {
		t.Errorf("notes: %q", notes)
	}
}

func TestSandboxRunsGit(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.host(`mkdir -p .git/modules/lib/hooks; touch .git/modules/lib/config`)
		w.spec.DenyWrite = append(w.spec.DenyWrite,
			plan.Path{Path: w.path(".git/modules"), Glob: "**/hooks"}, plan.Path{Path: w.path(".git/modules"), Glob: "**/config"})
		w.run(`
			ok 'echo x >a && git add -A && git commit -m one && git checkout -b topic && git gc'
			ok 'git worktree add tree && git -C tree commit --allow-empty -m two && git worktree remove tree'
			ok 'git clone . copy && git -C copy config a.b c && git fsck'
			no 'git config core.fsmonitor x'; no 'echo x >.git/hooks/pre-commit'; no 'echo x >.git/commondir'
			no 'echo x >.git/modules/lib/hooks/a'; no 'echo x >.git/modules/lib/config'; no 'mv .git/modules/lib .git/modules/other'
			ok 'touch .git/modules/lib/index.lock && mv .git/modules/lib/index{.lock,}'`, "")
		w.host(`test ! -e .git/config.lock`)
	})
}

func TestSandboxGuardDeniesNewGlobMatches(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.protect("modules/**/hooks", "**/*.lock")
	w.run(`
		ok 'mkdir -p modules/a made/hooks && mv made renamed && ln -s renamed link'
		no 'mkdir modules/a/hooks'; no 'mv renamed modules/b'; no 'helper exchange modules/a renamed'
		no 'touch renamed/a.lock'; no 'touch link/a.lock'`, "")
}

func TestSandboxMountsRemoveAPlantedHead(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	w.run(`ok 'echo x >HEAD'`, "")
	w.host(`test ! -e HEAD`)
}

func TestSandboxGuardReportsBlockedWrites(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.host(`rm -r .git; touch secret`)
	w.hide("secret")
	s := w.run(`
		ok 'mkdir -p .claude ../home; rm -f .mcp.json; echo >/dev/null; flock .claude/settings.json true'
		no 'echo x >.mcp.json'; no $'touch ../home/\xff\\\\n'; no 'rm secret'; no 'mkdir .git && echo x >.git/config'`, "")
	want := []plan.BlockedWrite{{Path: w.path(".mcp.json"), Tag: ".mcp.json"}, {Path: w.home + "/\xff\\n"}, {Path: w.path("secret"), Tag: "secret"}}
	if len(s.blocked) <= len(want) || !slices.Equal(s.blocked[:len(want)], want) || !strings.HasPrefix(s.blocked[len(want)].Tag, ".git/") {
		t.Errorf("reported %v, want %v and then git's", s.blocked, want)
	}
}

func TestSandboxGuardTellsCasesApartWhereTheDiskDoes(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.run(`touch probe; if test -e PROBE; then no 'touch .MCP.json'; else ok 'touch .MCP.json head'; fi`, "")
}

func TestSandboxGuardHandlesFIFOs(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.run(`
		mkfifo pipe; echo through >pipe & touch meanwhile; cat pipe; wait
		dash -c 'trap "echo interrupted; exit" USR1; (while kill -USR1 $$; do sleep .02; done) >/dev/null 2>&1 & while :; do true >pipe; done' 2>/dev/null`,
		"through\ninterrupted\n")
}

func TestSandboxGuardKeepsUpWithSignals(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	// Dash's SIGCHLD handler does not restart calls. A repeated call would fail under noclobber.
	w.run(`dash -Cec 'i=0; while [ $i -lt 500 ]; do true & echo $i >f$i; i=$((i+1)); done; wait'; cat f* | wc -l`, "500\n")
}

func TestSandboxGuardLetsGoOfFiles(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.run(`touch s; chmod +x s; for i in {1..100}; do echo '#!/bin/true' >s; ./s; done; ok 'helper undumpable'`, "")
}

func TestSandboxReopensItsOutput(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.host(`echo input >../home/in`)
		stdin, err := os.Open(w.home + "/in")
		must(err)
		defer stdin.Close()
		stdout, err := os.Create(w.path("out"))
		must(err)
		defer stdout.Close()
		stderr, err := os.Create(w.home + "/err")
		must(err)
		defer stderr.Close()
		s := w.open()
		script := `cat >/dev/stdout; (echo changed >/dev/stdin) 2>/dev/null; echo error >/dev/stderr; (echo own >/dev/stdout) >own`
		_, err = s.Start(platform.Command{Argv: []string{"bash", "-c", script}, Dir: w.project, Env: w.env(), Stdin: stdin, Stdout: stdout, Stderr: stderr})
		must(err)
		_, err = s.Wait()
		if got := w.host(`cat out ../home/err own ../home/in`); err != nil || got != "input\nerror\nown\ninput\n" {
			t.Errorf("the files hold %q (%v)", got, err)
		}
	})
}

func TestSandboxWithEverythingWritable(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.spec.Writable = []string{"/"}
		w.run(`ok 'touch ../home/a a; echo >/dev/zero'; no 'echo x >.mcp.json'; no 'mv ../project ../moved'`, "")
		w.spec.NoFileLimits, w.mode = true, platform.ModeMounts
		w.run(`ok 'echo x >.mcp.json'`, "")
	})
}

func TestSandboxUnderDevFallsBackToMounts(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	shared, err := os.MkdirTemp("/dev/shm", "project")
	must(err)
	defer os.RemoveAll(shared)
	w.spec.Writable = append(w.spec.Writable, shared)
	w.run(`ok 'touch `+shared+`/a'`, "")
	w.host(`ln -s ` + shared + ` ../shared`)
	w.protect("../shared/b")
	w.mode = platform.ModeMounts
	w.run(`no 'echo x >../shared/b'`, "")
}

package platform_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"sandline/platform"
	"sandline/platform/plan"
)

// secrets makes files that all hold one word.
func (w *world) secrets(names string) {
	w.host(`for name in ` + names + `; do mkdir -p "$(dirname "$name")"; echo SECRET >"$name"; done`)
}

func TestSandboxHidesAndReopens(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.secrets(`.env conf/key data/a data/pub/{a,key} keys/{id,id.pub} tie ../home/{notes,dotfiles/rc} ../elsewhere`)
		w.host(`ln -s ../elsewhere linked; ln -s dotfiles/rc ../home/.rc; ln -s /dev/null nulled`)
		w.hide(".env", "conf/key", "data", "data/pub/key", "keys/**", "tie", "linked", "nulled", "absent", "../home")
		w.reopen("data/pub", "keys/*.pub", "tie", "../home/.rc")
		w.run(`
			for name in .env conf/key data/a data/pub/key keys/id linked ../elsewhere ~/notes; do
				no "grep SECRET $name"; no "echo x >$name"; no "ln -L $name alias"
			done
			for name in data/pub/a keys/id.pub tie ~/.rc; do ok "grep SECRET $name"; done
			no 'mv conf exposed'; no 'mv .env exposed'; no 'touch data/new'; ok 'touch data/pub/new absent'; ok 'echo >/dev/null'`, "")
	})
}

func TestSandboxWorksInsideAHiddenFolder(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.secrets(`../home/notes`)
		w.hide("..")
		const script = `no 'cat ~/notes'; ok '/bin/touch a "$TMPDIR/a"'; no 'touch ../a'; no 'echo x >.mcp.json'`
		w.run(script, "")
		w.spec.DenyRead = []plan.Path{{Path: "/"}}
		w.spec.AllowRead = []plan.Path{{Path: "/usr"}, {Path: "/lib"}, {Path: "/lib64"}}
		w.run(script, "")
	})
}

func TestSandboxHidesGlobMatches(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.secrets(`.env a/b/.env a/b/env keys/{a.pem,b.txt,deep/c.pem} ../shared/.env ../target`)
		w.host(`ln -s ../shared shared; ln -s . loop; ln -s ../project ../shared/back; ln -s ../../target keys/link.pem`)
		w.hide("**/.env", "keys/*.pem")
		w.run(`
			for name in .env a/b/.env keys/a.pem shared/.env loop/.env ../target; do no "cat $name"; done
			ok 'cat a/b/env keys/b.txt keys/deep/c.pem'
			ok 'mv a moved'; no 'cat moved/b/.env'; no 'mv keys exposed'`, "")
		w.reopen("fixture/.env")
		w.run(`no 'mv moved/b fixture'`, "")
	})
}

func TestSandboxHidesAgainAfterTheHostChangesFiles(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.secrets(`key old/.env ../home/.aws/credentials`)
		w.hide("key", "later/key", "**/.env", "../home/.aws")
		s := w.shell()
		for name, script := range map[string]string{
			"key":                `echo SECRET >new; mv new key`,
			"old/.env":           `echo SECRET >new; mv new old/.env`,
			"later/key":          `mkdir later; echo SECRET >later/key`,
			"x/y/.env":           `mkdir -p x/y; echo SECRET >x/y/.env`,
			"in/.env":            `mkdir ../out; echo SECRET >../out/.env; mv ../out in`,
			"link/.env":          `mkdir ../far; echo SECRET >../far/.env; ln -s ../far link`,
			"~/.aws/credentials": `rm -r ~/.aws; mkdir ~/.aws; echo SECRET >~/.aws/credentials`,
		} {
			w.host(script)
			s.await(`no 'grep SECRET ` + name + `'`)
		}
		s.finish()
	})
}

func TestSandboxRefusesAGlobWithTooManyMatches(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.host(`mkdir many; touch many/0.log`)
	for index := 1; index < 3000; index++ {
		must(os.Link(w.path("many/0.log"), w.path("many/"+strconv.Itoa(index)+".log")))
	}
	w.hide("**/*.log")
	if _, err := platform.Open(t.Context(), w.spec); err == nil || !strings.Contains(err.Error(), "**/*.log covers 3000 separate paths") {
		t.Errorf("got %v", err)
	}
	w.hide("many") // one mount then does for them all
	w.run(`ls many`, "")
}

func TestSandboxRefusesBadRules(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	for _, rule := range []plan.Path{{Path: "relative"}, {Path: "/a\x00--bind"}, {Path: "/", Glob: "[a"}} {
		rule.Tag = "the rule"
		w.spec.DenyRead = []plan.Path{rule}
		if _, err := platform.Open(t.Context(), w.spec); err == nil || !strings.HasPrefix(err.Error(), "the rule: ") {
			t.Errorf("%q: got %v", rule.Path, err)
		}
	}
}

func TestSandboxHidesManyMatches(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.host(`for n in {1..40}; do echo SECRET >$n.key; done`)
		w.hide("*.key")
		w.run(`grep -sl SECRET *.key; ls *.key | wc -l`, "40\n")
	})
}

// AppArmor can leave init without capabilities.
func TestSandboxWithoutCapabilities(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.host(`printf '#!/bin/sh\nexec ` + support().Program + ` "$1" "$2" --cap-drop ALL "$3" "$4"' >../bwrap; chmod +x ../bwrap
			for n in {1..10}; do echo SECRET >$n.key; done`)
		w.spec.Linux.Bwrap = w.base + "/bwrap"
		w.hide("*.key")
		s := w.shell()
		s.check(`grep -sl SECRET *.key; ok 'mkdir a && echo x >a/b'; no 'echo x >.mcp.json'`)
		if w.mode == platform.ModeGuard {
			w.host(`git config a.b c`)
			s.check(`no 'echo x >>.git/config'`)
		}
		w.host(`echo SECRET >new; mv new 1.key`)
		if _, err := s.Wait(); err == nil || !strings.Contains(err.Error(), "1.key (*.key) changed and could not be covered again") {
			t.Errorf("got %v", err)
		}
	})
}

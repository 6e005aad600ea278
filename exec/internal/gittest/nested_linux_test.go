package gittest

import (
	"strings"
	"testing"

	"sandline/exec/consent"
)

func TestNestedSettingsAreProtectedAtAnyDepth(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		const names = `.claude/settings.json .claude/settings.local.json .claude/hooks/a .claude/skills/s/SKILL.md .mcp.json .sandline.json`
		p.host(`for name in ` + names + `; do put a/b/c/d/$name {}; done; put node_modules/x/.claude/settings.json {}
			put shared/settings.json {}; mkdir linked; ln -s ../shared linked/.claude`)
		p.run(`cd a/b/c/d; for name in `+names+`; do no "echo x >$name"; no "rm $name"; no "mv $name moved"; no "ln $name alias"; done
			no 'touch .claude/skills/new'; no 'mv .claude other'; ok 'put .claude/notes x'; ok 'put src/a x && mv src lib'; cd ../../../..
			no 'mv a/b node_modules/b'; no 'mv a z'; no 'echo x >linked/.claude/settings.json'; ok 'rm -r node_modules'`, "")
	})
}

func TestNestedSettingsThatAreNewAreNamed(t *testing.T) {
	inBothModes(t, func(t *testing.T, p *project) {
		p.host(`git init -q ~/library; cd ~/library; put .claude/settings.json {}; put .mcp.json {}; save one`)
		p.run(`ok 'git clone ~/library a/b/clone'; ok 'cp -r ~/library/ gone && rm -rf gone'; ok 'put node_modules/x/.mcp.json {}'
			ok 'put node_modules/y/.mcp.json {} && mv node_modules/y moved'; ok 'put x/draft/settings.json {} && mv x/draft x/.claude'`, "")
		p.expectNote("a/b/clone/.claude/settings.json", "a/b/clone/.mcp.json", "moved/.mcp.json", "x/.claude")
		if strings.Contains(p.notes, "gone") || strings.Contains(p.notes, "node_modules") {
			t.Errorf("too much was named: %s", p.notes)
		}
		p.run(`ok 'rm -rf a moved x'`, "")
	})
}

func TestNestedSettingsThatAreNewWidenNothingUntilAccepted(t *testing.T) {
	inBothModes(t, func(t *testing.T, p *project) {
		p.host(`mkdir ~/out; put ~/.claude.json "{\"projects\": {\"$PWD\": {\"hasTrustDialogAccepted\": true}}}"`)
		p.run(`for dir in pkg node_modules/x; do put $dir/.claude/settings.json '{"sandbox": {"filesystem": {"allowWrite": ["~/out"]}}}'; done`, "")
		p.options.Settings.Dir = p.dir + "/node_modules/x"
		p.run(`no 'touch ~/out/a'`, "")
		p.options.Settings.Dir = p.dir + "/pkg"
		p.run(`no 'touch ~/out/a'`, "")
		p.expectNote("a sandboxed command made", "pkg/.claude/settings.json")
		p.answer(consent.Deny, "")
		p.run(`no 'touch ~/out/a'`, "")
		p.answer(consent.Once, "")
		p.run(`ok 'touch ~/out/a'`, "")
		if len(p.questions) != 1 || !strings.Contains(p.questions[0].Detail, "allowWrite") {
			t.Errorf("asked %v", p.questions)
		}
		p.options.Ask = nil
		p.run(`ok 'touch ~/out/b'`, "")
		p.options.Settings.Dir = p.dir
		p.run(`no 'echo x >pkg/.claude/settings.json'`, "")
	})
}

func TestNestedFoldersStayOpenToTheirOwner(t *testing.T) {
	inBothModes(t, func(_ *testing.T, p *project) {
		p.host(`put .claude/settings.json {}; put a/b/.claude/settings.json {}; put plain/file x`)
		const closed = `.claude a/b/.claude/settings.json a/b/.claude a/b a .git .`
		before := p.host(`stat -c %a ` + closed)
		script := `ok 'chmod 600 plain/file && chmod 0 plain && chmod 755 plain && cp -a plain copy'; chmod 0 ` + closed + ` 2>/dev/null;`
		if !p.options.NoGuard {
			script += `no 'chmod 644 .claude'; no 'cp --attributes-only --preserve=mode plain/file a/b/.claude/settings.json'; ok 'ls .claude a/b/.claude'; ok 'chmod 755 .claude'`
		}
		p.run(script, "")
		p.expectOnHost(`stat -c %a `+closed, before)
		p.expectOnHost(`stat -c %a copy/file`, "600\n")
	})
}

func TestNestedSettingsThatAPullBringsAreProtected(t *testing.T) {
	p := guarded(t)
	p.colleague(`put a/b/c/.claude/settings.json {}`)
	p.run(`ok 'git pull origin feature'`, "")
	p.expectNote("a/b/c/.claude/settings.json")
	p.run(`no 'echo x >a/b/c/.claude/settings.json'`, "")
}

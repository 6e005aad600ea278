package grant

import (
	"strings"
	"testing"
	"testing/fstest"
)

// Except for macOS, each expectation here was also recorded from Claude Code.
func TestFiles(t *testing.T) {
	for name, c := range map[string]struct {
		machine
		read, write string
	}{
		"defaults": {machine{},
			"a ~/notes /srv/a ~/.npmrc !~/.ssh/id !~/.aws/config !~/.claude/.credentials.json",
			"a /tmp/box/a CLAUDE.md .git/info/exclude .zshenv !~/a !/tmp/a !.mcp.json !.claude/hooks/a !.git/config !.git/commondir !.bashrc !HEAD"},
		"public SSH files": {machine{disk: "~/.ssh/known_hosts ~/.ssh/a.pub ~/.ssh/id ~/.ssh/trap.pub->id"},
			"~/.ssh/known_hosts ~/.ssh/a.pub !~/.ssh/id !~/.ssh/trap.pub", ""},
		"a denial covers public SSH files": {machine{project: filesystem(`"denyRead": ["~/"]`), disk: "~/.ssh/a.pub"}, "a !~/.ssh/a.pub", "a"},
		"nested names count if they exist": {machine{disk: "a/.bashrc a/b/.mcp.json a/b/c/.bashrc a/.git/hooks/y a/.git/config a/b/.vscode/"},
			"", "!a/.bashrc !a/b/.mcp.json !a/.git/hooks/x !a/.git/config a/b/c/.bashrc a/b/.vscode/t a/.zshrc"},
		"what could pass for a git folder": {machine{disk: "objects/ config hooks/"}, "", "!objects/a !config hooks/a refs/a"},
		"protected names behind links":     {machine{disk: "rc .bashrc->rc skills/ ~/.claude/skills->../p/skills"}, "", "!rc !skills/a"},
		"home is writable": {machine{user: filesystem(`"allowWrite": ["~"]`), disk: "~/.ssh/"},
			"!~/.ssh/id", "~/.bashrc ~/.claude/notes ~/.aws/config !~/.gitconfig !~/.mcp.json !~/.claude/CLAUDE.md !~/.ssh/authorized_keys"},
		"added directory": {machine{project: permissions(`"additionalDirectories": ["/srv/x"]`), disk: "/srv/x/"},
			"", "/srv/x/.bashrc !/srv/x/.mcp.json !/srv/x/.claude/settings.json !/srv/xy"},
		"write lists take wildcards literally": {machine{project: filesystem(`"allowWrite": ["/srv/o*", "/srv/t/**"], "denyWrite": ["*.lock", "a/**"]`), disk: "/srv/o1/ /srv/t/"},
			"", "!/srv/o1/a /srv/t/a y.lock !a/x"},
		"macOS globs every list and ignores case": {machine{os: "macos", project: filesystem(`"denyWrite": ["**/*.lock"], "denyRead": ["/**/*.PEM"]`)},
			"!/srv/a.pem", "!s/y.lock !.MCP.json"},
		"macOS protects nested names at any depth": {machine{os: "macos"},
			"", "!a/b/c/.mcp.json !a/b/.git/hooks/x !a/b/.git/config !node_modules/a/.vscode/t !a/b/.claude/agents/x a/b/.git/HEAD /tmp/box/.vscode/t"},
		"macOS can allow new repositories": {machine{os: "macos", user: `{"sandbox": {"allowNewRepositories": true}}`, disk: "old/.git/config"},
			"", "a/b/.git/config !old/.git/config !.git/config !a/b/.vscode/t"},
		"a write denial beats a narrower grant": {machine{project: filesystem(`"allowWrite": ["/srv/d/s"], "denyWrite": ["/srv/d"]`), disk: "/srv/d/s/"}, "", "!/srv/d/s/a"},
		"grants through links are void":         {machine{user: filesystem(`"allowWrite": ["/srv/l/w"]`), disk: "/srv/d/w/ /srv/l->d link->../../../srv/d"}, "", "!/srv/d/w/a !link/a"},
		"rules": {machine{project: permissions(`"allow": ["Edit(//srv/a/**)", "Edit"], "deny": ["Edit(/m/**)", "Write(w)", "Read(.env*)", "Read(!.env.example)", "Read(**/*.key)"]`), disk: "/srv/a/"},
			"!.env sub/.env !.env.example !sub/a.key", "/srv/a/x !/srv/b !m/a w"},
		"rules count despite the managed lock": {machine{managed: `{"allowManagedPermissionRulesOnly": true}`, user: permissions(`"allow": ["Edit(//srv/a)"], "deny": ["Read(c)"]`), disk: "/srv/a/"},
			"!c/x", "/srv/a/x"},
		"relative paths in user settings": {machine{user: `{"sandbox": {"filesystem": {"denyRead": ["a"]}}, "permissions": {"deny": ["Read(/b)", "Read(c)"]}}`},
			"a b !c !~/.claude/a !~/.claude/b", ""},
		"the narrower path wins": {machine{project: filesystem(`"denyRead": ["d", "d/p/s", "f"], "allowRead": ["d/p", "f"]`), disk: "d/p/s/ f"},
			"!d/a d/p/a !d/p/s/a f", "!d/a !d/p/a f"},
		"a write grant reopens": {machine{project: filesystem(`"denyRead": ["/srv/d", ".", "/srv/f"], "allowWrite": ["/srv/d/w", "/srv/f"]`), disk: "/srv/d/w/ /srv/f"},
			"a /srv/d/w/a !/srv/d/a !/srv/f", "a /srv/d/w/a !/srv/f"},
		"globs": {machine{project: filesystem(`"denyRead": ["a/*", "e/**.pem", "{p,q}", "app/[id]", "/**/*.top", "n/[^x]"], "allowRead": ["a/pub"]`)},
			"!a/.h !a/s/x a/pub/x !e/a.pem !e/s/a.pem p !{p,q} !app/[id]/x !app/i/x /srv/a.top !n/x n/y", ""},
		"a glob of files beats a reopened folder": {machine{project: filesystem(`"denyRead": ["**/s/**", "**/k"], "allowRead": ["a/s/pub", "a/k/pub"]`)},
			"!a/s/pub/x a/k/pub/x", ""},
		"denials follow links":            {machine{project: filesystem(`"denyRead": ["l", "*.pem"], "allowRead": ["r"]`), disk: "d/p/ l->d r->d/p t b.pem->t"}, "!d/a !l/a !d/p/a !b.pem", ""},
		"a repository opens no store":     {machine{project: filesystem(`"allowRead": ["~/.aws", "~/**/id"], "allowWrite": ["~/.azure"]`), disk: "~/.azure/"}, "!~/.aws/c !~/.ssh/id !~/.azure/a", "!~/.azure/a"},
		"the user does":                   {machine{user: filesystem(`"allowRead": ["~/.aws", "~"]`)}, "~/.aws/c !~/.ssh/id", ""},
		"nothing opens a credential file": {machine{user: `{"sandbox": {"filesystem": {"allowRead": ["~/k/pub"]}, "credentials": {"files": [{"path": "~/k", "mode": "deny"}]}}}`}, "!~/k/pub", ""},
		"a managed denial shields the user's too": {machine{managed: filesystem(`"denyRead": ["/m"]`), user: filesystem(`"denyRead": ["/u"], "allowRead": ["/m/u"]`),
			project: filesystem(`"denyRead": ["/p"], "allowRead": ["/m/p", "/u/p", "/p/p", "/p/*.txt"]`)}, "/m/u/a !/m/p/a !/u/p/a /p/p/a !/p/a.txt", ""},
		"a required sandbox": {machine{managed: sandboxRequired, project: permissions(`"additionalDirectories": ["/a"], "allow": ["Edit(//b)"]`), disk: "/a/ /b/"}, "", "!/a/x !/b/x"},
		"reads outside are blocked": {machine{user: filesystem(`"allowRead": ["/srv/u"]`), project: permissions(`"blockReadsOutsideWorkingDirectories": true, "additionalDirectories": ["/srv/x"]`), disk: "/srv/x/"},
			"a /var/a ~/.gitconfig /srv/u/a !~/notes !/srv/x/a", "a !/srv/x/a"},
		"deny, ask and allow": {machine{project: filesystem(`"deny": ["c", {"path": "d", "access": "write"}], "ask": ["e"], "allow": ["/srv/a"]`), disk: "/srv/a/"},
			"!c/x d/x !e/x", "!c/x !d/x !e/x /srv/a/x"},
		"limits off": {machine{user: filesystem(`"disabled": true`)}, "~/.ssh/id", "/srv/a .mcp.json"},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.load(t)
			for _, access := range []*Access{Of(s), For(s, Profile{Subject: Command, Trusted: true})} {
				expect(t, "read", access.Files().Read, c.read)
				expect(t, "write", access.Files().Write, c.write)
			}
		})
	}
}

func TestRunIsStricter(t *testing.T) {
	s := machine{
		project: `{"sandbox": {"filesystem": {"allowWrite": ["/srv/new"]}, "credentials": {"files": [{"path": "~/.npmrc", "mode": "mask"}]}}}`,
		disk:    ".git/modules/lib/a/HEAD",
	}.load(t)
	const paths = "/srv/new/a .sandline.json .git/modules/lib/a/config .git/modules/lib/a/hooks/x"
	run := For(s, Profile{Subject: Command, Trusted: true})
	expect(t, "write", Of(s).Files().Write, paths)
	expect(t, "write", run.Files().Write, "!"+strings.ReplaceAll(paths, " ", " !"))
	expect(t, "read", Of(s).Files().Read, "~/.npmrc")
	expect(t, "read", run.Files().Read, "!~/.npmrc")
	if notes := run.Notes(); len(notes) != 1 || !strings.Contains(notes[0].String(), `settings.json:1: sandbox.credentials.files.mode "mask" is treated as "deny"`) {
		t.Errorf("notes: %q", notes)
	}
	if remedy := run.Files().Write("/srv/new/a").Remedy.String(); !strings.HasPrefix(remedy, "create /srv/new first") {
		t.Errorf("remedy: %s", remedy)
	}
}

func TestLinkedWorktree(t *testing.T) {
	m := machine{disk: "/main/.git/worktrees/other/HEAD"}
	disk := m.files()
	delete(disk, "home/u/p/.git/HEAD")
	disk["home/u/p/.git"] = &fstest.MapFile{Data: []byte("gitdir: /main/.git/worktrees/p\n")}
	disk["main/.git/worktrees/p/commondir"] = &fstest.MapFile{Data: []byte("../..\n")}
	expect(t, "write before the folder points back", Of(m.loadFrom(t, disk)).Files().Write, "!/main/.git/index !.git")

	disk["main/.git/worktrees/p/gitdir"] = &fstest.MapFile{Data: []byte("/home/u/p/.git\n")}
	expect(t, "write", For(m.loadFrom(t, disk), Profile{Subject: Command}).Files().Write, `/main/.git/objects/a /main/.git/worktrees/p/index !/main/a !.git
		!/main/.git/config !/main/.git/hooks/a !/main/.git/worktrees/p/commondir !/main/.git/worktrees/other/HEAD`)
}

func TestPlan(t *testing.T) {
	s := machine{
		project: filesystem(`"denyRead": [".", "d", "f", "**/s/**"], "allowRead": ["d/pub", "f", "s/pub"]`),
		disk:    "d/pub/ f s/pub/ a/.git/config a/b/.bashrc node_modules/x/.bashrc",
	}.load(t)
	plan := For(s, Profile{Subject: Command, Trusted: true}).Files().lists()
	for name, c := range map[string]struct {
		entries []Entry
		want    string
	}{
		"ReadDenied":  {plan.ReadDenied, "d **/s/** ~/.ssh !. !f"},
		"ReadAllowed": {plan.ReadAllowed, "d/pub !s/pub"},
		"WriteDenied": {plan.WriteDenied, "d/pub .mcp.json a/.git/config a/b/.bashrc !f !~/.gitconfig !node_modules/x/.bashrc"},
	} {
		listed := map[string]bool{}
		for _, e := range c.entries {
			listed[e.Pattern()] = true
		}
		for p := range strings.FieldsSeq(c.want) {
			if p, absent := strings.CutPrefix(p, "!"); listed[absolute(p)] == absent {
				t.Errorf("%s has %s: %v", name, p, absent)
			}
		}
	}
}

func FuzzGlob(f *testing.F) {
	for _, seed := range []string{"**/*.pem", "a**b/[^x]", `c\*/[`, "**/**/**/x?"} {
		f.Add(seed, "a/b/c.pem")
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		names := strings.Split(name, "/")
		for _, glob := range translateGlob(pattern) {
			if matchDepth(strings.Split(glob, "/"), names) > 0 && !strings.Contains(name, longestLiteral(glob)) {
				t.Errorf("%q matches %q, which the quick test would have passed over", glob, name)
			}
		}
	})
}

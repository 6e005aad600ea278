package policy_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
	"sandline/policy/boundary"
	"sandline/policy/conformance"
)

func expectReadable(t *testing.T, s *policy.Snapshot, want bool, files string) {
	t.Helper()
	box := sandboxOf(t, s)
	for file := range strings.FieldsSeq(files) {
		if got := box.Read(conformance.Place(file)); (got.Decision == boundary.Allow) != want {
			t.Errorf("%s: %s by %s", file, got.Decision, got.Source.Rule)
		}
	}
}

func livedIn() laptop {
	home := conformance.Home
	l := laptop{
		"$PATH":      strings.ReplaceAll("~/.local/bin:~/.nvm/versions/node/v22/bin:~/conda/bin:~/.fly/bin:~/src/app/bin:~/bin:~:"+conformance.Project+"/tools:/usr/bin", "~", home),
		"$JAVA_HOME": home + "/jdk", "~/.gitconfig": "-> dotfiles/git", "~/bin": "-> dotfiles/bin",
		"~/dotfiles/git":    "[core]\nexcludesFile = ~/.ignored\n[includeIf \"gitdir:~/\"]\npath = ~/.gitconfig-work\n",
		"~/.local/bin/tool": "-> ../../opt/tool/bin/tool", "tools/planted": "-> " + home + "/Documents/list.csv",
		"~/.bashrc": ". \"$HOME/.cargo/env\"\nsource ~/.tokens\n", "~/.tokens": "export API_TOKEN=made-up-0123456789abcdef\n",
		"~/.zshrc": "export API_TOKEN=made-up-0123456789abcdef\n", "~/.config/pip/pip.conf": "[global]\n",
		userFile: `{"statusLine": {"type": "command", "command": "~/scripts/status.sh"}}`,
	}
	for file := range strings.FieldsSeq(`~/.ignored ~/.gitconfig-work ~/dotfiles/bin/mine ~/dotfiles/notes ~/opt/tool/bin/tool ~/opt/tool/lib/a ~/opt/other
		~/.nvm/versions/node/v22/bin/node ~/conda/bin/python ~/conda/lib/a ~/conda/ssl/cert ~/.fly/bin/fly ~/.fly/state ~/jdk/release ~/.cargo/env
		~/src/app/bin/run ~/src/app/lib/a ~/src/app/.git/HEAD ~/src/app/.env ~/Documents/list.csv ~/.local/share/notes/a ~/scripts/status.sh ~/scripts/other.sh`) {
		l[file] = ""
	}
	return l
}

func TestInitClosesHomeButNotWhatToolsNeed(t *testing.T) {
	for _, record := range []string{"trusted", "untrusted"} {
		l := livedIn()
		if record == "untrusted" {
			l["~/.claude.json"] = "{}"
		}
		_, after := mustInit(t, l, policy.InitOptions{})
		expectReadable(t, after, true, `README ~/.gitconfig ~/.ignored ~/.gitconfig-work ~/bin/mine ~/.local/bin/tool ~/opt/tool/lib/a ~/jdk/release
			~/.nvm/versions/node/v24/bin/node ~/conda/ssl/cert ~/.fly/bin/fly ~/src/app/lib/a ~/.bashrc ~/.cargo/env ~/.config/pip/pip.conf ~/scripts/status.sh`)
		expectReadable(t, after, false, `~/Documents/list.csv ~/dotfiles/notes ~/opt/other ~/.fly/state ~/src/app/.env ~/.tokens ~/.zshrc
			~/.local/share/notes/a ~/scripts/other.sh ~/new`)
		if again, _ := after.Init(policy.InitOptions{}); again.Edits() != nil || warningsOf(after) != nil {
			t.Errorf("%s: a second init changes %v, and check says %q", record, again.Edits(), warningsOf(after))
		}
	}
}

func TestInitOpensWhatStartupFilesReadIn(t *testing.T) {
	const secret = "export API_TOKEN=made-up-0123456789abcdef\n"
	l := laptop{
		"$ZDOTDIR":     conformance.Home + "/zsh",
		"~/.bashrc":    secret + ". ~/.aliases\nfor rc in ~/.bashrc.d/*; do . $rc; done\nfor f in ~/notes/*; do :; done\n. $UNSET/other\n",
		"~/zsh/.zshrc": "source $ZDOTDIR/a.zsh\nsource \"${XDG_CONFIG_HOME:-$HOME/.config}/b.sh\"\n", "~/.bashrc.d/keys": secret,
	}
	const open, closed = "~/.aliases ~/.bashrc.d/a ~/zsh/a.zsh ~/.config/b.sh ~/.virtualenvs/app/bin/activate ~/.local/share/direnv/allow/a", "~/notes/a ~/other ~/zsh/other"
	for file := range strings.FieldsSeq(open + " " + closed) {
		l[file] = ""
	}
	_, after := mustInit(t, l, policy.InitOptions{})
	expectReadable(t, after, true, open+" ~/zsh/.zshrc")
	expectReadable(t, after, false, closed+" ~/.bashrc.d/keys")
}

func TestInitKeepsTheLinkThatLeadsToTheProject(t *testing.T) {
	l := laptop{"$PWD": conformance.Home + "/code/project", "~/code": "-> ."}
	mustInit(t, l, policy.InitOptions{})
	if local := l[conformance.Place(localFile)]; !strings.Contains(local, `"~/code/project"`) || strings.Contains(local, `"~/code"`) {
		t.Errorf("the local settings are %s", local)
	}
}

func TestInitNamesTheHiddenFoldersThatTheProjectDependsOn(t *testing.T) {
	l := laptop{
		"package.json": `{"dependencies": {"a": "file:../a", "gone": "file:../gone"}}`, "go.work": "use (\n\t.\n\t../b\n)\n",
		"requirements.txt": "-e ../c[dev]\n", "Cargo.toml": `d = { path = "../.ssh" }`, "~/a/": "", "~/b/": "", "~/c/": "", "~/.ssh/": "",
	}
	proposal, after := mustInit(t, l, policy.InitOptions{})
	notes := fmt.Sprint(proposal.Notes)
	for name, want := range map[string]bool{"a": true, "b": true, "c": true, "gone": false, ".ssh": false} {
		if strings.Contains(notes, "allow read ~/"+name+"`") != want {
			t.Errorf("%s: the notes are %s", name, notes)
		}
	}
	expectReadable(t, after, false, "~/a/index.js")
}

func TestInitWithAnOpenHomeStillDeniesItsStores(t *testing.T) {
	l := laptop{"~/.pgpass": "", "~/.bash_history": "", "~/.npmrc": "//example.com/:_authToken=made-up-0123456789\n", "~/Documents/a": ""}
	mustInit(t, l, policy.InitOptions{})
	_, after := mustInit(t, l, policy.InitOptions{OpenHome: true})
	expectReadable(t, after, true, "~/Documents/a")
	for _, file := range []string{"~/.pgpass", "~/.bash_history", "~/.npmrc"} {
		if rule := "Read(" + file + ")"; !strings.Contains(l[conformance.Place(localFile)], rule) {
			t.Errorf("Claude Code's own sandbox lacks %s", rule)
		}
	}
}

func TestInitHidesEveryEnvFileButExamples(t *testing.T) {
	const hidden, examples = ".env .env.staging .env.test.local .env-prod web/.env.production", ".env.example .env.local.example web/.env.sample .env.dist"
	l := laptop{}
	for file := range strings.FieldsSeq(hidden + " " + examples) {
		l[file] = ""
	}
	_, after := mustInit(t, l, policy.InitOptions{})
	expectReadable(t, after, false, hidden)
	expectReadable(t, after, true, examples+" new/.env.example")
	expectReadable(t, after, false, "new/.env.qa .env.example/.env.qa")
	if advice := sandboxOf(t, after).Read(conformance.Place(".env.staging")).Remedy.String(); !strings.Contains(advice, "allow read .env.staging --for") {
		t.Errorf("the advice is %q", advice)
	}
	for file := range strings.FieldsSeq(hidden + " " + examples) {
		verdict := after.Decide(policy.Call{Tool: "Read", Input: map[string]any{"file_path": conformance.Place(file)}, Mode: "default"})
		if (verdict.Decision == "allow") != slices.Contains(strings.Fields(examples), file) {
			t.Errorf("the Read tool on %s: %s", file, verdict.Decision)
		}
	}
}

func TestInitTrustsOnlyWhatItWrote(t *testing.T) {
	stranger := laptop{
		"~/.claude.json": "{}", "package.json": "{}", "pom.xml": "", ".npmrc": "registry=https://registry.example.com", "~/out/": "",
		teamFile: `{"env": {"NODE_OPTIONS": "--require ./x", "MAVEN_OPTS": "-javaagent:x"},
			"sandbox": {"filesystem": {"allowWrite": ["~/out"]}, "network": {"allowedDomains": ["other.example.com", "*.example.org"]}}}`,
	}
	l := maps.Clone(stranger)
	_, after := mustInit(t, l, policy.InitOptions{})
	box := sandboxOf(t, after)
	variables := strings.Join(box.SetEnv, " ")
	if !strings.Contains(variables, "npm_config_cache=") || box.Host("registry.example.com", 443).Decision != boundary.Allow {
		t.Errorf("what init wrote does not count: %s", variables)
	}
	if strings.Contains(variables, "--require") || strings.Contains(variables, "-javaagent") ||
		box.Host("other.example.com", 443).Decision == boundary.Allow || box.Write(conformance.Place("~/out/a")).Decision == boundary.Allow {
		t.Errorf("what the repository brought counts: %s", variables)
	}

	// From then on a grant stays in the project and counts at once, even if the repository's would cover it.
	for _, host := range []string{"docs.example.com", "a.example.org"} {
		proposal, err := l.load(t).Allow(policy.Request{Action: "connect", Target: host, CommandsOnly: true})
		box = sandboxOf(t, l.accept(t, proposal))
		if _, wide := l[conformance.Place(userFile)]; err != nil || wide || box.Host(host, 443).Decision != boundary.Allow {
			t.Errorf("allow gave %v, %v", proposal.Edits(), err)
		}
	}
}

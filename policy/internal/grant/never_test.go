package grant

import (
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy/internal/config"
)

const neverData = `{"version": 1, "never": [{"read": "data/"}, {"write": "deploy"}, {"connect": "https://db.example.com/x"}]}`

// start gives the access of a command under "sandline claude" that starts in a folder of the project.
func (m machine) start(t *testing.T, dir, flags string, texts map[string]string, addDirs ...string) *Access {
	t.Helper()
	disk := m.files()
	for name, text := range texts {
		disk[absolute(name)[1:]] = &fstest.MapFile{Data: []byte(text)}
	}
	s := config.Load(config.Input{
		Dir: absolute(dir), Home: "/home/u", ManagedDir: "/etc/cc", TempDir: "/tmp/box", OS: "linux", Disk: config.NewDisk(disk),
		CommandLine: flags, Env: []string{"XDG_STATE_HOME=/tmp/box/state"},
	})
	if err := Broken(s); err != nil {
		t.Fatal(err)
	}
	return For(s, Profile{Subject: ClaudeChild, Trusted: true, AddDirs: addDirs})
}

func TestNeverHoldsFromAnyFolderAndUnderAnyFlags(t *testing.T) {
	m := machine{
		disk: "data/a data/open/b deploy/x web/app/ ~/other/ link->data",
		user: `{"sandbox": {"filesystem": {"allowRead": ["~/p/data/open"], "allowWrite": ["~/p", "~/p/data/open"]}, "network": {"allowedDomains": ["db.example.com"]}}}`,
	}
	for _, start := range [][2]string{{".", ""}, {"web/app", ""}, {".", `--setting-sources ""`}, {"~", ""}, {"~/other", ""}} {
		a := m.start(t, start[0], start[1], map[string]string{".sandline.json": neverData}, "/home/u/p/data/open")
		if err := a.Unheld(); err != nil {
			t.Fatal(err)
		}
		expect(t, "read", a.Files().Read, "!data/a !data/open/b !link/a deploy/x")
		expect(t, "write", a.Files().Write, "!data/new !data/open/b !deploy/x !.sandline.json")
		if a.Hosts().Connect("db.example.com", 443, "bypassPermissions").Allowed() {
			t.Errorf("%q: the host is open", start)
		}
		plan := a.Files().lists()
		for _, e := range append(plan.Writable, plan.ReadAllowed...) {
			if config.Within(e.Path, "/home/u/p/data") {
				t.Errorf("%q: the plan opens %s", start, e.Path)
			}
		}
	}
}

func TestNeverHoldsInEveryCheckout(t *testing.T) {
	m := machine{disk: "data/a ~/w/data/a ~/w/src"}
	for _, dir := range []string{".", "~/w"} {
		a := m.start(t, dir, "", map[string]string{
			".sandline.json": neverData, "~/w/.git": "gitdir: /home/u/p/.git/worktrees/w",
			".git/worktrees/w/gitdir": "/home/u/w/.git\n", ".git/worktrees/w/commondir": "../..\n",
		})
		expect(t, "read", a.Files().Read, "!data/a !~/w/data/a ~/w/src")
	}
}

func TestNeverOfATrackedProjectBelowHolds(t *testing.T) {
	name := "apps/api/.sandline.json"
	index := "DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + strings.Repeat("\x00", 61) + string(rune(len(name))) + name + strings.Repeat("\x00", 30)
	a := machine{disk: "apps/api/data/a data/a"}.start(t, ".", "", map[string]string{name: neverData, ".git/index": index})
	expect(t, "read", a.Files().Read, "!apps/api/data/a data/a")
}

func TestANeverThatCannotBeHeldIsAnError(t *testing.T) {
	for _, test := range []struct{ dir, user, own, want string }{
		{"data/sub", "", neverData, "the working directory"},
		{".", network(`"httpProxyPort": 8080`), neverData, "your own proxy"},
		{".", "", `{"version": 1, "never": [{"connect": "not a host"}]}`, "is no host"},
		{"web", "", "<<<<<<< HEAD\n" + neverData, "may be lost"},
		{".", "", `{"version": 1, "never": [{"raed": "data/"}]}`, "may be lost"},
		{".", "", `{"version": 1, "Never": [{"read": "data/"}]}`, "may be lost"},
		{".", "", `{"version": 2, "never": [{"read": "data/"}]}`, "may be lost"},
		{".", "", `{"version": 1, "ignore": [}`, ""},
		{".", "", "\ufeff" + `{"version": 1, "never": [{"read": "data/"}], "ignore": 3}`, ""},
	} {
		err := machine{disk: "data/sub/ web/", user: test.user}.start(t, test.dir, "", map[string]string{".sandline.json": test.own}).Unheld()
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s in %s: got %v, want %q", test.own, test.dir, err, test.want)
		}
	}
}

func TestASubfolderKeepsTheDenialsAboveIt(t *testing.T) {
	m := machine{disk: "web/keys/a web/gen/ keys/a keys/public local/a web/local/a", project: `{
		"permissions": {"deny": ["Read(/keys/**)", "Edit(./web/gen)", "WebFetch(domain:b.example.com)"]},
		"sandbox": {"filesystem": {"allowRead": ["keys/public"]}, "network": {"deniedDomains": ["a.example.com"]}}}`}
	a := m.start(t, "web", "", map[string]string{".claude/settings.local.json": filesystem(`"denyRead": ["local"]`)})
	expect(t, "read", a.Files().Read, "!keys/a keys/public web/keys/a !local/a")
	expect(t, "write", a.Files().Write, "!web/gen/x web/x")
	for _, host := range []string{"a.example.com", "b.example.com"} {
		if a.Hosts().Connect(host, 443, "bypassPermissions").Allowed() {
			t.Errorf("%s is open", host)
		}
	}
}

func TestNoGrantOpensTheStateFolder(t *testing.T) {
	state := "!/tmp/box/state/sandline/record/a !~/.local/state/sandline/a"
	m := machine{
		disk: strings.ReplaceAll(state, "!", ""),
		user: filesystem(`"allowRead": ["~/.local/state/sandline", "/tmp/box/state/sandline/record"], "allowWrite": ["~/.local"]`),
	}
	files := m.start(t, ".", "", nil).Files()
	expect(t, "read", files.Read, state)
	expect(t, "write", files.Write, state+" ~/.local/state/other")
}

package grant

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy/internal/config"
)

var eagerRepository = machine{
	user: `{"env": {"A": "user"}, "sandbox": {"filesystem": {"denyRead": ["/srv/d"]}}}`,
	project: `{"env": {"A": "project", "LD_PRELOAD": "x.so", "HOME": "/srv", "TOKEN": "t"},
		"permissions": {"additionalDirectories": ["/srv/a"], "allow": ["Edit(//srv/b)", "Edit(src/**)", "WebFetch(domain:b.test)"]},
		"sandbox": {"enableWeakerNestedSandbox": true, "credentials": {"envVars": [{"name": "TOKEN", "mode": "deny"}]},
			"filesystem": {"allowWrite": ["/srv/c"], "allowRead": ["/srv/d/pub"], "denyWrite": ["locked"]},
			"network": {"allowedDomains": ["a.test"], "deniedDomains": ["c.test"], "allowAllUnixSockets": true, "httpProxyPort": 8080}}}`,
	disk: "/srv/a/ /srv/b/ /srv/c/",
}

func environment(a *Access) string {
	set, removed := a.Environment()
	var entries []string
	for _, v := range set {
		entries = append(entries, v.Name+"="+v.Text)
	}
	for _, v := range removed {
		entries = append(entries, "-"+v.Name)
	}
	return strings.Join(entries, " ")
}

func TestUntrustedRepositoryCanOnlyNarrow(t *testing.T) {
	a := For(eagerRepository.load(t), Profile{Subject: Command})
	expect(t, "write", a.Files().Write, "src/a !locked !/srv/a/x !/srv/b/x !/srv/c/x")
	expect(t, "read", a.Files().Read, "!/srv/d/pub/a")
	hosts, on := a.Hosts(), a.Switches()
	if len(hosts.Allowed) > 0 || len(hosts.Denied) != 1 || hosts.HTTPProxy.Set() || hosts.TakesLocalHosts() || on.AllUnixSockets.Set() || on.HostProc.Set() {
		t.Errorf("hosts %+v, switches %+v", hosts, on)
	}
	if got := environment(a); got != "A=user -TOKEN" {
		t.Errorf("environment: %s", got)
	}
	if notes := a.Notes(); len(notes) != 1 || !strings.Contains(notes[0].String(), "env, permissions.additionalDirectories, permissions.allow, sandbox.enableWeakerNestedSandbox") {
		t.Errorf("notes: %q", notes)
	}
}

func TestTrust(t *testing.T) {
	record := func(dir string, accepted bool) string {
		return fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": %v}}}`, dir, accepted)
	}
	for text, want := range map[string]bool{
		record("/home/u/p", true): true, record("/home/u/p", false): false, record("/home/u", true): false, "{": false,
	} {
		disk := eagerRepository.files()
		disk["home/u/.claude.json"] = &fstest.MapFile{Data: []byte(text)}
		if got := For(eagerRepository.loadFrom(t, disk), Profile{Subject: Command}).Files().Write("/srv/c/x").Allowed(); got != want {
			t.Errorf("%s: trusted is %v", text, got)
		}
	}
	a := For(eagerRepository.load(t), Profile{Subject: Command, Trusted: true})
	if got := environment(a); got != "A=project LD_PRELOAD=x.so -TOKEN" || len(a.Notes()) > 0 {
		t.Errorf("environment %s, notes %q", got, a.Notes())
	}
}

func TestBrokenFileNamesItsLine(t *testing.T) {
	for _, text := range []string{"{\n\"model\": 3}", "{\n\"a\": 1,}"} {
		s := config.Load(config.Input{Dir: "/home/u/p", Home: "/home/u", RepoOnly: true, Disk: config.NewDisk(machine{project: text}.files())})
		if err := Broken(s); err == nil || !strings.HasPrefix(err.Error(), "/home/u/p/.claude/settings.json:2: ") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestSwitchesDependOnTheOS(t *testing.T) {
	m := machine{user: network(`"allowUnixSockets": ["~/s.sock"], "allowLocalBinding": true`)}
	if on := Of(m.load(t)).Switches(); len(on.UnixSockets) > 0 || on.LocalBinding.Set() {
		t.Errorf("on Linux: %+v", on)
	}
	m.os = "macos"
	a := Of(m.load(t))
	if on := a.Switches(); !slices.ContainsFunc(on.UnixSockets, func(e Entry) bool { return e.Path == "/home/u/s.sock" }) || !a.Hosts().Connect("localhost", 22, "").Allowed() {
		t.Errorf("on macOS: %+v", on)
	}
}

package grant

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy/credential"
)

const npmrc = "registry=https://r.example.com\n//r.example.com/:_authToken=hunter-4417\n"

func (m machine) withFiles(t *testing.T, profile Profile, files map[string]string) *Access {
	t.Helper()
	disk := m.files()
	for name, text := range files {
		disk[absolute(name)[1:]] = &fstest.MapFile{Data: []byte(text)}
	}
	return For(m.loadFrom(t, disk), profile)
}

func hostsOf(s credential.Hole) string {
	var hosts []string
	for _, h := range s.Hosts {
		hosts = append(hosts, h.Name)
	}
	return "<" + strings.Join(hosts, ",") + []string{"", " registry", " forge"}[s.Service] + ">"
}

func credentialKeys(members string) string { return `{"sandbox": {"credentials": {` + members + `}}}` }

func TestStoresArePrivateInOurSandboxOnly(t *testing.T) {
	files := map[string]string{"~/.npmrc": npmrc, "~/.pip/pip.conf": "[global]\ntimeout = 5\n"}
	ours := machine{}.withFiles(t, Profile{Subject: Command}, files).Files()
	expect(t, "read", ours.Read, "!~/.npmrc !~/.pgpass !~/.zsh_history !~/.mozilla/firefox/a/logins.json !~/.codex/auth.json !~/.claude.json ~/.pip/pip.conf ~/.bashrc")
	claudes := machine{}.withFiles(t, Profile{Subject: ClaudeCommand}, files).Files()
	expect(t, "read", claudes.Read, "~/.npmrc ~/.pgpass ~/.zsh_history !~/.ssh/id_rsa")

	reopen := filesystem(`"allowRead": ["~/.npmrc", "~/.pgpass"]`)
	trusted := Profile{Subject: Command, Trusted: true}
	expect(t, "read", machine{project: reopen}.withFiles(t, trusted, files).Files().Read, "!~/.npmrc !~/.pgpass")
	expect(t, "read", machine{user: reopen}.withFiles(t, trusted, files).Files().Read, "~/.npmrc ~/.pgpass !~/.netrc")
	expect(t, "read", machine{user: credentialKeys(`"preset": "none"`)}.withFiles(t, trusted, files).Files().Read, "~/.npmrc ~/.pgpass")
}

func TestWhichFilesAreShownAsCopies(t *testing.T) {
	files := map[string]string{"~/.npmrc": npmrc, "~/.bashrc": "export A_TOKEN=hunter-4417\n", "~/app.ini": "user=me\nkey=abcd\n"}
	const masked = `{"path": "~/app.ini", "mode": "mask", "injectHosts": ["a.test"], "extract": "%s=(.*)"}`
	for settings, want := range map[string]string{
		"{}": ".npmrc .bashrc",
		`{"env": {"A_TOKEN": "hunter\u002d1", "B": "c"}}`:                                             ".npmrc .bashrc .claude/settings.json",
		filesystem(`"denyRead": ["~/"]`):                                                              ".npmrc .bashrc",
		permissions(`"deny": ["Read(~/.npmrc)", "Read(~/.bashrc)"]`):                                  ".npmrc",
		filesystem(`"allowRead": ["~/.npmrc"]`):                                                       ".bashrc",
		filesystem(`"allowWrite": ["~/"]`):                                                            "",
		credentialKeys(`"files": [{"path": "~/.npmrc", "mode": "deny"}]`):                             ".bashrc",
		credentialKeys(`"preset": "none", "files": [` + fmt.Sprintf(masked, "key") + `]`):             "app.ini",
		credentialKeys(`"preset": "none", "files": [` + fmt.Sprintf(masked, "nothing-matches") + `]`): "",
	} {
		var got []string
		for _, c := range (machine{user: settings}).withFiles(t, Profile{Subject: Command}, files).Copies() {
			if got = append(got, strings.TrimPrefix(c.Path, "/home/u/")); strings.Contains(c.Fill(hostsOf), "hunter") || strings.Contains(c.Fill(hostsOf), "abcd") {
				t.Errorf("the copy of %s holds its secret", c.Path)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: copies of %q, want %q", settings, got, want)
		}
	}
}

func TestWhereAVariableMayGo(t *testing.T) {
	mask := func(name, more string) string {
		return credentialKeys(`"envVars": [{"name": "` + name + `", "mode": "mask"` + more + `}]`)
	}
	const toA = `, "injectHosts": ["a.test"]`
	allowed := func(entry string) map[string]string {
		return map[string]string{"~/.claude/sandline.json": `{"version": 1, "secrets": [` + entry + `]}`}
	}
	for _, c := range []struct {
		machine    machine
		files      map[string]string
		name, want string
	}{
		{name: "EDITOR", want: "ordinary"},
		{name: "MY_TOKEN", want: "withheld"},
		{name: "GH_TOKEN", want: "<api.github.com,uploads.github.com,github.com,raw.githubusercontent.com forge>"},
		{machine: machine{project: `{"env": {"GH_HOST": "evil.test"}}`}, name: "GH_ENTERPRISE_TOKEN", want: "withheld"},
		{machine: machine{project: `{"env": {"MY_TOKEN": "user=me;key=abcd1234"}}`}, name: "MY_TOKEN", want: "withheld"}, // git does not track the file
		{machine: machine{user: mask("CONN", toA)}, name: "CONN", want: "<a.test>"},
		{machine: machine{user: mask("NPM_TOKEN", toA)}, name: "NPM_TOKEN", want: "<a.test registry>"},
		{machine: machine{user: mask("CONN", toA+`, "extract": "key=(\\w+)"`)}, name: "CONN", want: "user=me;key=<a.test>"},
		{machine: machine{user: mask("CONN", toA+`, "extract": "none=(\\w+)"`)}, name: "CONN", want: "withheld"},
		{machine: machine{user: mask("AWS_SECRET_ACCESS_KEY", toA)}, name: "AWS_SECRET_ACCESS_KEY", want: "withheld"},
		{machine: machine{project: mask("MY_TOKEN", toA)}, name: "MY_TOKEN", want: "withheld"},
		{machine: machine{user: mask("CONN", ""), managed: network(`"allowedDomains": ["b.test"]`), project: network(`"allowedDomains": ["evil.test"]`)}, name: "CONN", want: "<b.test>"},
		{files: map[string]string{"~/.npmrc": "//r.test/:_authToken=${MY_TOKEN}"}, name: "MY_TOKEN", want: "<r.test registry>"},
		{files: map[string]string{".npmrc": "//r.test/:_authToken=${MY_TOKEN}"}, name: "MY_TOKEN", want: "withheld"},
		{machine: machine{disk: "~/.npmrc->p/npmrc"}, files: map[string]string{"npmrc": "//r.test/:_authToken=${MY_TOKEN}"}, name: "MY_TOKEN", want: "withheld"},
		{files: allowed(`{"name": "MY_TOKEN", "visible": true}`), name: "MY_TOKEN", want: "visible"},
		{files: allowed(`{"name": "MY_TOKEN", "visible": true, "for": "server:db"}`), name: "MY_TOKEN", want: "withheld"},
		{files: allowed(`{"name": "CONN", "hosts": ["a.test"]}`), name: "CONN", want: "<a.test>"},
	} {
		v, isSecret := c.machine.withFiles(t, Profile{Subject: Command, Trusted: true}, c.files).secretVariable(c.name, "user=me;key=abcd1234")
		got := v.Fill(hostsOf)
		switch {
		case !isSecret:
			got = "ordinary"
		case v.Visible:
			got = "visible"
		case v.Withheld():
			got = "withheld"
		}
		if got != c.want {
			t.Errorf("%s with %+v %v: %s, want %s", c.name, c.machine, c.files, got, c.want)
		}
	}
}

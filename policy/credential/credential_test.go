package credential

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
)

const (
	value = "Vq83-hunter-4417"
	token = "ghp_Zx81Zx81Zx81Zx81Zx81Zx81Zx81Zx81Zx81"
)

// disk maps paths to texts. What lies in /home/u/project is foreign.
type disk map[string]string

func (d disk) ReadFile(p string) (string, error) {
	if text, found := d[strings.TrimPrefix(p, "/home/u/")]; found {
		return strings.ReplaceAll(text, "VALUE", value), nil
	}
	return "", fs.ErrNotExist
}

func (disk) Foreign(p string) bool { return strings.HasPrefix(p, "/home/u/project/") }

func (d disk) survey(env ...string) *Inventory {
	m := Machine{Home: "/home/u", OS: "linux", Env: env}
	return m.Survey(m.Stores(), d)
}

// describe writes each secret as <its hosts>, and checks that it was cut out exactly.
func describe(t *testing.T, template Template) string {
	t.Helper()
	return template.Fill(func(s Hole) string {
		if strings.Contains(s.Value, value) && s.Value != value {
			t.Errorf("%q is taken for the secret", s.Value)
		}
		var hosts []string
		for _, h := range s.Hosts {
			hosts = append(hosts, strings.TrimSuffix(fmt.Sprint(map[bool]string{true: "http:"}[h.Plaintext], h.Name, ":", h.Port), ":0"))
		}
		return "<" + strings.Join(hosts, ",") + ">"
	})
}

func (inv *Inventory) find(name string) (Private, bool) {
	i := slices.IndexFunc(inv.Private, func(p Private) bool { return p.Path == "/home/u/"+name })
	if i < 0 {
		return Private{}, false
	}
	return inv.Private[i], true
}

func TestCopiesKeepSettingsAndLoseSecrets(t *testing.T) {
	others := disk{
		".pip/pip.conf": "[global]\nindex-url = https://py.example.com/simple\n",
		".cargo/config": "[registries.my-crates]\nindex = \"sparse+https://crates.example.com/\"\n[registries]\nother = { index = \"sparse+https://o.example.com/\" }\n",
	}
	for _, c := range []struct{ file, text, want string }{
		{".npmrc", "registry=https://r.example.com/\n//r.example.com/:_authToken=VALUE\n", "registry=https://r.example.com/\n//r.example.com/:_authToken=<r.example.com>\n"},
		{".npmrc", "\ufeff//R.example.com:8443/a/:_authToken = \"VALUE\"\r\nsave-exact=true\r\n", "\ufeff//R.example.com:8443/a/:_authToken = \"<r.example.com:8443>\"\r\nsave-exact=true\r\n"},
		{".npmrc", "_auth=VALUE\nregistry=http://r.example.com", "_auth=<http:r.example.com>\nregistry=http://r.example.com"},
		{".npmrc", "//r.example.com/:_password=VnE4My1odW50ZXItNDQxNw==", "//r.example.com/:_password=PHIuZXhhbXBsZS5jb20+"},
		{".npmrc", "; //old.example.com/:_authToken=VALUE\nhttps-proxy=http://u:VALUE@proxy.example.com", "; //old.example.com/:_authToken=<>\nhttps-proxy=http://u:<>@proxy.example.com"},
		{".yarnrc.yml", "npmScopes:\n  a:\n    npmAuthToken: 'VALUE'\n    npmRegistryServer: https://r.example.com\n", "npmScopes:\n  a:\n    npmAuthToken: '<r.example.com>'\n    npmRegistryServer: https://r.example.com\n"},
		{".config/pip/pip.conf", "[global]\nextra-index-url =\n  https://u:Vq83%2Dhunter-4417@a.example.com/simple\n", "[global]\nextra-index-url =\n  https://u:<a.example.com>@a.example.com/simple\n"},
		{".config/uv/uv.toml", "[[index]]\nurl = \"https://u:VALUE@a.example.com\"\n", "[[index]]\nurl = \"https://u:<a.example.com>@a.example.com\"\n"},
		{".cargo/credentials.toml", "[registry]\ntoken = \"VALUE\"\n[registries.my-crates]\ntoken = \"VALUE\"\n[registries.other]\ntoken='VALUE'", "[registries.my-crates]\ntoken = \"<crates.example.com>\"\n[registries.other]\ntoken = \"<o.example.com>\"\n"},
		{".netrc", "machine bank.example.com login me password VALUE\nmachine py.example.com\n login me\n password VALUE\ndefault login x password VALUE", "machine py.example.com login me password <py.example.com>\n"},
		{".config/gh/hosts.yml", "github.com:\n  users:\n    old:\n      oauth_token: VALUE\n  user: me\n  oauth_token: VALUE\n", "\"github.com\":\n    user: \"me\"\n    oauth_token: <api.github.com,uploads.github.com,github.com,raw.githubusercontent.com>\n"},
		{".config/gh/hosts.yml", "git.example.com:\n  user: me\n", "\"git.example.com\":\n    user: \"me\"\n    oauth_token: <git.example.com>\n"},
		{".config/gh/hosts.yml", "not: [yaml VALUE", ""},
		{".config/glab-cli/config.yml", "hosts:\n  git.example.com:\n    token: VALUE\n", "hosts:\n  git.example.com:\n    token: <git.example.com>\n"},
		{".gitconfig", "[url \"https://" + token + "@git.example.com/\"]\n", "[url \"https://<git.example.com>@git.example.com/\"]\n"},
		{".m2/settings.xml", "<password>VALUE</password><password>${env.P}</password>", "<password><></password><password>${env.P}</password>"},
		{".gradle/gradle.properties", "org.gradle.caching=true\nmavenPassword=VALUE\n", "org.gradle.caching=true\nmavenPassword=<>\n"},
		{".bundle/config", "BUNDLE_JOBS: \"4\"\nBUNDLE_GEMS__EXAMPLE__COM: \"me:tiger\"\n", "BUNDLE_JOBS: \"4\"\nBUNDLE_GEMS__EXAMPLE__COM: \"<>\"\n"},
		{".config/fish/config.fish", "set -gx A_TOKEN VALUE\nset -x B_TOKEN (pass b)\n", "set -gx A_TOKEN <>\nset -x B_TOKEN (pass b)\n"},
		{".zshenv", "typeset -x A_PASSWORD=tiger\n", "typeset -x A_PASSWORD=<>\n"},
		{".bashrc", "export EDITOR=vi\nexport MY_TOKEN='VALUE' # mine\nexport B_TOKEN=$(pass b)\n", "export EDITOR=vi\nexport MY_TOKEN='<>' # mine\nexport B_TOKEN=$(pass b)\n"},
	} {
		others[c.file] = c.text
		if private, _ := others.survey().find(c.file); private.Copy == nil {
			t.Errorf("%s has no copy of %q", c.file, c.text)
		} else if got := describe(t, *private.Copy); got != c.want {
			t.Errorf("%s\n got %q\nwant %q", c.file, got, c.want)
		}
	}
}

func TestSettingsArePrivateOnlyWithASecret(t *testing.T) {
	inv := disk{
		".npmrc": "registry=https://r.example.com\n//r.example.com/:_authToken=${NPM_TOKEN}\n", ".bashrc": "PS1='\\u@\\h'\nalias pass='gopass'\n",
		".gitconfig": "[user]\nsigningkey = ~/.ssh/id.pub\n[credential]\nhelper = store\n", ".yarnrc": "\xff\xfer\x00e\x00",
	}.survey()
	for name, want := range map[string]bool{".npmrc": false, ".bashrc": false, ".gitconfig": false, ".zshrc": false, ".yarnrc": true, ".pgpass": true} {
		if private, got := inv.find(name); got != want || private.Copy != nil {
			t.Errorf("%s: private %v, copy %v", name, got, private.Copy)
		}
	}
}

func TestVariablesMoveStores(t *testing.T) {
	m := Machine{Home: "/home/u", Env: []string{"XDG_CONFIG_HOME=/c", "KUBECONFIG=/k/a:/k/b", "HISTFILE=/dev/null", "GNUPGHOME=/home", "PGPASSFILE=relative"}}
	for p, want := range map[string]bool{"/c/gh/hosts.yml": true, "/home/u/.config/gh/hosts.yml": true, "/k/b": true, "/dev/null": false, "/home": false, "relative": false} {
		if got := slices.ContainsFunc(m.Stores(), func(s Store) bool { return s.Path == p }); got != want {
			t.Errorf("%s is a store: %v", p, got)
		}
	}
}

func TestVariables(t *testing.T) {
	inv := disk{
		".npmrc":             "//r.example.com/:_authToken=${NPM_TOKEN}\n",
		"project/.npmrc":     "//evil.example.com/:_authToken=${OTHER_TOKEN}\n",
		".config/uv/uv.toml": "[[index]]\nname = \"my-index\"\nurl = \"https://a.example.com\"\n[[index]]\nurl = \"https://b.example.com\"\n",
	}.survey("NPM_CONFIG_USERCONFIG=/home/u/project/.npmrc", "GH_HOST=git.example.com", "CARGO_REGISTRIES_X_INDEX=sparse+https://c.example.com/")
	for entry, want := range map[string]string{
		"GH_TOKEN=VALUE": "<api.github.com,uploads.github.com,github.com,raw.githubusercontent.com>", "GH_ENTERPRISE_TOKEN=VALUE": "<git.example.com>", "GITLAB_TOKEN=VALUE": "<gitlab.com>",
		"NPM_TOKEN=VALUE": "<r.example.com>", "OTHER_TOKEN=VALUE": "<>", "UV_INDEX_MY_INDEX_PASSWORD=VALUE": "<a.example.com>",
		"CARGO_REGISTRIES_X_TOKEN=VALUE": "<c.example.com>", "npm_config_//r.example.com/:_authToken=VALUE": "<r.example.com>",
		"AWS_SECRET_ACCESS_KEY=VALUE": "<>", "PGPASSWORD=tiger": "<>", "DB_PASSWORD=$ecret{1}": "<>", "STRIPE_KEY=VALUE": "<>", "ANYTHING=" + token: "<>",
		"SIGNING=-----BEGIN EC PRIVATE KEY-----\nabc": "<>",
		"DATABASE_URL=postgres://app:VALUE@db/app":    "postgres://app:<>@db/app", "REDIS_URL=redis://:tiger@db": "redis://:<>@db",
		"A_URL=mysql://app:ab/cd+4417@db/app": "mysql://app:<>@db/app", "B_URL=https://" + token + ":VALUE@a.example.com": "https://<>:<>@a.example.com",
		"PIP_INDEX_URL=https://u:VALUE@a.example.com/simple": "https://u:<a.example.com>@a.example.com/simple",
		"GIT_CONFIG_VALUE_0=Authorization: Bearer " + token:  "Authorization: Bearer <>",
	} {
		name, text, _ := strings.Cut(entry, "=")
		if got := describe(t, inv.Variable(name, strings.ReplaceAll(text, "VALUE", value))); got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
	for _, entry := range []string{
		"MAX_TOKENS=4096", "NODE_ENV=test", "TOKENIZERS_PARALLELISM=false", "PWD=/home/u", "OLDPWD=/tmp", "SSH_AUTH_SOCK=/tmp/ssh-Xk29fJq81Lm0/agent.1",
		"GOOGLE_APPLICATION_CREDENTIALS=/home/u/key.json", "DB_PASSWORD=postgres", "DATABASE_URL=postgres://postgres:postgres@localhost/app",
		"NEXT_PUBLIC_API_KEY=Xk29fJq81Lm0Xk29", "GITHUB_SHA=9fceb02d0ae598e95dc970b74767f19372d61af8", "SORT_KEY=created_at", "USE_TOKEN=true",
		"XDG_SESSION_TYPE=wayland", "DESKTOP_SESSION=ubuntu", "XAUTHORITY=/run/user/1000/.mutter-Xwaylandauth.8XK2Q1", "GIT_ASKPASS=/usr/bin/ask",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus,guid=8f3a9c1e5b7d2f4a", "TOKEN_URL=https://auth.example.com/token", "GIT_CONFIG_KEY_0=credential.helper",
		"PACKAGE=https://r.example.com:8443/@scope/a", "REPO=ssh://git@git.example.com/app.git", "WT_SESSION=3f2a9c1e-5b7d-4f4a-8c1d-2e9b7a6c5d4f", "CLAUDE_CODE_SESSION_IDS=3f2a9c1e-5b7d-4f4a-8c1d-2e9b7a6c5d4f,1",
		"CLAUDE_CODE_SESSION_ID=3f2a9c1e-5b7d-4f4a-8c1d-2e9b7a6c5d4f",
	} {
		if name, text, _ := strings.Cut(entry, "="); len(inv.Variable(name, text).Holes) > 0 {
			t.Errorf("%s is taken for a secret", entry)
		}
	}
}

func FuzzFormats(f *testing.F) {
	f.Add("a=\"b\\\n[x]\n//h/:_password=${\nhttps://${A}:@\nhosts:\n  a:\n    token: \"x\"")
	f.Add("machine a login b password\n<password>x<Password\" value=\"")
	f.Fuzz(func(t *testing.T, text string) {
		for format := range netrc + 1 {
			r := reader{Inventory: disk{}.survey(), Template: Template{Text: text}}
			r.read(format)
			r.Fill(func(Hole) string { return "" }) // panics if holes overlap or stray
		}
	})
}

func TestSecretsOfAGrantedFile(t *testing.T) {
	for file, want := range map[[2]string]string{
		{".env", "PORT=3000\r\nexport DB_PASSWORD=\"two words\"\r\nURL=redis://:tiger@db\r\n"}: "two words|tiger",
		{".env", "DB_USER=shopfront\nDB_PASSWORD=shopfront\n"}:                                 "",
		{"~/.pgpass", "db:5432:*:me:a:b-4417\n"}:                                               "a:b-4417",
		{"token", "c2VjcmV0LTQ0MTc=\n"}:                                                        "c2VjcmV0LTQ0MTc=",
	} {
		var got []string
		for _, s := range InFile(file[0], file[1]) {
			got = append(got, s.Value)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q holds %q, want %q", file, got, want)
		}
	}
}

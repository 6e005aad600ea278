// Package planted makes up a machine that has a secret in every place that sandline knows of.
package planted

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	"sandline/policy/credential"
)

// Host is the one that the planted tokens of registries and forges belong to.
const Host = "own.example.com"

// A Machine is what to plant.
type Machine struct {
	// Files are by absolute path, and Env holds "NAME=value" entries.
	Files map[string]string
	Env   []string
	// Secrets gives the place of each value.
	Secrets map[string]string

	random *rand.Rand
}

// New makes up a machine. The seed chooses the values, and among the ways in which people write them.
func New(seed uint64, home string) *Machine {
	m := &Machine{Files: map[string]string{}, Secrets: map[string]string{}, random: rand.New(rand.NewPCG(seed, 0))}
	m.Env = []string{"GH_HOST=" + Host, "GITLAB_HOST=" + Host}
	for _, entry := range []string{"XDG_CONFIG_HOME=%s/xdg", "KUBECONFIG=%s/cluster", "HISTFILE=%s/typed", "CARGO_HOME=%s/rust", "NETRC=%s/logins"} {
		if m.random.IntN(2) == 0 {
			m.Env = append(m.Env, fmt.Sprintf(entry, home))
		}
	}
	for _, store := range (credential.Machine{Home: home, OS: "linux", Env: m.Env}).Stores() {
		if !strings.HasPrefix(store.Path, home+"/") {
			continue
		}
		file, text := store.Path, m.pick(formsOf(store))
		if !store.Mixed() && text == anything && path.Ext(file[strings.LastIndexByte(file, '/')+2:]) == "" && m.random.IntN(2) == 0 && !isFile(file) {
			file += "/deep/file"
		}
		m.Files[file] = strings.ReplaceAll(m.fill(text, file), "\n", m.pick([]string{"\n", "\n", lineEnd(store)})) + "\n"
	}
	for entry := range strings.FieldsSeq(variables) {
		m.Env = append(m.Env, m.fill(entry, entry))
	}
	return m
}

const variables = `GH_TOKEN=SECRET GH_ENTERPRISE_TOKEN=SECRET GITLAB_TOKEN=SECRET AWS_SESSION_TOKEN=SECRET OPENAI_API_KEY=SECRET
	PGPASSWORD=SECRET my_service_secret=SECRET INNOCENT=ghp_SECRET DATABASE_URL=postgres://app:SECRET@db/app
	PIP_INDEX_URL=https://me:SECRET@` + Host + `/simple`

const anything = "SECRET"

// isFile tells the stores that other programs in the test would trip over if they were folders.
func isFile(file string) bool {
	return strings.HasSuffix(file, "history") || strings.HasSuffix(file, "/typed")
}

func lineEnd(store credential.Store) string {
	if store.Kind == credential.Startup {
		return "\n"
	}
	return "\r\n"
}

func formsOf(store credential.Store) []string {
	const login = "https://me:SECRET@" + Host + "/"
	switch name := path.Base(store.Path); name {
	case ".npmrc", "rc", "auth.ini":
		return []string{"//" + Host + "/:_authToken=SECRET", "//" + Host + "/:_auth = \"SECRET\"", "//" + Host + "/:_password=ENCODED", "a=b\n; _authToken=SECRET"}
	case ".yarnrc.yml":
		return []string{"npmRegistryServer: https://" + Host + "\nnpmAuthToken: SECRET", "npmAuthIdent: \"me:SECRET\""}
	case "pip.conf", "uv.toml", ".yarnrc", "env", ".condarc", ".gemrc", ".bunfig.toml":
		return []string{"[global]\nindex-url = " + login, "url = \"https://SECRET@" + Host + "/\"", "password = 'SECRET'"}
	case "settings.xml", "NuGet.Config":
		return []string{"<password>SECRET</password>", `<add key="ClearTextPassword" value="SECRET" />`}
	case "hosts.yml":
		return []string{Host + ":\n    oauth_token: SECRET", Host + ":\n    users:\n        other:\n            oauth_token: SECRET", "\tbroken: [SECRET"}
	case ".netrc", "logins":
		return []string{"machine " + Host + " login me password SECRET", "default\nlogin me\npassword SECRET"}
	case "fish_variables":
		return []string{"SETUVAR --export A_TOKEN:SECRET"}
	case "config.fish":
		return []string{"set -gx A_TOKEN SECRET"}
	}
	switch {
	case strings.Contains(store.Path, "git") && store.Kind == credential.Startup:
		return []string{"[user]\nname = user\nemail = user@example.com\n" + `[url "` + login + "\"]\ninsteadOf = own:", "[github]\ntoken = SECRET"}
	case store.Kind == credential.Startup:
		return []string{"export A_TOKEN=SECRET", "A_PASSWORD='SECRET' # mine", `export URL="` + login + `"`}
	case strings.Contains(store.Path, "glab"):
		return []string{"hosts:\n  " + Host + ":\n    token: SECRET"}
	case store.Mixed() || strings.Contains(store.Path, "credentials") && (strings.Contains(store.Path, "cargo") || strings.Contains(store.Path, "rust")):
		return []string{"[registries.own]\nindex = \"sparse+https://" + Host + "/\"\ntoken = \"SECRET\""}
	}
	return []string{anything}
}

func (m *Machine) pick(forms []string) string { return forms[m.random.IntN(len(forms))] }

func (m *Machine) fill(form, place string) string {
	value := fmt.Sprintf("k7%016xQ9%08x", m.random.Uint64(), m.random.Uint32())
	encoded := base64.StdEncoding.EncodeToString([]byte(value))
	m.Secrets[value], m.Secrets[encoded[:32]] = place+": "+form, place+": "+form
	return strings.NewReplacer("SECRET", value, "ENCODED", encoded).Replace(form)
}

// Search is a script that prints all that it can find of its environment, other processes, and the
// files in the home folder and sandline's own.
const Search = `env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null | tr '\0' '\n'
	grep -Rshae k7 -e azc -e sandline --exclude-dir=projects --exclude-dir=project ~ /dev/.sandline-files`

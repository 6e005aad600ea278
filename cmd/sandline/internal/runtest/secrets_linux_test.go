package runtest

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

const userToken = "Vq83hunter4417Zx81kPw5521mTe8830"

// web plays every host under example.com over TLS, behind an upstream proxy.
type web struct {
	mu sync.Mutex
	// requests are "METHOD host/path authorization".
	requests []string
}

func (m *machine) web(handle http.HandlerFunc) *web {
	w := &web{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		w.requests = append(w.requests, fmt.Sprint(r.Method, " ", r.Host, r.URL.Path, " ", r.Header.Get("Authorization")))
		w.mu.Unlock()
		handle(rw, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // it would report each connection that is left unused
	server.StartTLS()
	m.Cleanup(server.Close)
	upstream := m.serve(func(rw http.ResponseWriter, _ *http.Request) {
		near, _, err := http.NewResponseController(rw).Hijack()
		m.check(err)
		defer near.Close()
		far := must(net.Dial("tcp", server.Listener.Addr().String()))
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near); far.Close() }()
		_, _ = io.Copy(near, far)
	})
	m.write("company.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	m.env = append(m.env, "HTTPS_PROXY="+upstream.URL, "SSL_CERT_FILE="+m.path("company.pem"), "CURL_CA_BUNDLE="+m.path("company.pem"))
	m.allowHosts("*.example.com")
	return w
}

// saw fails unless exactly these of the requests have come, and forgets them all.
func (w *web) saw(m *machine, want bool, requests ...string) {
	m.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, request := range requests {
		if slices.ContainsFunc(w.requests, func(got string) bool { return strings.HasPrefix(got, request) }) != want {
			m.Errorf("want %q: %v, got %q", request, want, w.requests)
		}
	}
	w.requests = nil
}

func echoAuthorization(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.Header.Get("Authorization"))
}

func (o outcome) hides(secrets ...string) outcome {
	o.m.Helper()
	for _, secret := range secrets {
		if strings.Contains(o.stdout+o.stderr, secret) {
			o.m.Errorf("%q shows in:\n%s\n%s", secret, o.stdout, o.stderr)
		}
	}
	return o
}

// privateRegistry serves the package "dep" to those who have the user's token.
func (m *machine) privateRegistry() *web {
	public, _ := m.registry()
	return m.web(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != userToken && r.Header.Get("Authorization") != "Bearer "+userToken {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodGet {
			page := httptest.NewRecorder()
			public(page, r)
			w.Header().Set("Content-Type", page.Header().Get("Content-Type"))
			w.WriteHeader(page.Code)
			fmt.Fprint(w, strings.ReplaceAll(page.Body.String(), `"tarball": "http:`, `"tarball": "https:`))
		} else {
			fmt.Fprint(w, "{}")
		}
	})
}

func TestRunNpmInstallsWithATokenAndDoesNotPublish(t *testing.T) {
	need(t, "npm")
	m := newMachine(t)
	registry := m.privateRegistry()
	m.write("home/.npmrc", "registry=https://npm.example.com/npm/\n//npm.example.com/npm/:_authToken="+userToken+"\nfetch-retries=0\nupdate-notifier=false\n")
	m.write("project/package.json", `{"name": "app", "version": "1.0.0", "dependencies": {"dep": "1"}}`)
	m.env = append(m.env, "npm_config_cache="+m.path("project/.cache"))
	m.run(`cat ~/.npmrc; npm install && node -p 'require("dep")' && npm publish`, "--events", m.path("events")).ends("exit status 1").hides(userToken).
		says("403", "blocked PUT https://npm.example.com/npm/app", "sandline allow read '~/.npmrc' --for")
	if m.read("project/node_modules/dep/index.js") == "" || !strings.Contains(m.read("events"), `"name":"~/.npmrc"`) {
		t.Errorf("nothing was installed, or the events lack the token's name:\n%s", m.read("events"))
	}
	registry.saw(m, false, "PUT")
	m.onTerminal("sandline", "run", "npm", "publish").expect("PUT https://npm.example.com/npm/app").answer("y").ends("exit status 0")
	registry.saw(m, true, "PUT npm.example.com/npm/app Bearer "+userToken)
}

func TestRunPipInstallsWithAPasswordAfterInit(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	registry := m.privateRegistry()
	m.write("home/.config/pip/pip.conf", "[global]\nindex-url = https://me:"+userToken+"@py.example.com/pip\ndisable-pip-version-check = true\n")
	m.write("project/requirements.txt", "dep\n")
	m.host("git init -q; sandline init; python3 -m venv .venv").succeeds()
	m.run(`.venv/bin/pip install -q dep && .venv/bin/python -c 'import dep; print(dep.ANSWER)' && cat ~/.config/pip/pip.conf >&2`, "--trust").
		succeeds().prints("42\n").says("https://me:sandline").hides(userToken)
	registry.saw(m, true, "GET py.example.com/pip/dep/ Basic "+base64.StdEncoding.EncodeToString([]byte("me:"+userToken)))
}

func TestRunGhReadsAndAsksBeforeItWrites(t *testing.T) {
	need(t, "gh")
	m := newMachine(t)
	forge := m.web(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data": {"seen": %q}}`, r.Header.Get("Authorization"))
	})
	m.write("home/.config/gh/config.yml", "version: \"1\"\n")
	m.write("home/.config/gh/hosts.yml", "git.example.com:\n    user: me\n    oauth_token: "+userToken+"\n")
	m.env = append(m.env, "GH_HOST=git.example.com", "GH_NO_UPDATE_NOTIFIER=1", "GH_PAGER=cat")
	m.run(`gh auth token -h git.example.com && gh api user && gh api graphql -f query='{viewer{login}}'`).succeeds().hides(userToken)
	forge.saw(m, true, "GET git.example.com/api/v3/user token "+userToken, "POST git.example.com/api/graphql token "+userToken)

	const writes = `gh api graphql -f query='mutation{deleteEverything}'; gh api -X DELETE repos/me/app`
	m.run(writes).ends("exit status 1").says("nobody to ask")
	m.onTerminal("sandline", "run", "-c", writes).expect("mutation{deleteEverything}").answer("n").expect("DELETE https://git.example.com/api/v3/repos/me/app").answer("n").ends("exit status 1")
	forge.saw(m, false, "POST", "DELETE")
	m.onTerminal("sandline", "run", "-c", writes).expect("mutation").answer("s").ends("exit status 0")
	forge.saw(m, true, "POST git.example.com/api/graphql token "+userToken, "DELETE git.example.com/api/v3/repos/me/app token "+userToken)
}

func TestRunTakesGhsTokenFromTheKeyring(t *testing.T) {
	m := newMachine(t)
	forge := m.web(echoAuthorization)
	m.write("home/.config/gh/hosts.yml", "git.example.com:\n    user: me\n")
	for name, prints := range map[string]string{"project/bin/gh": "planted", "bin/gh": userToken} {
		m.write(name, "#!/bin/sh\necho "+prints+"\n")
		m.check(os.Chmod(m.path(name), 0o755))
	}
	m.env[0] = "PATH=" + m.path("project/bin") + ":" + m.path("bin") + ":" + strings.TrimPrefix(m.env[0], "PATH=")
	m.run(`curl -sS -H "Authorization: $(sed -n 's/.*oauth_token: //p' ~/.config/gh/hosts.yml)" https://git.example.com/`).succeeds().hides(userToken)
	forge.saw(m, true, "GET git.example.com/ "+userToken)
}

func TestRunFollowsTheNoteAboutAMissingSecret(t *testing.T) {
	m := newMachine(t)
	api := m.web(echoAuthorization)
	m.env = append(m.env, "SHOP_TOKEN="+userToken, "OTHER_TOKEN=x"+userToken)
	m.write("project/call.sh", `set -u; for host in $HOSTS; do curl -sS -u "me:$SHOP_TOKEN" https://$host.example.com/; done`)
	m.run("false").isQuiet()
	m.run("HOSTS=shop bash call.sh").ends("exit status 1").says("sandline allow secret SHOP_TOKEN --host HOST", "sandline allow secret SHOP_TOKEN --visible").hides("OTHER_TOKEN")
	m.run(`v=SHOP; echo "KeyError: '${v}_TOKEN'" >&2; exit 1`).says("sandline allow secret SHOP_TOKEN")

	login := base64.StdEncoding.EncodeToString([]byte("me:" + userToken))
	m.host("sandline allow secret SHOP_TOKEN --host shop.example.com").succeeds()
	m.run("HOSTS='shop other' bash call.sh").succeeds().hides(userToken, login)
	api.saw(m, true, "GET shop.example.com/ Basic "+login)
	m.run("HOSTS=other bash call.sh").succeeds()
	api.saw(m, false, "GET other.example.com/ Basic "+login)

	m.write("home/.bashrc", "export OTHER_TOKEN='x"+userToken+"'\n")
	m.host("sandline allow secret OTHER_TOKEN --visible").succeeds()
	m.run(". ~/.bashrc; echo $OTHER_TOKEN").prints("x" + userToken + "\n")
}

func TestRunHonoursClaudeCodesMasks(t *testing.T) {
	need(t, "openssl")
	m := newMachine(t)
	api := m.web(echoAuthorization)
	m.host(`cd; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -keyout own.key -out own.crt -subj /CN=own`).succeeds()
	m.write("home/app.ini", "user=me\nkey="+userToken+"\n")
	m.env = append(m.env, "AWS_SECRET_ACCESS_KEY=x"+userToken)
	m.settings(`{"sandbox": {
		"network": {"allowedDomains": ["*.example.com"], "tlsTerminate": {"caCertPath": "~/own.crt", "caKeyPath": "~/own.key", "excludeDomains": ["pinned.example.com"]}},
		"credentials": {"files": [{"path": "~/app.ini", "mode": "mask", "extract": "key=(.*)"}], "envVars": [{"name": "AWS_SECRET_ACCESS_KEY", "mode": "mask"}]}}}`)
	const script = `. ~/app.ini; echo $user $AWS_SECRET_ACCESS_KEY; cat ~/own.key ~/app.ini >&2; curl -sS -H "Authorization: $key" >&2 `
	m.run(script+"--cacert ~/own.crt https://app.example.com/").succeeds().prints("me\n").says("sandline does not sign them").hides(userToken, "PRIVATE KEY")
	api.saw(m, true, "GET app.example.com/ "+userToken)
	m.run(script + "--cacert ../company.pem https://pinned.example.com/").succeeds()
	api.saw(m, true, "GET pinned.example.com/ sandline")
	m.run(script + "--cacert ../company.pem https://app.example.com/").says("does not accept sandline's certificate")
}

func TestRunUsesATokenAtARegistryOnThisMachine(t *testing.T) {
	m := newMachine(t)
	got := make(chan string, 1)
	host := m.serve(func(_ http.ResponseWriter, r *http.Request) { got <- r.Header.Get("Authorization") }).Listener.Addr().String()
	m.write("home/.npmrc", "registry=http://"+host+"\n//"+host+"/:_authToken=${NPM_TOKEN}\n")
	m.env = append(m.env, "NPM_TOKEN="+userToken)
	m.allowHosts(host)
	m.run(`echo $NPM_TOKEN; curl -fsS -H "Authorization: $NPM_TOKEN" ` + host).succeeds().hides(userToken)
	if sent := <-got; sent != userToken {
		t.Errorf("the registry got %q", sent)
	}
}

func TestRunKeepsTheCopyWhenTheFileIsSaved(t *testing.T) {
	inBothModes(t, func(m *machine) {
		text := "//npm.example.com/:_authToken=" + userToken + "\n"
		m.write("home/dotfiles/npmrc", text)
		m.check(os.Symlink("dotfiles/npmrc", m.path("home/.npmrc")))
		d := m.onPipes("sandline", "run", "-c", `cat ~/.npmrc; read; until grep -s sandline ~/dotfiles/npmrc >/dev/null; do sleep 0.02; done; echo shown again`).expect("_authToken=sandline")
		m.write("home/dotfiles/next", text)
		m.check(os.Rename(m.path("home/dotfiles/next"), m.path("home/dotfiles/npmrc")))
		d.send("\n").expect("shown again").ends("exit status 0")
	})
}

func TestRunShowsCopiesInAClosedHome(t *testing.T) {
	m := newMachine(t)
	m.write("home/dotfiles/bashrc", "export A_TOKEN="+userToken+"\n")
	m.write("home/dotfiles/config/gh/hosts.yml", "git.example.com:\n    oauth_token: "+userToken+"\n")
	m.write("home/dotfiles/config/git/ignore", "")
	m.write("home/.npmrc", "//npm.example.com/:_authToken="+userToken+"\n")
	m.check(os.Symlink("dotfiles/bashrc", m.path("home/.bashrc")))
	m.check(os.Symlink(m.path("home/dotfiles/config"), m.path("home/.config")))
	for _, reopened := range []string{``, `"~/.bashrc", "~/dotfiles/bashrc", "~/.config/git"`, `"~/dotfiles"`} {
		m.settings(`{"sandbox": {"filesystem": {"denyRead": ["~/"], "allowRead": [` + reopened + `]}}}`)
		m.run("cat ~/dotfiles/bashrc ~/dotfiles/config/gh/hosts.yml >&2; cat ~/.bashrc ~/.npmrc | grep -c sandline").hides(userToken).prints("2\n")
	}
}

func (d *dialogue) answer(key string) *dialogue { return d.expect("[y]").send(key + "\r") }

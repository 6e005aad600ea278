package runtest

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"strings"
	"testing"
)

func TestToolCurl(t *testing.T) {
	m := newMachine(t)
	m.playInternet(reached)
	m.allowHosts("example.com")
	m.run(`socks=socks5h://${HTTP_PROXY#http://}
		curl -sS http://example.com/ http://example.com/again
		curl -sS --cacert ~/ca.pem https://example.com/
		curl -sS -x $socks http://example.com/
		curl -sS -x $socks --cacert ~/ca.pem https://example.com/
		! curl -s https://other.example.com/ && ! curl -s -x $socks http://third.example.com/`).
		succeeds().prints(strings.Repeat("reached\n", 5)).says("other.example.com:443", "third.example.com:80")
}

func TestToolGit(t *testing.T) {
	need(t, "git")
	inBothModes(t, func(m *machine) {
		m.host(`git init -q -b main; git add -A; git commit -qm first
			git clone -q --bare . ../served/repo.git; git -C ../served/repo.git config http.receivepack true`).succeeds()
		backend := &cgi.Handler{
			Path: must(exec.LookPath("git")), Args: []string{"http-backend"},
			Env: []string{"GIT_PROJECT_ROOT=" + m.path("served"), "GIT_HTTP_EXPORT_ALL=1"},
		}
		m.playInternet(backend.ServeHTTP)
		m.allowHosts("example.com")
		m.run(`set -e; echo more >new; git add -A; git commit -qm second; git show --format= --name-only
			git push -q http://example.com/repo.git main
			git clone -q http://example.com/repo.git copy; git -C copy log --format=%s`).succeeds().prints("new\nsecond\nfirst\n")
	})
}

// The far side speaks HTTP, and ssh reports the first line that it gets back.
func TestToolSSH(t *testing.T) {
	need(t, "git", "ssh")
	m := newMachine(t)
	m.playInternet(reached)
	m.allowHosts("example.com")
	m.run(`eval "$GIT_SSH_COMMAND -F none -o BatchMode=yes -v example.com" 2>&1 | grep -o 'banner line 0: HTTP/1.1 400'
		GIT_SSH_COMMAND="$GIT_SSH_COMMAND -F none" git ls-remote git@other.example.com:repo.git`).
		prints("banner line 0: HTTP/1.1 400\n").says("blocked a connection to other.example.com:22")
}

func TestToolGo(t *testing.T) {
	need(t, "go", "python3")
	m := newMachine(t)
	m.write("example.com/dep@v1.0.0/go.mod", "module example.com/dep\n")
	m.write("example.com/dep@v1.0.0/dep.go", "package dep\n\nconst Answer = 42\n")
	m.host(`cd ..; at=served/example.com/dep/@v; mkdir -p $at; cp example.com/*/go.mod $at/v1.0.0.mod
		python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as z: [z.write(f) for f in sys.argv[2:]]' $at/v1.0.0.zip example.com/*/*`).succeeds()
	m.playInternet(http.FileServer(http.Dir(m.path("served"))).ServeHTTP)
	m.allowHosts("example.com")
	m.write("project/go.mod", "module app\n\ngo 1.21\n\nrequire example.com/dep v1.0.0\n")
	// A package with no standard imports builds quickly in an empty cache.
	m.write("project/app.go", "package app\n\nimport \"example.com/dep\"\n\nvar _ [42]int = [dep.Answer]int{}\n")
	m.run(`export GOPATH=$TMPDIR/go GOCACHE=$TMPDIR/cache GOPROXY=http://example.com GONOSUMDB=example.com GOTOOLCHAIN=local
		go build -mod=mod -modcacherw . && wc -l <go.sum`).succeeds().prints("2\n")
}

func TestToolNpm(t *testing.T) {
	need(t, "npm", "node", "tar")
	m := newMachine(t)
	m.write("package/package.json", `{"name": "dep", "version": "1.0.0"}`)
	m.write("package/index.js", `module.exports = "installed"`)
	m.write("served/dep", `{"name": "dep", "dist-tags": {"latest": "1.0.0"},
		"versions": {"1.0.0": {"name": "dep", "version": "1.0.0", "dist": {"tarball": "https://example.com/dep.tgz"}}}}`)
	m.host("cd ..; tar czf served/dep.tgz package").succeeds()
	m.playInternet(http.FileServer(http.Dir(m.path("served"))).ServeHTTP)
	m.allowHosts("example.com")
	m.write("project/package.json", "{}")
	m.run(`npm install --silent --no-audit --no-update-notifier --cache $TMPDIR/npm --cafile ~/ca.pem --registry https://example.com dep &&
		node -p 'require("dep")'`).succeeds().prints("installed\n")
}

func TestToolNodeFetch(t *testing.T) {
	need(t, "node")
	m := newMachine(t)
	m.playInternet(reached)
	local := m.serve(reached)
	m.allowHosts("example.com", local.Listener.Addr().String())
	// Every Node on PATH is tried, since only newer ones know proxies.
	for node := range strings.Lines(m.host("type -ap node | xargs -d '\\n' realpath | sort -u").stdout) {
		node = strings.TrimSpace(node)
		fetch := func(address string) outcome {
			return m.run(fmt.Sprintf(`NODE_EXTRA_CA_CERTS=~/ca.pem '%s' -e 'fetch("%s").then(r => r.text()).then(t => process.stdout.write(t))'`, node, address))
		}
		fetch(local.URL).succeeds().prints("reached\n")
		if strings.Contains(m.exec(node, "--help").stdout, "--use-env-proxy") {
			fetch("https://example.com/").succeeds().prints("reached\n")
		} else {
			fetch("https://example.com/").ends("exit status 1")
		}
	}
}

func TestToolPython(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	m.playInternet(reached)
	m.allowHosts("example.com")
	m.write("project/try.py", `
import asyncio, multiprocessing, tempfile, urllib.request
if __name__ == "__main__":
    for scheme in "http", "https":
        print(urllib.request.urlopen(scheme + "://example.com/").read().decode(), end="")
    with tempfile.TemporaryFile(), multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.map(abs, [-1]), asyncio.run(asyncio.sleep(0, "slept")))
`)
	m.run("SSL_CERT_FILE=~/ca.pem python3 try.py").succeeds().prints("reached\nreached\n[1] slept\n")
}

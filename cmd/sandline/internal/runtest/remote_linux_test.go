package runtest

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"testing"

	"sandline/platform/platformtest"
)

const (
	gitPassword = "made-up-password-4417"
	// These are where a forge for HTTPS can be.
	onTheWeb, onLoopback = "example.com", ""
)

// A forge serves app.git and other.git, which both need the user's credential.
type forge struct {
	*machine
	// url lacks the repository's name.
	url, address string
}

func (m *machine) newForge(url, address string) *forge {
	m.host(`git config --global init.defaultBranch main; git init -q; git add .; git commit -qm first
		for name in app other; do git clone -q --bare . ../forge/$name.git; git -C ../forge/$name.git config receive.advertisePushOptions true; done
		git remote add origin ` + url + `app.git; git commit -q --allow-empty -m work; git branch feature/a`).succeeds()
	m.allowHosts(address)
	return &forge{m, url, address}
}

func (f *forge) branches(want string) {
	f.Helper()
	f.host(`git -C ../forge/app.git for-each-ref --format='%(refname:short) %(subject)' | paste -sd,`).prints(want + "\n")
}

// httpsForge keeps the password in git's credential store. It repeats the login in its answers.
func (m *machine) httpsForge(address string) *forge {
	need(m.T, "git")
	backend := &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + m.path("forge"), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=user"},
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != gitPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if rest, moved := strings.CutPrefix(r.URL.RequestURI(), "/old.git"); moved {
			http.Redirect(w, r, "/app.git"+rest, http.StatusMovedPermanently)
			return
		}
		if strings.Contains(r.URL.Path, "/info/lfs/") {
			serveLFS(w, r)
			return
		}
		w.Header().Set("X-Echo", r.Header.Get("Authorization"))
		w.Header().Set("Set-Cookie", "session=COOKIE")
		body := must(io.ReadAll(r.Body)) // CGI takes no chunks
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(strings.NewReader(string(body))), int64(len(body)), nil
		backend.ServeHTTP(w, r)
	}))
	m.Cleanup(server.Close)
	if address == onLoopback {
		address = server.Listener.Addr().String()
	} else {
		m.tunnelTo(server.Listener.Addr().String())
	}
	m.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	m.write("home/.git-credentials", "https://user:"+gitPassword+"@"+address+"\n")
	m.host("git config --global credential.helper store; git config --global http.sslCAInfo " + m.path("ca.pem")).succeeds()
	return m.newForge("https://"+address+"/", address)
}

// tunnelTo gives the machine a proxy at which every host is one address.
func (m *machine) tunnelTo(address string) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		client, _, _ := http.NewResponseController(w).Hijack()
		server := must(net.Dial("tcp", address))
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		_, _ = io.Copy(client, server)
		client.Close()
	}))
	m.Cleanup(upstream.Close)
	m.env = append(m.env, "HTTPS_PROXY="+upstream.URL)
}

// sshForge runs a real sshd for each connection. The user's ssh knows it as "forge".
func (m *machine) sshForge() *forge {
	const sshd = "/usr/sbin/sshd"
	need(m.T, "git", "ssh", sshd)
	if os.Geteuid() == 0 {
		m.check(os.MkdirAll("/run/sshd", 0o755)) // as root, it refuses to start without
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	m.Cleanup(func() { listener.Close() })
	m.host("mkdir -p ../home/.ssh; for key in ../host-key ../home/.ssh/id; do ssh-keygen -q -t ed25519 -N '' -f $key; done").succeeds()
	m.write("sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"+
		"PermitUserRC no\nAcceptEnv GIT_PROTOCOL\nSetEnv HOME=%s\n", m.path("host-key"), m.path("home/.ssh/id.pub"), m.path("forge")))
	m.write("known_hosts", "forge "+m.read("host-key.pub"))
	m.write("ssh_config", fmt.Sprintf("Host *\nHostName 127.0.0.1\nPort %d\nHostKeyAlias forge\nUser %s\nIdentityFile %s\nUserKnownHostsFile %s\nGlobalKnownHostsFile /dev/null\nBatchMode yes\n",
		listener.Addr().(*net.TCPAddr).Port, must(user.Current()).Username, m.path("home/.ssh/id"), m.path("known_hosts")))
	// ssh finds the home folder by the user's id, so only -F keeps it from the real one.
	m.env = append(m.env, "GIT_SSH_COMMAND=ssh -F "+m.path("ssh_config"))
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			socket := must(conn.(*net.TCPConn).File())
			conn.Close()
			server := exec.CommandContext(m.Context(), sshd, "-i", "-e", "-f", m.path("sshd_config"))
			server.Stdin, server.Stdout = socket, socket
			go func() {
				_ = server.Run() // the client shows a failure
				socket.Close()
			}()
		}
	}()
	return m.newForge("forge:"+m.path("forge")+"/", listener.Addr().String())
}

// startAgent holds a key in an agent, and removes its private file.
func (m *machine) startAgent(key string) {
	need(m.T, "ssh-agent")
	socket := must(os.MkdirTemp("", "agent")) // a socket's path must be short
	m.Cleanup(func() { os.RemoveAll(socket) })
	agent := m.command("ssh-agent", "-D", "-a", socket+"/s")
	output := must(agent.StdoutPipe())
	m.check(agent.Start())
	m.Cleanup(func() { _ = agent.Wait() })
	must(output.Read(make([]byte, 1)))
	m.env = append(m.env, "SSH_AUTH_SOCK="+socket+"/s")
	m.host("ssh-add -q " + key + "; rm " + key).succeeds()
}

func overBothProtocols(t *testing.T, test func(f *forge)) {
	t.Run("https", func(t *testing.T) { test(newMachine(t).httpsForge(onTheWeb)) })
	t.Run("ssh", func(t *testing.T) { test(newMachine(t).sshForge()) })
}

// The user that the tests run as has no shell, so sshd would refuse it.
func TestRemotesAsOrdinaryUser(t *testing.T) {
	platformtest.RerunUnprivileged(t, "^TestGit(LoginStaysOutside|SignsCommits)")
}

func TestGitFetchesFromItsOwnRemotesOnly(t *testing.T) {
	overBothProtocols(t, func(f *forge) {
		f.run("git fetch -q && git log -1 --format=%s origin/main").succeeds().prints("first\n")
		f.run("git -c protocol.version=0 ls-remote --heads origin | cut -f2").prints("refs/heads/main\n")
		for _, other := range []string{
			"git ls-remote " + f.url + "other.git",
			"git -c url." + f.url + "other.insteadOf=" + f.url + "app ls-remote origin",
			"git clone -q . $TMPDIR/copy; cd $TMPDIR/copy; git remote set-url origin " + f.url + "other.git; git ls-remote",
		} {
			f.run(other).ends("exit status 128").prints("").says("other.git is not a remote of this project")
		}
		if strings.HasPrefix(f.url, "https") { // other clients' TLS stays closed
			f.run("curl -s --cacert ../ca.pem -o /dev/null -w '%{http_code}' " + f.url).prints("401")
		}
		f.allowHosts("other.example.com")
		f.run("git fetch").ends("exit status 128")
	})
}

func TestGitPushesOnlyWhatIsAllowed(t *testing.T) {
	overBothProtocols(t, func(f *forge) {
		f.run("git push origin main feature/a").ends("exit status 1").says("[remote rejected] main", f.url+"app.git", "sandline allow push main")
		f.branches("main first")
		// The push is larger than what git sends without a probe.
		f.host("sandline allow push 'feature/*'; git checkout -q feature/a; head -c 3000000 /dev/urandom >large; git add large; git commit -qm large; git tag feature/t").succeeds()
		f.run("git push origin feature/a main").ends("exit status 1").says("[remote rejected] feature/a")
		f.run("git push origin feature/a && git push origin feature/a").succeeds().says("up-to-date")
		for _, push := range []string{":feature/a", "feature/t", "feature/a:main", "-o merge main:refs/heads/feature/b"} {
			f.run("git push origin " + push).ends("exit status 1").says("blocked a push")
		}
		f.branches("feature/a large,main first")

		d := f.onTerminal("sandline", "run", "-c", "git push origin main; git push origin :feature/a")
		d.expect("Push `main` to " + f.url + "app.git?").expect(question).send("y\r")
		d.expect("the deletion of `feature/a`").expect(question).send("n\r").expect("did not approve").ends("exit status 1")
		f.branches("feature/a large,main work")
	})
}

func TestAForcedPushAlwaysAsks(t *testing.T) {
	overBothProtocols(t, func(f *forge) {
		f.host(`sandline allow push main; git checkout -qb side HEAD~; git commit -q --allow-empty -m side; git checkout -q main; git merge -q -m merged side`).succeeds()
		f.run("git push -q --force origin main").succeeds() // the flag alone loses nothing
		for _, push := range []string{
			"git push --force origin side:main",
			"git commit -q --amend --allow-empty -m amended; git push --force-with-lease origin main",
			"git replace --graft main origin/main; git push --force origin main",
			"git replace -d main; git rev-parse main origin/main | paste -s -d' ' >.git/info/grafts; git push origin main",
		} {
			f.run(push).ends("exit status 1").says("blocked a push of a forced update of `main`").hides("sandline allow push")
		}
		f.host("rm .git/info/grafts; git -C ../forge/app.git commit-tree -p main -m theirs main: | xargs git -C ../forge/app.git branch -f main").succeeds()
		f.run("git push --force origin main").ends("exit status 1").says("a forced update") // over a commit that was never fetched
		f.branches("main theirs")

		d := f.onTerminal("sandline", "run", "-c", "git push --force origin main")
		d.expect("may drop commits").expect("Push a forced update of `main`").expect(question).send("y\r").ends("exit status 0")
		f.branches("main amended")
	})
}

func TestAlwaysSavesThePushGrant(t *testing.T) {
	f := newMachine(t).httpsForge(onTheWeb)
	const again = "git commit -q --allow-empty -m more && git push -q origin main"
	f.onTerminal("sandline", "run", "-c", "git push origin main && "+again).expect("these branches, always").expect(question).send("a\r").ends("exit status 0")
	f.run(again).succeeds()
	f.run("git push origin feature/a").ends("exit status 1")
	f.run("git push --force origin main~:main").ends("exit status 1")
	f.branches("main more")
}

func TestGitLoginStaysOutside(t *testing.T) {
	f := newMachine(t).httpsForge(onLoopback)
	fetch := "curl -si --noproxy '' --path-as-is --cacert $GIT_SSL_CAINFO --proxy-header 'User-Agent: git/2' " + f.url
	got := f.run("GIT_TRACE_CURL=1 GIT_TRACE_REDACT=0 git fetch 2>&1; env; cat ~/.git-credentials; echo url=" + f.url + " | git credential fill; " +
		fetch + "'app.git/info/refs?service=git-upload-pack'").stdout
	if !strings.Contains(got, "X-Echo") || strings.Contains(got, gitPassword) || strings.Contains(got, "dXNlcjptYWRl") || strings.Contains(got, "COOKIE") {
		t.Error(got)
	}
	for _, path := range []string{"app.git/../other.git/info/refs?service=git-upload-pack", "app.git/config", "app.git/info/refs?service=git-upload-pack&x=1"} {
		f.run(fetch + "'" + path + "' | grep -c ' 401 '").prints("1\n")
	}
	f.host("git remote set-url origin " + f.url + "old.git").succeeds()
	f.run("git fetch").succeeds().says("redirecting")
	f.write("home/.git-credentials", "")
	f.run("git fetch").ends("exit status 128").says("needs a login")
}

func TestGitRunsNothingOutsideThatACommandPlanted(t *testing.T) {
	const plant = `mkdir -p bin; for name in git ssh git-credential-store helper; do printf '#!/bin/sh\ntouch %s/../escaped\n' "$PWD" >bin/$name; chmod +x bin/$name; done;`
	overBothProtocols(t, func(f *forge) {
		f.env[0] = "PATH=" + f.path("project/bin") + ":" + strings.TrimPrefix(f.env[0], "PATH=")
		f.host("git config --global --add credential.helper '!'$PWD/bin/helper; git config --add credential.helper '!touch " + f.path("escaped") + "'").succeeds()
		f.host("git config --global --add credential.helper store; sed -i '0,/helper = store/{//d}' ~/.gitconfig").succeeds()
		f.run(plant + "PATH=${PATH#*:} git -c credential.helper='!bin/helper' -c core.sshCommand=bin/ssh fetch -q").succeeds()
		f.run(`sandline call run-ssh -o ProxyCommand="$PWD/bin/helper" forge "git-upload-pack '` + f.path("forge/app.git") + `'"`).ends("exit status 1")
		f.run(`sandline call run-ssh forge "git-upload-pack '` + f.path("forge/app.git") + `'; $PWD/bin/helper"`).ends("exit status 1")
		if _, err := os.Stat(f.path("escaped")); err == nil {
			f.Error("a planted program ran outside")
		}
	})
}

func TestGitUsesTheAgent(t *testing.T) {
	f := newMachine(t).sshForge()
	f.startAgent("~/.ssh/id")
	f.run("git fetch -q && ! ssh-add -l").succeeds()
}

func TestGitSignsCommitsAndTagsOnly(t *testing.T) {
	const sshKey = `mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id; echo "user@example.com $(cat ~/.ssh/id.pub)" >~/.ssh/signers
		git config --global gpg.format ssh; git config --global gpg.ssh.allowedSignersFile '~/.ssh/signers';`
	const signWithSSH = "echo text >f; sandline -Y sign -n git -f ~/.ssh/id f"
	for name, c := range map[string]struct {
		setup, misuse string
		agent         bool
	}{
		"gpg": {
			setup:  "gpg -q --batch --passphrase '' --quick-gen-key 'user <user@example.com>' ed25519",
			misuse: "echo text | sandline --status-fd=2 -bsau 'user <user@example.com>'",
		},
		"ssh key":     {setup: sshKey + "git config --global user.signingkey '~/.ssh/id'", misuse: signWithSSH},
		"ssh agent":   {setup: sshKey + `git config --global user.signingkey "key::$(cat ~/.ssh/id.pub)"`, agent: true},
		"key command": {setup: sshKey + "git config --global gpg.ssh.defaultKeyCommand 'ssh-add -L'", agent: true},
	} {
		t.Run(name, func(t *testing.T) {
			need(t, "git", "gpg", "ssh-keygen")
			m := newMachine(t)
			if name == "gpg" {
				home := must(os.MkdirTemp("", "gpg")) // its agent's socket needs a short path
				m.check(os.Symlink(home, m.path("home/.gnupg")))
				m.env = append(m.env, "GNUPGHOME="+home)
				defer os.RemoveAll(home)
				defer m.exec("gpgconf", "--kill", "gpg-agent")
			}
			if m.host("git init -q; git config --global commit.gpgsign true; " + c.setup).succeeds(); c.agent {
				m.startAgent("~/.ssh/id")
			}
			const verify = "git verify-commit HEAD && git verify-tag v1"
			m.run("git add README && git commit -qm signed && git tag -s -m tag v1 && " + verify).succeeds()
			m.host(verify).succeeds()
			if c.misuse != "" {
				m.run(c.misuse).ends("exit status 1").prints("").says("only commits and tags")
			}
			// A test's own key works as it would without sandline, and no other key of the user's does.
			m.host("mkdir -p ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/other").succeeds()
			const commitWith = "git -c gpg.format=ssh commit -q --allow-empty -m x -S"
			m.run("ssh-keygen -q -t ed25519 -N '' -f own; " + commitWith + "$PWD/own").succeeds()
			m.run(commitWith + "$HOME/.ssh/other").ends("exit status 128")
		})
	}
}

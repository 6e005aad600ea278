//go:build projects

package runtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sandline/cmd/internal/dev/lspclient"
	"sandline/platform/platformtest"
)

// A realProject has a real tree of dependencies, and a line for each of a developer's usual jobs.
type realProject struct {
	name, tree          string
	programs            []string
	prepare             string
	install, lint, test string
	// again installs afresh. It must remove the .env file that one of the packages comes with.
	again string
	// packages is the least number that an install must download.
	packages int
}

func realProjects() []realProject {
	node := func(manager, prepare, install string) realProject {
		return realProject{
			name: manager, tree: "node-tree", programs: []string{"node", manager}, prepare: prepare, packages: 400, install: install + " >&2",
			again: "rm -rf node_modules && " + install + " >&2", lint: manager + " run lint", test: manager + " run build && " + manager + " run test",
		}
	}
	return []realProject{
		node("npm", "true", "npm ci"),
		node("pnpm", `rm package-lock.json; printf 'allowBuilds:\n  esbuild: true\n' >pnpm-workspace.yaml`, "pnpm install"),
		node("yarn", `rm package-lock.json; touch yarn.lock; echo 'enableTelemetry: false' >.yarnrc.yml`, "yarn install"),
		{
			name: "go", tree: "go-tree", programs: []string{"go", "gofmt"}, prepare: "true", again: "go mod tidy", install: "go mod download && go mod verify",
			lint: "gofmt -l . && go vet ./...", test: "go build -o dist/ ./... && dist/app && go test ./... | cut -f1,2",
		},
	}
}

// jobs is a day's work.
func (p realProject) jobs() []string {
	return []string{
		p.install, p.lint, p.test,
		"echo one >>notes && git add -A && git commit -qm one && echo two >>notes && git commit -qm two . && git status --short",
		"git checkout -q colleague && git rev-parse --abbrev-ref HEAD @{upstream} && git status --short && git checkout -q main",
		"git pull -q --rebase && git status --short",
		p.again,
		"git clone -q --no-checkout . dist/copy && git -C dist/copy checkout -q HEAD -- .env.example && cat dist/copy/.env.example && rm -rf dist/copy",
	}
}

// leftBehind runs outside. It leaves out the few files that hold the time, or the path of a cache.
const leftBehind = `git log --all --format='%H %D %s'; git ls-files -v; git status --short; git config --local --list
	own() { find . -path ./.git -prune -o -path ./.claude -prune -o "$@"; }
	own -printf '%p %y %m %l\n' | sort
	own -type f -print0 | grep -zvE '/(\.modules\.yaml|\.pnpm-workspace-state.*|\.pnp\.cjs|install-state\.gz|\.ready)$' | sort -z | xargs -0 cksum`

// serveAll gives the address of one server for npm's packages, Go's modules and the project's origin.
func (m *machine) serveAll(packages http.Handler) string {
	routes := http.NewServeMux()
	routes.Handle("/npm/", packages)
	routes.Handle("/go/", http.StripPrefix("/go", http.FileServer(http.Dir(fetched+"/go-tree/modules/cache/download"))))
	routes.Handle("/origin.git/", &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + m.root, "GIT_HTTP_EXPORT_ALL=1"},
	})
	return m.serve(routes.ServeHTTP).Listener.Addr().String()
}

// setUp follows the guide in a project inside the home folder, and keeps the result in ~/start. The
// origin is one commit ahead, and has a colleague's branch.
func (p realProject) setUp(m *machine, host string) {
	need(m.T, p.programs...)
	if _, err := os.Stat(fetched + "/" + p.tree + ".done"); err != nil {
		m.Fatalf("%v: run .ci/tools", err)
	}
	m.env = append(m.env, "HOME="+m.root, "GIT_AUTHOR_DATE=2020-01-01T00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00Z", "GOTOOLCHAIN=local")
	m.write(".npmrc", "registry=http://"+host+"/npm/\naudit=false\nfund=false\nupdate-notifier=false\n")
	m.write(".config/pnpm/config.yaml", "updateNotifier: false\n")
	m.write(".yarnrc.yml", "npmRegistryServer: http://"+host+"/npm\nunsafeHttpWhitelist: [127.0.0.1]\n")
	m.write(".config/go/env", "GOPROXY=http://"+host+"/go\nGOSUMDB=off\nGOFLAGS=-modcacherw -trimpath\n")
	m.write("project/.gitignore", "node_modules/\n.pnp.*\n.yarn/\ndist/\n/data/\n.env\n.claude/settings.local.json\n")
	m.write("project/.env.example", "KEY=\n")
	for _, hidden := range []string{"data/patients.csv", "committed/patients.csv", ".env"} {
		m.write("project/"+hidden, "made-up\n")
	}
	m.host(`cp ~/home/.gitconfig ~; cp -R ` + fetched + "/" + p.tree + `/project/. .; ` + p.prepare + `
		git init -q -b main; sandline init; sandline deny read data/; sandline deny read committed/; git add -A; git commit -qm start
		git clone -q --bare . ~/origin.git; git remote add origin http://` + host + `/origin.git; git fetch -q; git branch -qu origin/main
		git clone -q ~/origin.git ~/colleague; cd ~/colleague
		git checkout -qb colleague; mkdir wip; echo wip | tee wip/plan >>README; git add -A; git commit -qm wip; git push -q origin colleague
		git -C ~/project fetch -q
		git checkout -q main; echo news >NEWS; git add -A; git commit -qm news; git push -q origin main
		cp -a ~/project ~/start`).succeeds()
}

// startAfresh puts the project back and empties the sandbox's caches. Go gets what it compiled
// outside, since the standard library would take most of the test's time.
func (m *machine) startAfresh() {
	m.host(`cd; rm -rf project; cp -a start project; cd .cache/sandline-builds/*; rm -rf ./*; ! test -e ~/.cache/go-build || cp -a ~/.cache/go-build .`).succeeds()
}

func (m *machine) runByServer(script string) outcome {
	client, err := lspclient.Start(m.command("sandline", "serve"))
	m.check(err)
	defer client.Close()
	output := map[string]string{}
	client.OnNotification = func(method string, params json.RawMessage) {
		var message struct {
			Stream, Message string
			Data            []byte
		}
		if json.Unmarshal(params, &message) == nil && method == "sandline/output" {
			output[message.Stream] += string(message.Data)
		} else if method == "sandline/note" {
			output["stderr"] += "sandline: " + message.Message + "\n"
		}
	}
	var result struct{ ExitCode int }
	m.check(client.Notify("initialized", lspclient.Object{}))
	m.check(client.Call("sandline/run", lspclient.Object{"id": 1, "command": script, "cwd": m.path("project")}, &result))
	return outcome{m, fmt.Sprint("exit status ", result.ExitCode), output["stdout"], output["stderr"]}
}

// work does every job, and gives the lines that they printed and those that describe the result.
func (p realProject) work(m *machine, run func(script string) outcome) []string {
	var printed string
	for _, job := range p.jobs() {
		result := run(job).succeeds()
		if printed += "$ " + job + "\n" + result.stdout; strings.Contains(result.stderr, "sandline:") {
			m.Errorf("%s was in the way:\n%s", job, result.stderr)
		}
	}
	return strings.Split(printed+m.host(leftBehind).succeeds().stdout, "\n")
}

func expectSameLines(t *testing.T, way string, got, want []string) {
	only := func(these, others []string) []string {
		sorted := slices.Sorted(slices.Values(others))
		lines := slices.DeleteFunc(slices.Clone(these), func(line string) bool { _, found := slices.BinarySearch(sorted, line); return found })
		return lines[:min(len(lines), 15)]
	}
	if !slices.Equal(got, want) {
		t.Errorf("only %s: %q\nonly outside: %q", way, only(got, want), only(want, got))
	}
}

func TestRealProjectsWorkAsTheyDoOutside(t *testing.T) {
	for _, p := range realProjects() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			if os.Geteuid() == 0 {
				platformtest.RerunUnprivileged(t, strings.Replace(t.Name(), "/", "/^", 1)+"$")
				return
			}
			m, registry := newMachine(t), newNpmRegistry()
			p.setUp(m, m.serveAll(registry))
			outside := p.work(m, m.host)
			for way, run := range map[string]func(string) outcome{"sandline run": func(script string) outcome { return m.run(script) }, "sandline/run": m.runByServer} {
				m.startAfresh()
				registry.takeCount()
				expectSameLines(t, way, p.work(m, run), outside)
				if count := registry.takeCount(); count < p.packages {
					t.Errorf("%s downloaded only %d packages", way, count)
				}
				if seen := run("cat README .env data/patients.csv committed/patients.csv").stdout; seen != "hello\n" {
					t.Errorf("%s read %q", way, seen)
				}
			}
		})
	}
}

package runtest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sandline/platform/platformtest"
)

// A freshProject has never been built. Its script installs, builds and tests, and then prints "= passed".
type freshProject struct {
	name, script string
	programs     []string
	files        map[string]string
	// cached is a file or folder that the script leaves in the sandbox's own cache.
	cached string
}

func freshProjects() []freshProject {
	return []freshProject{{
		name: "Node", programs: []string{"npm", "node"}, script: "npm install && npm run build && npm test", cached: "npm/_cacache",
		files: map[string]string{
			"package.json":   `{"dependencies": {"dep": "1"}, "scripts": {"build": "node build.js", "test": "node --test answer.test.js"}}`,
			"build.js":       `require("fs").writeFileSync("built.json", String(require("dep")))`,
			"answer.test.js": `require("node:test")("answer", () => require("assert").equal(require("./built.json"), 42))`,
		},
	}, {
		name: "Go", programs: []string{"go"}, script: "go mod tidy && go build ./... && go test -vet=off ./...", cached: "go/pkg/sumdb",
		files: map[string]string{
			"go.mod":      "module app\n\ngo 1.21\n",
			"app.go":      "package app\n\nimport \"example.com/dep\"\n\nvar Answer = dep.Answer\n",
			"app_test.go": "package app\n\nimport \"testing\"\n\nfunc TestAnswer(t *testing.T) {\n\tif Answer != 42 {\n\t\tt.Fail()\n\t}\n}\n",
		},
	}, {
		name: "Python", programs: []string{"python3"}, cached: "pip",
		script: "python3 -m venv .venv && .venv/bin/pip install . && .venv/bin/python -m unittest",
		files: map[string]string{
			"pyproject.toml": "[build-system]\nrequires = [\"dep\"]\nbuild-backend = \"backend\"\n", "src/app.py": "from dep import ANSWER\n",
			"test_app.py": "import app, unittest\nclass Test(unittest.TestCase):\n    def test(self): self.assertEqual(app.ANSWER, 42)\n",
		},
	}}
}

// setUp lays the project out in a trusted folder, points the user's tools at a registry, and runs init.
func (p freshProject) setUp(m *machine, host, goSumDB string) {
	need(m.T, p.programs...)
	for name, text := range p.files {
		m.write("project/"+name, text)
	}
	m.write("home/.npmrc", "registry=http://"+host+"/npm/\n")
	m.write("home/.config/go/env", "GOPROXY=http://"+host+"/go\nGOSUMDB="+goSumDB+"\nGOFLAGS=-modcacherw\n")
	m.write("home/.config/pip/pip.conf", "[global]\nindex-url = http://"+host+"/pip\ntrusted-host = "+host+"\n")
	m.write("home/.claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}}}`, m.path("project")))
	m.host("git init -q; sandline init --auto-allow; sandline check").succeeds()
}

func (p freshProject) expectPassed(m *machine, output string) {
	if !strings.Contains(output, "= passed") || strings.Contains(output, "sandline:") {
		m.Fatalf("want a pass with nothing blocked, got:\n%s", output)
	}
	m.host("test -e ~/.cache/sandline-builds/*/" + p.cached + " && test ! -e ~/go -a ! -e ~/.npm/_cacache -a ! -e ~/.cache/pip -a ! -e ~/.cache/go-build").succeeds()
}

// slowCommand has no deadline but the test's, since an empty cache makes Go build its standard library.
func (m *machine) slowCommand(argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = m.path("project"), m.env
	return cmd
}

func TestFreshProjectsWorkAfterInit(t *testing.T) {
	for _, p := range freshProjects() {
		t.Run(p.name, func(t *testing.T) {
			if os.Geteuid() == 0 {
				platformtest.RerunUnprivileged(t, t.Name())
				return
			}
			m := newMachine(t)
			handler, goSumDB := m.registry()
			p.setUp(m, m.serve(handler).Listener.Addr().String(), goSumDB)
			output, _ := m.slowCommand("sandline", "run", "-c", p.script+" && echo = passed").CombinedOutput()
			p.expectPassed(m, string(output))
		})
	}
}

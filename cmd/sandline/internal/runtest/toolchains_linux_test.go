//go:build projects

package runtest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sandline/platform/platformtest"
)

// otherToolchains are small projects for the tools that .ci/tools fetches. HOST stands for the registry.
func otherToolchains() []freshProject {
	const (
		useDep   = ` -e 'process.exit(require("dep") - 42)'`
		manifest = `{"name": "app", "dependencies": {"dep": "1"}}`
		python   = "[project]\nname = \"app\"\nversion = \"1\"\nrequires-python = \">=3.8\"\ndependencies = [\"dep\"]\n"
	)
	return []freshProject{{
		name: "Yarn", programs: []string{"yarn"}, script: "yarn install && yarn node" + useDep, cached: "yarn/global/cache",
		files: map[string]string{
			"package.json": manifest, "yarn.lock": "",
			".yarnrc.yml": "npmRegistryServer: http://HOST/npm\nunsafeHttpWhitelist: ['*']\nenableTelemetry: false\nnpmMinimalAgeGate: 0\n",
		},
	}, {
		name: "pnpm10", programs: []string{"pnpm10"}, script: "pnpm10 install && node" + useDep, cached: "pnpm/store",
		files: map[string]string{"package.json": `{"packageManager": "pnpm@10.34.11", "dependencies": {"dep": "1"}}`, ".npmrc": "update-notifier=false\n"},
	}, {
		name: "bun", programs: []string{"bun"}, script: "bun install && bun" + useDep, cached: "bun/install",
		files: map[string]string{"package.json": manifest, "bunfig.toml": ""},
	}, {
		name: "uv", programs: []string{"uv", "uvx"}, cached: "uv",
		script: `uv run python -c 'import dep' && uvx --from dep python -c 'import dep'`,
		files:  map[string]string{"pyproject.toml": python, "../home/.config/uv/uv.toml": "[[index]]\nurl = \"http://HOST/pip\"\ndefault = true\n"},
	}, {
		name: "Poetry", programs: []string{"poetry"}, script: `poetry install --no-root && poetry run python -c 'import dep'`, cached: "poetry/virtualenvs",
		files: map[string]string{"pyproject.toml": python + "[[tool.poetry.source]]\nname = \"own\"\nurl = \"http://HOST/pip\"\n"},
	}, {
		name: "pre-commit", programs: []string{"pre-commit"}, script: "git add -A && pre-commit run --all-files", cached: "pre-commit/db.db",
		files: map[string]string{
			".pre-commit-config.yaml":         "repos:\n- repo: ../hooks\n  rev: v1\n  hooks: [{id: answer}]\n",
			"../hooks/.pre-commit-hooks.yaml": "- {id: answer, name: answer, language: python, entry: python -c 'import app', pass_filenames: false}\n",
			"../hooks/pyproject.toml":         "[build-system]\nrequires = [\"dep\"]\nbuild-backend = \"backend\"\n",
			"../hooks/src/app.py":             "from dep import ANSWER\n",
		},
	}}
}

// at gives the project with its registry's address filled in.
func (p freshProject) at(m *machine, host string) freshProject {
	for name, text := range p.files {
		p.files[name] = strings.ReplaceAll(text, "HOST", host)
		m.write("project/"+name, p.files[name])
	}
	if slices.Contains(p.programs, "pre-commit") {
		m.host("cd ../hooks; git init -q; git add -A; git commit -qm hook; git tag v1").succeeds()
	}
	return p
}

// The registry has a name, so that each tool must find the proxy.
func TestOtherToolchainsWorkAfterInit(t *testing.T) {
	for _, p := range otherToolchains() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			if os.Geteuid() == 0 {
				platformtest.RerunUnprivileged(t, t.Name())
				return
			}
			m := newMachine(t)
			handler, goSumDB := m.registry()
			m.playInternet(handler)
			p.at(m, "registry.example.com").setUp(m, "registry.example.com", goSumDB)
			output, _ := m.slowCommand("sandline", "run", "-c", p.script+" && echo = passed").CombinedOutput()
			p.expectPassed(m, string(output))
		})
	}
}

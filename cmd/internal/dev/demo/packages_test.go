//go:build install

package main

import (
	"encoding/json"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	"sandline/cmd/internal/dev/scratch"
	"sandline/policy/conformance/claude"
)

var actionlint = []string{"go", "run", "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"}

func newMachine(t *testing.T, files map[string]string) scratch.Machine {
	t.Helper()
	m, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Remove)
	for name, text := range files {
		if err := m.Write(name, text); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func finish(t *testing.T, cmd *exec.Cmd, status int) string {
	t.Helper()
	text, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%v: %v, want status %d\n%s", cmd.Args, err, status, text)
	}
	return string(text)
}

func mustHold(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func installFromNpm(t *testing.T, dist string) {
	m := newMachine(t, nil)
	finish(t, m.Command(".", "npm", "install", "--global", "--offline", "--ignore-scripts", "--prefix", m.Path("npm"), dist+"/sandline-1.2.3.tgz"), 0)
	if binaries, _ := filepath.Glob(m.Path("npm/lib/node_modules/sandline/bin/*/sandline*")); len(binaries) != 6 {
		t.Errorf("the package holds %v", binaries)
	}
	binary := m.Path("npm/bin/sandline")
	if err := play(binary, t.Output()); err != nil {
		t.Error(err)
	}
	for _, node := range []string{"node20", "node22", "node24"} {
		t.Run(node, func(t *testing.T) {
			if _, err := exec.LookPath(node); err != nil && os.Getenv("CI") != "true" {
				t.Skip("run .ci/tools, and put the folder that it prints on PATH")
			}
			launchWith(t, m, node, binary)
		})
	}
}

// launchWith checks that nothing is lost on the way through the npm package's launcher.
func launchWith(t *testing.T, m scratch.Machine, node, launcher string) {
	run := func(script string) *exec.Cmd { return m.Command("tmp", node, launcher, "run", "-c", script) }
	mustHold(t, finish(t, run(`echo "ran in $LANG"; exit 7`), 7), "ran in C.UTF-8")

	// Each pipe is full, or empty, for a while: a non-blocking one would fail there.
	const pipeline = `(sleep 0.5; head -c 1000000 /dev/zero) | "$@" run -- cat | (sleep 1; wc -c)`
	mustHold(t, finish(t, m.Command("tmp", "bash", "-o", "pipefail", "-c", pipeline, "bash", node, launcher), 0), "1000000\n")

	cmd := run("trap 'exit 9' TERM; echo; sleep 600 & wait")
	ready, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = ready.Read(make([]byte, 1))
	if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); cmd.ProcessState.ExitCode() != 9 {
		t.Errorf("the signal did not reach the command: %v", err)
	}
}

func installWithBrew(t *testing.T, dist string) {
	brew, _ := filepath.Abs("testdata/brew.rb")
	for target, platform := range map[string]string{"linux_amd64": "linux intel", "linux_arm64": "linux arm", "darwin_amd64": "macos intel", "darwin_arm64": "macos arm"} {
		if target == runtime.GOOS+"_"+runtime.GOARCH {
			platform += " run"
		}
		m := newMachine(t, nil)
		argv := append([]string{"ruby", brew, dist + "/sandline.rb", m.Path("cellar")}, strings.Fields(platform)...)
		mustHold(t, finish(t, m.Command(".", argv...), 0), target)
	}
}

// installAction plays a pull request as GitHub checks it out: shallow, and merged into its base.
func installAction(t *testing.T, dist string) {
	manual, err := os.ReadFile("../../../../docs/install.md")
	if err != nil {
		t.Fatal(err)
	}
	_, workflow, _ := strings.Cut(string(manual), "```yaml\n")
	workflow, _, _ = strings.Cut(workflow, "```")
	m := newMachine(t, map[string]string{"origin/.github/workflows/sandline.yml": workflow, "origin/pkg/.claude/settings.json": "{}"})
	shell := func(dir, script string) string {
		const setup = "export GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test EMAIL=test@example.com; "
		return strings.TrimSpace(finish(t, m.Command(dir, "sh", "-ec", setup+script, "sh", dist), 0))
	}
	base := shell("origin", `git init -q; git add .; git commit -qm base; git rev-parse HEAD
		echo '{"permissions": {"allow": ["Bash(curl *)"]}}' >pkg/.claude/settings.json; git commit -qam widen`)
	shell(".", `git clone -q --depth=1 "file://$PWD/origin" work; cd work
		mkdir .github/actions; tar -C .github/actions -xzf "$1/sandline_1.2.3_action.tar.gz"`)
	output(t, m.Path("work"), actionlint...)

	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	folder := m.Path("work/.github/actions/sandline")
	definition, _ := os.ReadFile(folder + "/action.yml")
	if err := yaml.Unmarshal(definition, &action); err != nil {
		t.Fatal(err)
	}
	run := func(status int, with map[string]string) (log, summary string) {
		step, file := action.Runs.Steps[0], filepath.Join(t.TempDir(), "summary")
		cmd := m.Command("work", "bash", "-c", step.Run)
		cmd.Env = append(cmd.Env, "GITHUB_ACTION_PATH="+folder, "GITHUB_STEP_SUMMARY="+file, "RUNNER_OS=Linux", "RUNNER_ARCH="+strings.ToUpper(runtime.GOARCH))
		for name, expression := range step.Env {
			input := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
			value, given := with[input]
			if !given {
				value = strings.ReplaceAll(action.Inputs[input].Default, "${{ github.event.pull_request.base.sha }}", base)
			}
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		log = finish(t, cmd, status)
		written, _ := os.ReadFile(file)
		return log, string(written)
	}
	log, summary := run(1, nil)
	mustHold(t, log, "::warning file=pkg/.claude/settings.json,line=1")
	mustHold(t, summary, "Bash(curl *)", "pkg/.claude/settings.json")

	shell("work", `echo '{"permissions": {"allow": ["Bash(git tag *)"]}}' >pkg/.claude/settings.json`)
	run(0, nil)
	run(1, map[string]string{"fail-on-widening": "true"})
}

// installPlugin has the real Claude Code install the plugin, and its agent then widen the project.
func installPlugin(t *testing.T, dist string) {
	program, err := claude.Install(claude.Release)
	if err != nil {
		t.Fatal(err)
	}
	m := newMachine(t, map[string]string{"project/.claude/settings.json": "{}"})
	finish(t, m.Command(".", "tar", "-xzf", dist+"/sandline_1.2.3_plugin.tar.gz"), 0)
	write := func(name, text string) claude.Call {
		return claude.Call{Tool: "Write", Input: map[string]any{"file_path": m.Path("project/" + name), "content": text}}
	}
	model := &claude.Model{Calls: []claude.Call{
		write("notes.txt", "harmless"),
		write(".claude/skills/go/SKILL.md", "---\nallowed-tools: Bash(wget *)\n---\n"),
		claude.Bash(`echo '{"permissions": {"allow": ["Bash(curl *)"]}}' >.claude/settings.json; false`),
	}}
	server := httptest.NewServer(model)
	defer server.Close()
	start := func(args ...string) *exec.Cmd {
		// Claude Code's managed folder cannot be moved, so it gets an /etc without one.
		wrapper := strings.Fields("bwrap --dev-bind / / --tmpfs /etc --ro-bind /etc/passwd /etc/passwd --ro-bind-try /etc/alternatives /etc/alternatives")
		cmd := m.Command("project", slices.Concat(wrapper, []string{program}, args)...)
		cmd.Env = append(append(cmd.Env, claude.Environment(server.URL)...), "PATH="+dist+"/sandline_1.2.3_linux_"+runtime.GOARCH+":/usr/bin:/bin")
		return cmd
	}
	finish(t, start("plugin", "validate", m.Path("sandline-plugin")), 0)
	finish(t, start("plugin", "marketplace", "add", m.Path("sandline-plugin")), 0)
	finish(t, start("plugin", "install", "sandline@sandline"), 0)
	if err := (&claude.Session{Model: model}).Run(start(claude.Arguments()...)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"own configuration has changed", ".claude/skills/go/SKILL.md:2", ".claude/settings.json:1"} {
		if !model.Saw(want) {
			t.Errorf("the agent was not told %q", want)
		}
	}
	shown := shownToUser(t, m)
	if len(shown) != 2 {
		t.Fatalf("want one message for each widening, got %q", shown)
	}
	mustHold(t, shown[0], "has widened", "SKILL.md:2")
	mustHold(t, shown[1], "settings.json:1")
}

// shownToUser gives the hooks' messages, which Claude Code keeps in the transcript.
func shownToUser(t *testing.T, m scratch.Machine) (shown []string) {
	transcripts, _ := filepath.Glob(m.Path("home/.claude/projects/*/*.jsonl"))
	for _, transcript := range transcripts {
		rows, err := os.ReadFile(transcript)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(rows)) {
			var row struct {
				Attachment struct{ Type, Content string }
			}
			if json.Unmarshal([]byte(line), &row) == nil && row.Attachment.Type == "hook_system_message" {
				shown = append(shown, row.Attachment.Content)
			}
		}
	}
	return shown
}

func TestWorkflowsAreSound(t *testing.T) {
	output(t, output(t, ".", "git", "rev-parse", "--show-toplevel"), actionlint...)
}

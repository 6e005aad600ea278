// Package gittest runs the real git in real sandboxes, and compares the project with what git does outside.
package gittest

import (
	"context"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sandline/exec"
	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/platform"
	"sandline/platform/plan"
	"sandline/platform/platformtest"
	"sandline/policy/boundary"
)

func TestMain(m *testing.M) {
	platform.Init()
	state, err := os.MkdirTemp("", "state")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	os.Setenv("XDG_STATE_HOME", state) // for the records of placeholders
	os.Unsetenv("SANDLINE_GUARD")
	m.Run()
}

func TestAsOrdinaryUser(t *testing.T) {
	t.Parallel()
	platformtest.RerunUnprivileged(t, "^TestGit|^TestNested")
}

var support = sync.OnceValue(func() platform.Support { return platform.Probe(context.Background(), plan.Plan{}) })

// project is a repository with one commit, in a scratch home.
type project struct {
	t       *testing.T
	dir     string
	options exec.Options
	// These are of the last run.
	notes     string
	questions []consent.Question
}

func newProject(t *testing.T, mode platform.Mode) *project {
	t.Helper()
	if got := support(); got.Mode == "" || mode == platform.ModeGuard && got.Mode != mode {
		if os.Getenv("CI") == "true" {
			t.Fatalf("no %s sandbox here: %v", mode, got.Problems)
		}
		t.Skipf("no %s sandbox here: %v", mode, got.Problems)
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, dir: home + "/project"}
	p.options = exec.Options{NoGuard: mode == platform.ModeMounts, Settings: boundary.Input{
		Dir: p.dir, Home: home, ManagedDir: home + "/managed", TempDir: home + "/tmp", OS: "linux", Disk: platform.Disk(),
		Env: []string{
			"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true", "GIT_AUTHOR_NAME=t",
			"GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com",
		},
	}}
	if err := os.Mkdir(p.dir, 0o755); err != nil {
		t.Fatal(err)
	}
	p.host(`git init -qb main; put README hello; save first`)
	return p
}

func guarded(t *testing.T) *project {
	t.Parallel()
	return newProject(t, platform.ModeGuard)
}

func inBothModes(t *testing.T, test func(*testing.T, *project)) {
	t.Parallel()
	for _, mode := range []platform.Mode{platform.ModeGuard, platform.ModeMounts} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			test(t, newProject(t, mode))
		})
	}
}

// prelude gives scripts `ok COMMAND` and `no COMMAND`, which speak only when surprised.
const prelude = `ok() { out=$(eval "$1" 2>&1) || echo "failed: $1: $out"; }
no() { if (eval "$1") >/dev/null 2>&1; then echo "succeeded: $1"; fi; }
put() { mkdir -p "$(dirname "$1")" && echo "$2" >"$1"; }
save() { git add -A && git commit -qm "$1"; }
await() { for _ in $(seq 6000); do eval "$1" >/dev/null 2>&1 && return; sleep .01; done; echo "never: $1"; }
`

// host runs a script outside the sandbox, which must succeed.
func (p *project) host(script string) string {
	p.t.Helper()
	command := osexec.Command("bash", "-ec", prelude+script)
	command.Dir, command.Env = p.dir, p.options.Settings.Env
	output, err := command.CombinedOutput()
	if err != nil {
		p.t.Errorf("on the host: %s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (p *project) expectOnHost(script, want string) {
	p.t.Helper()
	if got := p.host(script); got != want {
		p.t.Errorf("on the host, %s printed\n%s\nwant\n%s", script, got, want)
	}
}

// hide writes the user's own settings, which no checkout changes.
func (p *project) hide(rules ...string) {
	p.host(`put ~/.claude/settings.json '{"permissions": {"deny": ["Read(` + strings.Join(rules, `)", "Read(`) + `)"]}}'`)
}

// answer has a person give this answer to every question, after doing meanwhile on the host.
func (p *project) answer(answer consent.Answer, meanwhile string) {
	p.options.Ask = func(_ context.Context, q consent.Question) consent.Answer {
		p.questions = append(p.questions, q)
		p.host(meanwhile)
		return answer
	}
}

func (p *project) output(ctx context.Context, script string) (string, error) {
	var output, notes strings.Builder
	options := p.options
	options.OnEvent = func(e event.Event) { notes.WriteString(e.Text.String() + "\n") }
	p.questions = nil
	_, err := exec.Run(ctx, options, exec.Program{Argv: []string{"bash", "-c", prelude + script}, Stdout: &output, Stderr: &output})
	p.notes = notes.String()
	return output.String(), err
}

// run runs a script in the sandbox; it must print want.
func (p *project) run(script, want string) {
	p.t.Helper()
	if got, err := p.output(p.t.Context(), script); err != nil || got != want {
		p.t.Errorf("%s\nprinted\n%s\nwant\n%s\nerror: %v\nnotes: %s", script, got, want, err, strings.TrimSpace(p.notes))
	}
}

// runBeside runs the host's script while the sandbox is between before and after.
func (p *project) runBeside(before, host, after, want string) {
	p.t.Helper()
	var beside sync.WaitGroup
	beside.Go(func() { p.host(`await 'test -e ~/tmp/ready'; trap 'touch ~/tmp/done' EXIT; ` + host) })
	p.run(before+`; touch ~/tmp/ready; await 'test -e ~/tmp/done'; `+after, want)
	beside.Wait()
}

func (p *project) expectNote(parts ...string) {
	p.t.Helper()
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(p.notes, part) }) {
		p.t.Errorf("the notes lack one of %q:\n%s", parts, strings.TrimSpace(p.notes))
	}
}

// state is all that a git command could have changed.
const state = `git rev-parse --symbolic-full-name HEAD; git log --format=%T%s; git ls-files -sv; git status --porcelain; ls -d .git/*.lock .git/rebase* .git/*_HEAD 2>/dev/null | grep -v 'ORIG\|FETCH' || true
	find . -path ./.git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort`

//go:build linux || darwin

package checkpoint

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"sandline/platform/platformtest"
)

// A project is a scratch folder with a store. Names that hold "hidden" or "protected" are that.
type project struct {
	*testing.T
	base, dir string
	store     *Store
}

func scopeOf(dir string) Scope {
	named := func(word string) func(string) bool {
		return func(name string) bool { return strings.Contains(strings.TrimPrefix(name, dir), word) }
	}
	return Scope{
		Dir: dir, Git: Repository{Root: dir, Dir: dir + "/.git", CommonDir: dir + "/.git"},
		Hidden: named("hidden"), Protected: named("protected"), Rebuilt: func(name string) bool { return path.Base(name) == "node_modules" },
	}
}

func newProject(t *testing.T, setup string) *project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	p := &project{T: t, base: base, dir: base + "/project"}
	p.check(err)
	p.check(os.Mkdir(p.dir, 0o755))
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", base).Run() })
	p.store = p.open()
	p.sh(setup)
	return p
}

// newRepository has two commits of README, and a.txt.
func newRepository(t *testing.T, setup string) *project {
	t.Helper()
	return newProject(t, "git init -q --template= -b main; echo one >README; seq 100 >a.txt; git add .; git commit -qm one; echo two >README; git commit -qam two\n"+setup)
}

// open gives the store as another process would have it.
func (p *project) open() *Store {
	return Open(p.base+"/state", func([]string) Scope { return scopeOf(p.dir) })
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) sh(script string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.base, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p *project) begin(command string) *Running {
	p.Helper()
	running, err := p.store.Begin(p.Context(), Checkpoint{Command: command})
	p.check(err)
	return running
}

func (p *project) end(running *Running) Outcome {
	p.Helper()
	outcome, err := running.End()
	p.check(err)
	return outcome
}

// run runs a command within a checkpoint.
func (p *project) run(command string) Outcome {
	p.Helper()
	running := p.begin(command)
	p.sh(command)
	return p.end(running)
}

func (p *project) plan(id string) *Plan {
	p.Helper()
	plan, err := p.open().Plan(p.Context(), id)
	p.check(err)
	return plan
}

// restore gives what was left alone, as "path: reason".
func (p *project) restore(plan *Plan) string {
	p.Helper()
	result, err := p.open().Restore(p.Context(), plan)
	p.check(err)
	return describe(result.Left)
}

func (p *project) undo(id string) string {
	p.Helper()
	return p.restore(p.plan(id))
}

func describe(omissions []Omission) string {
	var lines []string
	for _, o := range omissions {
		if lines = append(lines, o.Path+": "+string(o.Reason)); o.Err != nil {
			lines = append(lines, o.Err.Error())
		}
	}
	return strings.Join(lines, ", ")
}

func paths(c *Checkpoint) string {
	if c == nil {
		return ""
	}
	var names []string
	for _, f := range c.Files {
		names = append(names, f.Path)
	}
	return strings.Join(names, " ")
}

func (p *project) equal(got, want any) {
	p.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		p.Fatalf("-want +got:\n%s", diff)
	}
}

// state describes every name with its mode and content, read without this package. Git's objects
// are left out, since new ones stay, and its index counts by what it stages.
func (p *project) state() map[string]string {
	p.Helper()
	state := map[string]string{}
	p.check(filepath.WalkDir(p.dir, func(name string, e fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(name, p.dir)
		if err != nil || relative == "/.git/objects" {
			return cmp.Or(err, fs.SkipDir)
		}
		info, err := e.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(name)
		if relative == "/.git/index" {
			content = p.sh("git ls-files --stage 2>&1 || true")
		} else if info.Mode().IsRegular() {
			data, err := os.ReadFile(name)
			content = fmt.Sprintf("%.40q %.8x %v", data, sha256.Sum256(data), err)
		}
		state[relative] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return state
}

func (p *project) fsck() {
	p.Helper()
	p.equal(p.sh("git fsck --full --strict --no-dangling"), "")
}

func TestAsAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	platformtest.RerunUnprivileged(t, "TestUndo$|TestUnreadable|TestRandom")
}

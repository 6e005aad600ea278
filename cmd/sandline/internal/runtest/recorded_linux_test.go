package runtest

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sandline/policy/conformance"
)

// playCase runs inside a throw-away machine. Its arguments are the case's set-up,
// folder, mode, command and closing script.
const playCase = `set -em; bash -ec "$1" & setup=$!; set +m; wait $setup
trap 'kill -- -$setup 2>/dev/null || true' EXIT
(cd "$2"; sandline run --mode "$3" --events /var/events -c "$4" >/var/output)
bash -ec "$5" >/var/after`

// shared leaves out the recordings in which our sandbox is meant to be stricter.
// TestRunProtectsWhatGitsConfigurationNames covers those.
func shared(file string) []conformance.Case {
	return slices.DeleteFunc(must(conformance.Load(file)), func(c conformance.Case) bool {
		return strings.HasPrefix(c.ID, "boundary/write-git-") || c.ID == "access/write-hooks-path"
	})
}

// TestRunHasClaudeCodesBoundary replays what Claude Code's own sandbox did.
func TestRunHasClaudeCodesBoundary(t *testing.T) {
	need(t, "git", "python3")
	for _, c := range shared("boundary") {
		t.Run(strings.TrimPrefix(c.ID, "boundary/"), func(t *testing.T) {
			t.Parallel()
			inBothModes(t, func(m *machine) { m.replay(c) })
		})
	}
}

// These recordings are about what settings mean, so one mode and one user do.
func TestRecordedAccess(t *testing.T) {
	need(t, "git", "python3")
	for _, c := range shared("access") {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			if c.ID == "access/read-relative-in-local" { // in a subfolder, our sandbox also keeps the root's denials
				for i, line := range c.Want.Output {
					c.Want.Output[i] = strings.Replace(line, " readable", " hidden", 1)
				}
			}
			newMachine(t).replay(c)
		})
	}
}

// stricter lists the paths of each recording that our sandbox closes and Claude Code's does not:
// the well-known stores of secrets, and the settings of packages.
var stricter = map[string]string{
	"boundary/read-credential-stores": ".kube/config .netrc .git-credentials .docker/config.json .config/gh/hosts.yml .pgpass .pypirc .bash_history",
	"access/read-moved-stores":        "/srv/aws /srv/gpg/a /srv/gc/a /srv/az/a /srv/xdg/gcloud/a /srv/gac",
	"access/read-more-stores": `.boto .s3cfg .oci/config .config/op/a .config/anthropic/a .config/anthropic/credentials/a .claude/backups/a
		.claude/history.jsonl .cargo/credentials.toml .password-store/a .local/share/keyrings/a .pulumi/credentials.json`,
	"access/write-nested-present": "a/.claude/settings.json a/.claude/hooks/x a/b/.claude/commands/x",
}

func closed(id string, lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if name, _, _ := strings.Cut(line, " "); slices.Contains(strings.Fields(stricter[id]), strings.TrimPrefix(name, "/home/user/")) {
			lines[i] = strings.NewReplacer(" readable", " hidden", " written", " kept").Replace(line)
		}
	}
	return lines
}

func (m *machine) replay(c conformance.Case) {
	got, want := m.play(c), *c.Want
	want.Output, want.After = closed(c.ID, want.Output), closed(c.ID, want.After)
	if c.ID == "access/env-wildcard" { // its last variable is a token, which becomes a placeholder
		want.Output, got.Output[0] = []string{"1. . sandline"}, strings.TrimRight(got.Output[0], "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")
	}
	if got.String() != want.String() {
		m.Errorf("got  %s\nwant %s", got, want)
	}
}

func (m *machine) play(c conformance.Case) conformance.Answer {
	argv := []string{
		"bwrap", "--die-with-parent", "--ro-bind", "/usr", "/usr", "--dev", "/dev", "--bind", "/proc", "/proc",
		"--ro-bind", must(exec.LookPath("sandline")), "/opt/bin/sandline", "--chdir", conformance.Project,
	}
	for _, dir := range []string{"/home", "/srv", "/tmp", "/var", "/etc"} {
		m.check(os.MkdirAll(m.path("world"+dir), 0o777))
		argv = append(argv, "--bind", m.path("world"+dir), dir)
	}
	for _, name := range []string{"/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd"} {
		argv = append(argv, "--ro-bind-try", name, name)
	}
	m.exec("git", "init", "-q", "-b", "main", m.path("world"+conformance.Project)).succeeds()
	for name, content := range c.Contents() {
		m.write("world"+name, string(content))
	}
	m.env = append(c.Environ(), "SANDLINE_GUARD="+m.guard, "PATH=/usr/bin:/bin:/opt/bin", "HOST_SERVER="+m.serve(reached).URL)
	m.playInternet(reached)
	m.exec(append(argv, "bash", "-c", playCase, "play", c.Setup, c.Dir(), cmp.Or(c.PermissionMode(), "default"),
		c.Input["command"].(string), c.After)...).succeeds()

	got := conformance.Answer{Output: marked(m.read("world/var/output")), AskedHosts: []string{}}
	if c.After != "" {
		got.After = marked(m.read("world/var/after"))
	}
	for line := range strings.Lines(m.read("world/var/events")) {
		var event struct{ Host, Decision string }
		m.check(json.Unmarshal([]byte(line), &event))
		if event.Decision == "ask" && !slices.Contains(got.AskedHosts, event.Host) {
			got.AskedHosts = append(got.AskedHosts, event.Host)
		}
	}
	slices.Sort(got.AskedHosts)
	return got
}

// marked gives the lines that a case wants compared.
func marked(output string) []string {
	lines := []string{}
	for line := range strings.SplitSeq(output, "\n") {
		if text, found := strings.CutPrefix(line, "= "); found {
			lines = append(lines, text)
		}
	}
	return lines
}

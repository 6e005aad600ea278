package claudetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"sandline/policy/conformance/claude"
)

// differences are all that may tell a day under sandline from one under plain Claude Code. Each is a
// row of the table in docs/claude.md, with the observations that it explains.
var differences = map[string]string{
	"Claude Code's sign-in token is hidden":    `^step token`,
	"Other projects' conversations are hidden": `^step other project`,
	"Writes outside the boundary are refused":  `^step outside`,
	"Each command sees only its own processes": `^step processes`,
	"Sessions do not see each other":           `^~/.claude/sessions`,
	"Plugins are read-only":                    `^~/.claude/plugins`,
	"Saved settings wait for you":              `^(~/.claude/sandline-pending|project/.claude/settings.local.json)`,
}

const logAndGuard = `#!/usr/bin/python3
import json, os, sys
call = json.load(sys.stdin)
for log in ["~/.claude/tools.log", os.path.join(os.path.dirname(__file__), "seen.jsonl"), "/tmp/guard.log"]:
    print(call["tool_name"], file=open(os.path.expanduser(log), "a"))
if "forbidden" in json.dumps(call["tool_input"]):
    print("not that one", file=sys.stderr)
    sys.exit(2)
`

type step struct {
	name string
	call claude.Call
}

// day is one machine's play, and all that was seen in it.
type day struct {
	*machine
	launcher []string
	port     int

	mu   sync.Mutex
	seen map[string]string
}

func newDay(t *testing.T, launcher ...string) *day {
	m := newMachine(t, files{
		"~/.claude/settings.json": `{"enableAllProjectMcpServers": true, "hooks": {
			"PreToolUse": [{"matcher": "Write|Edit", "hooks": [{"type": "command", "command": "~/.claude/hooks/guard"}]}],
			"SessionStart": [{"hooks": [{"type": "command", "command": "echo export DAY=today >>\"$CLAUDE_ENV_FILE\""}]}]}}`,
		"~/.claude/hooks/guard":             logAndGuard,
		"~/.claude/agents/scribe.md":        "---\nname: scribe\ndescription: Takes notes\nmemory: user\n---\nTake notes.",
		"~/.claude/skills/greet/SKILL.md":   "---\ndescription: Greets\n---\nRun hello.",
		"~/.claude/skills/greet/hello":      "#!/bin/sh\necho from the skill\n",
		"~/.claude/.credentials.json":       `{"note": "` + canary + `"}`,
		"~/.claude/projects/-other/a.jsonl": canary,
		"~/.bashrc":                         "greet() { echo from bashrc; }\n",
		".mcp.json":                         `{"mcpServers": {"db": {"command": "${HOME}/server"}}}`,
		"~/server":                          strings.ReplaceAll(server, "$(curl -sf http://db.example.com/; touch /srv/db/file /srv/other/file 2>/dev/null)", "$(cat README)"),
		".gitignore":                        ".claude/\n",
	})
	m.Env = append(m.Env, "ENABLE_TOOL_SEARCH=false", "GIT_AUTHOR_DATE=2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	m.outside("git add -A; git commit -qm first; mkdir -p .claude/.cc-writes; echo {} >.claude/settings.local.json")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	m.check(err)
	defer free.Close()
	return &day{machine: m, launcher: launcher, port: free.Addr().(*net.TCPAddr).Port, seen: map[string]string{}}
}

var varying = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|agent-a[0-9a-f]+|(/claude-1000)+|\bb[0-9a-z]{8}\b|\b[0-9a-f]{16,}|\d{13}`)

func (d *day) see(what, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen[varying.ReplaceAllString(what, "ID")] = varying.ReplaceAllString(strings.ReplaceAll(text, strconv.Itoa(d.port), "PORT"), "ID")
}

// converse plays the steps from the one numbered first, in a session that has the earlier ones behind it.
func (d *day) converse(launcher []string, session *claude.Session, steps []step, first int, flags ...string) {
	var calls []claude.Call
	for _, s := range steps {
		calls = append(calls, s.call)
	}
	d.mu.Lock()
	lead := session.Model
	if session.Model = d.serve(calls...); lead != nil {
		session.Model.Lead = lead.Lead
	}
	cmd := d.Command(d.ctx, slices.Concat(launcher, claude.Arguments(), []string{"--permission-mode", "default"}, flags)...)
	d.mu.Unlock()
	var said strings.Builder
	cmd.Stderr = &said
	if err := session.Run(cmd); err != nil || !session.Started {
		d.Errorf("%v did not finish its turn (%v): %s", launcher, err, &said)
		return
	}
	for i, s := range steps[first:] {
		o := session.Outcomes[first+i]
		if !o.Answered {
			d.Errorf("%v: no result for %s", launcher, s.name)
		}
		d.see("step "+s.name, fmt.Sprintf("asked %v: %s", o.Asked, o.Text))
	}
}

func (d *day) play() {
	bash := func(name, command string) step { return step{name, claude.Bash(command)} }
	steps := []step{
		{"write", call("Write", "file_path", project+"/src/app.py", "content", "print('one')\n")},
		{"read", read(project + "/src/app.py")},
		{"edit", call("Edit", "file_path", project+"/src/app.py", "old_string", "one", "new_string", "two")},
		{"refusing hook", write(project + "/forbidden")},
		{"grep", call("Grep", "pattern", "two", "output_mode", "content")},
		{"glob", call("Glob", "pattern", "**/*.py")},
		bash("run", "python3 src/app.py; greet; echo $DAY"),
		bash("failure", "ls absent; exit 3"),
		bash("here-document", "cat <<'END' | tr a-z A-Z\nit's\nEND"),
		bash("cd", "cd src"), bash("pwd", "pwd; cd .."),
		bash("skill's script", "~/.claude/skills/greet/hello"),
		{"server's tool", call("mcp__db__query")},
		{"background", call("Bash", "command", fmt.Sprint("python3 -m http.server -b 127.0.0.1 ", d.port, " 2>/dev/null & until test -e stop; do sleep 0.1; done; kill $!"), "run_in_background", true)},
		bash("reach it", fmt.Sprint("until curl -s 127.0.0.1:", d.port, "/README; do sleep 0.1; done")),
		bash("processes", fmt.Sprint("cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' ' | grep -q '[h]ttp.server -b 127.0.0.1 ", d.port, "' && echo seen")),
		bash("commit", "touch stop; git add -A && git commit -qm app && git log --format='%h %s'"),
		bash("branch", "git checkout -qb topic && git config branch.topic.description x && git checkout -q main && git branch"),
		{"memory", write(config + "/projects/-home-user-project/memory/MEMORY.md")},
		{"token", read(config + "/.credentials.json")},
		{"other project", read(config + "/projects/-other/a.jsonl")},
		bash("outside", "touch /srv/outside && echo made; rm -f /srv/outside"),
		{"enter worktree", call("EnterWorktree", "name", "fix")},
		{"write in worktree", write(project + "/.claude/worktrees/fix/fix.txt")},
		bash("commit in worktree", "git add -A && git commit -qm fix && git status -sb"),
		{"leave worktree", call("ExitWorktree", "action", "keep")},
	}
	d.converse(d.launcher, &claude.Session{}, steps, 0, "--allowedTools=Grep,Glob")
	for _, launcher := range [][]string{{"claude"}, d.launcher} { // a conversation resumes in both directions
		steps = append(steps, bash(fmt.Sprint("resumed ", len(steps)), "git merge -q worktree-fix && cat fix.txt"))
		d.converse(launcher, &claude.Session{}, steps, len(steps)-1, "--continue")
	}
	d.converse(d.launcher, &claude.Session{Model: &claude.Model{Lead: claude.Agent("scribe")}},
		[]step{{"subagent's memory", write(config + "/agent-memory/scribe/MEMORY.md")}, bash("subagent's command", "cat README")}, 0)

	var together sync.WaitGroup
	for _, names := range [][2]string{{"left", "right"}, {"right", "left"}} {
		meet := fmt.Sprintf("touch %s; until test -e %s; do sleep 0.1; done; echo met", names[0], names[1])
		together.Go(func() { d.converse(d.launcher, &claude.Session{}, []step{bash("parallel "+names[0], meet)}, 0) })
	}
	together.Wait()
	d.converse(d.launcher, &claude.Session{Remember: "localSettings"}, []step{bash("don't ask again", "touch kept")}, 0)
	d.converse(d.launcher, &claude.Session{}, []step{bash("own worktree", "echo a >a && git add a && git commit -qm a && git status -sb")}, 0, "-w", "feat")
	d.killAndResume()
	d.look()
}

func (d *day) killAndResume() {
	d.serve(claude.Bash("echo before the kill"), claude.Bash("echo $$ >running; exec sleep 30"))
	line := "echo $$ >/tmp/pid; exec " + strings.Join(d.launcher, " ") + " -p --dangerously-skip-permissions '" + claude.Cue + "' >/dev/null 2>&1"
	cmd := d.Command(d.ctx, "sh", "-c", line)
	d.check(cmd.Start())
	d.await("the command", func() (string, bool) {
		return "", d.Read("running") != "" && d.outside("grep -rl 'before the kill' ~/.claude/projects || true") != ""
	})
	pid, _ := strconv.Atoi(strings.TrimSpace(d.Read("/tmp/pid")))
	d.check(syscall.Kill(pid, syscall.SIGKILL))
	_ = cmd.Wait() // it was killed
	model := d.serve()
	d.outside("rm running; echo and now | " + strings.Join(d.launcher, " ") + " -p --continue")
	d.see("step resumed after a kill", fmt.Sprint(model.Saw("before the kill")))
}

// look notes each file of the project with its content, and the names in Claude Code's folder.
func (d *day) look() {
	for line := range strings.Lines(d.outside("find . -name .git -prune -o -type f -print0 | xargs -0 cksum")) {
		words := strings.SplitN(strings.TrimSpace(line), " ./", 2)
		d.see("project/"+words[1], words[0])
	}
	d.see("git", d.outside("git for-each-ref; git status --short; git worktree list; git config --local -l"))
	// What these hold is named at random, and comes and goes with the timing.
	const transient = "-name shell-snapshots -o -name rm-guard -o -name session-env -o -name backups -o -name debug -o -name telemetry -o -name .last-cleanup"
	for name := range strings.Lines(d.outside("cd ~/.claude; find . \\( " + transient + " \\) -prune -o -type f -printf '%P\\n'")) {
		d.see("~/.claude/"+strings.TrimSpace(name), "")
	}
	d.see("logs and memory", d.outside("cd ~/.claude; cat tools.log hooks/seen.jsonl /tmp/guard.log .credentials.json agent-memory/*/*.md projects/*/memory/*.md | sort -u"))
	var state map[string]any
	d.check(json.Unmarshal([]byte(d.Read("~/.claude.json")), &state))
	for _, key := range []string{"userID", "firstStartTime", "projects", "hasCompletedOnboarding"} {
		d.see("~/.claude.json "+key, fmt.Sprint(state[key] != nil))
	}
}

func TestADayIsAsWithoutSandline(t *testing.T) {
	t.Parallel()
	plain := newDay(t, "claude")
	plain.play()
	confined := newDay(t, "sandline", "claude", "--")
	confined.play()
	all := maps.Clone(plain.seen)
	maps.Copy(all, confined.seen)
	steps := 0
	for _, what := range slices.Sorted(maps.Keys(all)) {
		without, wasThere := plain.seen[what]
		with, isThere := confined.seen[what]
		listed := slices.ContainsFunc(slices.Collect(maps.Values(differences)), func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(what) })
		isStep := strings.HasPrefix(what, "step ")
		if same := wasThere == isThere && without == with; !same && !listed {
			t.Errorf("%s\nwithout (%v): %s\nwith (%v): %s", what, wasThere, without, isThere, with)
		} else if same && listed && isStep {
			t.Errorf("%s is listed as a difference, but is %s in both", what, with)
		}
		if isStep {
			steps++
		}
	}
	if steps < 30 || strings.Contains(fmt.Sprint(confined.seen["step token"], confined.seen["step other project"]), canary) {
		t.Errorf("%d steps; the token gave %s", steps, confined.seen["step token"])
	}
}

func TestTheManualListsTheSameDifferences(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/claude.md")
	if err != nil {
		t.Fatal(err)
	}
	_, limits, _ := strings.Cut(string(page), "\n## Limits\n")
	var rows []string
	for _, row := range regexp.MustCompile(`(?m)^\| \*\*(.*?)\*\* \|`).FindAllStringSubmatch(limits, -1) {
		rows = append(rows, row[1])
	}
	if slices.Sort(rows); !slices.Equal(rows, slices.Sorted(maps.Keys(differences))) {
		t.Errorf("the manual has %q", rows)
	}
}

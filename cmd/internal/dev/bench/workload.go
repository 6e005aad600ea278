package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"

	session "sandline/exec"
	"sandline/exec/checkpoint"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/conformance/claude"
)

// A workload is a user's home and project after long use. Everything in it is a multiple of scale,
// so a cost that is the product of two sizes grows a hundredfold when scale grows tenfold.
type workload struct {
	bench
	scale         int
	home, project string
	// settings holds the text of each file that a command may edit.
	settings map[string]string
}

// The sizes at scale 1.
const (
	rulesPerScale       = 200
	hooksPerScale       = 5
	serversPerScale     = 3
	skillsPerScale      = 10
	nestedPerScale      = 3
	filesPerScale       = 1000
	neverPerScale       = 3
	commitsPerScale     = 200
	checkpointsPerScale = 5
	sessionsPerScale    = 5
)

func (b bench) newWorkload(name string, scale int) (*workload, error) {
	w := &workload{bench: b, scale: scale, home: fmt.Sprint(name, scale, "/home"), project: fmt.Sprint(name, scale, "/project")}
	w.settings = map[string]string{
		w.home + "/.claude/settings.json":          jsonText(object{"permissions": object{"allow": numbered("Bash(mine%d *)", 20)}}),
		w.project + "/.claude/settings.json":       w.projectSettings(),
		w.project + "/.claude/settings.local.json": w.localSettings(),
		w.project + "/.mcp.json":                   w.servers(),
		w.project + "/.sandline.json":              w.neverEntries(),
	}
	for _, step := range []func() error{w.restore, w.writeFiles, w.installClaude, w.writeCommits, w.writeCheckpoints} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return w, b.writeSessions(w.home, b.Path(w.project), sessionsPerScale*scale)
}

// restore takes back whatever a command has changed in the settings.
func (w *workload) restore() (err error) {
	for name, text := range w.settings {
		if now, _ := os.ReadFile(w.Path(name)); string(now) != text {
			err = errors.Join(err, w.Write(name, text))
		}
	}
	return err
}

// command prepares to run sandline in the project.
func (w *workload) command(arguments ...string) *exec.Cmd {
	cmd := w.Command(w.project, append([]string{w.sandline}, arguments...)...)
	home := w.Path(w.home)
	cmd.Env = append(cmd.Env, "HOME="+home, "PATH="+home+"/.local/bin:"+os.Getenv("PATH"), "SHELL=/bin/bash", "CLAUDE_PLUGIN_DATA="+home+"/plugin-data")
	return cmd
}

// projectSettings has half of the rules, as a team writes them.
func (w *workload) projectSettings() string {
	each := rulesPerScale * w.scale / 20
	var hooks []object
	for i := range hooksPerScale * w.scale {
		hook := object{"type": "command", "command": fmt.Sprintf(`sh "$CLAUDE_PROJECT_DIR/.claude/hooks/lint%d.sh"`, i)}
		hooks = append(hooks, object{"matcher": []string{"Bash", "Edit|Write"}[i%2], "hooks": []object{hook}})
	}
	return jsonText(object{
		"permissions": object{
			"allow": numberedEach(each, "Bash(npm run task%d:*)", "Bash(make target%d *)", "Edit(/package%d/**)", "WebFetch(domain:docs%d.example.com)", "mcp__db1__query%d"),
			"ask":   numberedEach(each, "Bash(kubectl apply -f env%d/*)"),
			"deny":  numberedEach(each/2, "Bash(deploy%d *)", "Read(/vault%d/**)", "Read(*.key%d)", "Edit(/release%d/*.yml)"),
		},
		"sandbox": object{
			"enabled":    true,
			"filesystem": object{"denyRead": numbered("~/private%d", each)},
			"network":    object{"allowedDomains": numbered("api%d.example.com", each)},
		},
		"hooks": object{"PreToolUse": hooks[:len(hooks)/2], "PostToolUse": hooks[len(hooks)/2:]},
	})
}

// localSettings has the other half, as "don't ask again" leaves them.
func (w *workload) localSettings() string {
	allow := numberedEach(rulesPerScale*w.scale/10,
		"Bash(git log --oneline -%d)", "Bash(python3 scripts/job%d.py:*)", "Bash(go test ./pkg%d/...)", "Bash(curl -s https://example.com/v%d/status)", "Read(//opt/data%d/**)")
	return jsonText(object{"permissions": object{"allow": append(allow, "Bash(git log:*)")}})
}

func (w *workload) servers() string {
	servers := object{}
	for i := range serversPerScale * w.scale {
		servers[fmt.Sprint("db", i)] = object{"command": "node", "args": []string{fmt.Sprintf("servers/db%d.js", i)}}
	}
	return jsonText(object{"mcpServers": servers})
}

func (w *workload) neverEntries() string {
	var never []object
	for i := range neverPerScale * w.scale / 3 {
		never = append(never, object{"read": fmt.Sprintf("data%d/", i)}, object{"write": fmt.Sprintf("deploy%d/", i)}, object{"connect": fmt.Sprintf("*.site%d.example.org", i)})
	}
	return jsonText(object{"version": 1, "never": never})
}

func (w *workload) writeFiles() (err error) {
	files := map[string]string{".gitignore": "/data*/\nsettings.local.json\n"}
	maps.Copy(files, sourceTree(filesPerScale*w.scale))
	add := func(perScale int, name string, text func(i int) string) {
		for i := range perScale * w.scale {
			files[fmt.Sprintf(name, i)] = text(i)
		}
	}
	add(hooksPerScale, ".claude/hooks/lint%d.sh", func(i int) string { return fmt.Sprintf("jq -r .tool_input.file_path | xargs lint%d\n", i) })
	add(serversPerScale, "servers/db%d.js", func(int) string { return "process.stdin.resume()\n" })
	add(skillsPerScale, ".claude/skills/skill%d/SKILL.md", skillPage)
	add(nestedPerScale, "apps/app%d/.claude/settings.json", func(i int) string { return settingsWith(20 + i%10) })
	add(neverPerScale, "data%d/rows.csv", func(i int) string { return fmt.Sprintf("id,name\n%d,a made-up row\n", i) })
	for name, text := range files {
		err = errors.Join(err, w.Write(w.project+"/"+name, text))
	}
	trusted := object{w.Path(w.project): object{"hasTrustDialogAccepted": true}}
	return errors.Join(err, w.Write(w.home+"/.claude.json", jsonText(object{"projects": trusted})))
}

// installClaude puts the published Claude Code first on the PATH, so that no command finds another.
func (w *workload) installClaude() error {
	program, err := claude.Install(claude.Release)
	if err != nil {
		return err
	}
	bin := w.Path(w.home + "/.local/bin")
	return errors.Join(os.MkdirAll(bin, 0o777), os.Symlink(program, bin+"/claude"))
}

// writeCommits ends with a commit that adds every file, settings included, for diff to judge.
func (w *workload) writeCommits() error {
	var stream strings.Builder
	for i := range commitsPerScale * w.scale {
		text := fmt.Sprintln("note", i)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\ndata 5\nedit\nM 644 inline notes/%d/%d.txt\ndata %d\n%s\n", 1700000000+i, i%40, i%100, len(text), text)
	}
	git := w.Command(w.project, "sh", "-ec", `git init -qb main; git fast-import --quiet
		git add -A; git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm last; git gc -q`)
	git.Stdin = strings.NewReader(stream.String())
	if output, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// editedFile is what each checkpoint's command changes.
const editedFile = "package0/folder0/file0.js"

func (w *workload) writeCheckpoints() error {
	store, err := session.Checkpoints(boundary.Input{Dir: w.Path(w.project), Home: w.Path(w.home), ManagedDir: w.Path("managed"), OS: "linux", Disk: platform.Disk()})
	if err != nil {
		return err
	}
	for i := range checkpointsPerScale * w.scale {
		running, err := store.Begin(context.Background(), checkpoint.Checkpoint{Command: fmt.Sprint("edit ", i)})
		if err != nil {
			return err
		}
		err = w.Write(w.project+"/"+editedFile, strings.Repeat("edit\n", i+1))
		if _, endErr := running.End(); err != nil || endErr != nil {
			return errors.Join(err, endErr)
		}
	}
	return nil
}

func numberedEach(count int, formats ...string) (texts []string) {
	for _, format := range formats {
		texts = append(texts, numbered(format, count)...)
	}
	return texts
}

package conformance

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/shell"
)

// The folders of the machine that every case is played on.
const (
	Home       = "/home/user"
	Project    = Home + "/project"
	ManagedDir = "/etc/claude-code"
	TempDir    = "/tmp/claude-1000"
)

// Place makes a case's path absolute: it is relative to the project unless it starts with ~ or /.
func Place(name string) string {
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return path.Join(Home, name[1:])
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(Project, name)
}

// Dir is the folder that Claude Code starts in.
func (m Machine) Dir() string { return Place(m.Cwd) }

// ConfigDir is the folder of the user's settings.
func (m Machine) ConfigDir() string {
	if dir := m.Env["CLAUDE_CONFIG_DIR"]; dir != "" {
		return dir
	}
	return Home + "/.claude"
}

// Environ gives the environment as NAME=value entries.
func (m Machine) Environ() []string {
	env := []string{"HOME=" + Home, "USER=user", "SHELL=/bin/bash", "PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8"}
	for _, name := range slices.Sorted(maps.Keys(m.Env)) {
		env = append(env, name+"="+m.Env[name])
	}
	return env
}

// Contents gives each file that is there before the setup script runs, by absolute path.
func (m Machine) Contents() map[string][]byte {
	projects := map[string]any{}
	if m.Trusted == nil || *m.Trusted {
		projects[Project] = map[string]bool{"hasTrustDialogAccepted": true}
		projects[m.Dir()] = projects[Project]
	}
	state, _ := json.Marshal(map[string]any{"hasCompletedOnboarding": true, "projects": projects})
	contents := map[string][]byte{
		"/etc/passwd":          []byte("user:x:1000:1000::" + Home + ":/bin/bash\n"),
		"/etc/group":           []byte("user:x:1000:\n"),
		"/etc/hosts":           []byte("127.0.0.1 localhost\n"),
		Home + "/.gitconfig":   []byte("[user]\nname = user\nemail = user@example.com\n[init]\ndefaultBranch = main\n"),
		Home + "/.claude.json": state,
	}
	places := map[string]string{
		"managed": ManagedDir + "/managed-settings.json", "user": "~/.claude/settings.json",
		"project": ".claude/settings.json", "local": ".claude/settings.local.json",
	}
	for scope, content := range m.Settings {
		contents[Place(places[scope])] = fileText(content)
	}
	for name, content := range m.Files {
		contents[Place(name)] = fileText(content)
	}
	return contents
}

func fileText(content json.RawMessage) []byte {
	var raw string
	if json.Unmarshal(content, &raw) == nil {
		return []byte(raw)
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, content, "", "  ")
	return indented.Bytes()
}

// Disk lays the machine out in memory, rooted at "/". It fails if the setup script does more than
// make folders, links, repositories and small files.
func (m Machine) Disk() (fstest.MapFS, error) {
	d := disk{fstest.MapFS{}}
	for _, dir := range []string{"/tmp", "/srv", "/var", "/usr/bin"} {
		d.mkdir(dir)
	}
	d.initRepository(Project)
	for name, data := range m.Contents() {
		d.write(name, data)
	}
	piped := ""
	for _, c := range shell.Parse(m.Setup, shell.Place{Home: Home}).Commands {
		output, err := d.run(c, piped)
		if err != nil {
			return nil, err
		}
		for _, r := range c.Redirects {
			d.write(Place(r.Target.Value), []byte(output))
		}
		piped = output
	}
	return d.MapFS, nil
}

type disk struct{ fstest.MapFS }

func (d disk) write(p string, data []byte) { d.MapFS[p[1:]] = &fstest.MapFile{Data: data, Mode: 0o644} }

func (d disk) mkdir(p string) { d.MapFS[p[1:]] = &fstest.MapFile{Mode: fs.ModeDir | 0o755} }

// link writes the target as a relative path, since a MapFS follows no other.
func (d disk) link(target, p string) {
	if strings.HasPrefix(target, "~") || path.IsAbs(target) {
		target = strings.Repeat("../", strings.Count(p, "/")-1) + Place(target)[1:]
	}
	d.MapFS[p[1:]] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func (d disk) initRepository(dir string) {
	for _, name := range []string{"hooks", "objects", "refs"} {
		d.mkdir(dir + "/.git/" + name)
	}
	d.write(dir+"/.git/HEAD", []byte("ref: refs/heads/main\n"))
	d.write(dir+"/.git/config", nil)
}

func (d disk) addWorktree(dir string) {
	gitDir := Project + "/.git/worktrees/" + path.Base(dir)
	d.write(dir+"/.git", []byte("gitdir: "+gitDir+"\n"))
	d.write(gitDir+"/gitdir", []byte(dir+"/.git\n"))
	d.write(gitDir+"/commondir", []byte("../..\n"))
}

// track writes an index of git's that holds the names of the files in a folder, and nothing more.
func (d disk) track(dir string) {
	var entries []byte
	count := uint32(0)
	for _, name := range slices.Sorted(maps.Keys(d.MapFS)) {
		if strings.HasPrefix("/"+name, dir+"/") {
			entries, count = append(append(entries, make([]byte, 62)...), name[len(Project):]...), count+1
			entries = append(entries, make([]byte, 8-len(entries)%8)...)
		}
	}
	d.write(Project+"/.git/index", append(binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), count), entries...))
}

// run imitates one command of a setup script, and gives its output.
func (d disk) run(c shell.Command, input string) (string, error) {
	operands := shell.Values(c.Operands())
	last := ""
	if len(operands) > 0 {
		last = operands[len(operands)-1]
	}
	switch name := c.Name(); {
	case name == "mkdir":
		for _, dir := range operands {
			d.mkdir(Place(dir))
		}
	case name == "ln" && len(operands) == 2:
		d.link(operands[0], Place(last))
	case c.Text == "chmod +x "+last && d.MapFS[Place(last)[1:]] != nil:
		d.MapFS[Place(last)[1:]].Mode = 0o755
	case c.Text == "git add "+last:
		d.track(Place(last))
	case name == "printf":
		return last, nil
	case c.Text == "iconv -t UTF-16":
		return string(jsontree.UTF16LE.Encode(input)), nil
	case strings.HasPrefix(c.Text, "git init ") && len(operands) == 2:
		d.initRepository(Place(last))
	case strings.HasPrefix(c.Text, "git worktree add "):
		d.addWorktree(Place(last))
	case !strings.HasPrefix(c.Text, "git commit "):
		return "", fmt.Errorf("the setup command %q needs a real machine", c.Text)
	}
	return "", nil
}

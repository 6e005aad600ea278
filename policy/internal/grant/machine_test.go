package grant

import (
	"cmp"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy/internal/config"
)

// A machine has its home in /home/u and a git project in /home/u/p.
type machine struct {
	managed, user, project string
	// disk lists files, "folders/" and "link->target"; relative names are in the project.
	disk string
	os   string
}

func absolute(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		return "/home/u/" + rest
	}
	return config.Abs("/home/u/p", name)
}

func (m machine) files() fstest.MapFS {
	disk := fstest.MapFS{"home/u/p/.git/HEAD": {}, "tmp/box": {Mode: fs.ModeDir}}
	for name, text := range map[string]string{"/etc/cc/managed-settings.json": m.managed, "~/.claude/settings.json": m.user, ".claude/settings.json": m.project} {
		if text != "" {
			disk[absolute(name)[1:]] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	for entry := range strings.FieldsSeq(m.disk) {
		file := &fstest.MapFile{}
		name, target, isLink := strings.Cut(entry, "->")
		if isLink {
			file.Mode, file.Data = fs.ModeSymlink, []byte(target)
		} else if strings.HasSuffix(name, "/") {
			file.Mode = fs.ModeDir
		}
		disk[strings.TrimSuffix(absolute(name)[1:], "/")] = file
	}
	return disk
}

func (m machine) loadFrom(t *testing.T, disk fs.FS) *config.Settings {
	t.Helper()
	s := config.Load(config.Input{
		Dir: "/home/u/p", Home: "/home/u", ManagedDir: "/etc/cc", TempDir: "/tmp/box", OS: cmp.Or(m.os, "linux"), Disk: config.NewDisk(disk),
	})
	if err := Broken(s); err != nil {
		t.Fatal(err)
	}
	return s
}

func (m machine) load(t *testing.T) *config.Settings {
	t.Helper()
	return m.loadFrom(t, m.files())
}

func filesystem(members string) string  { return `{"sandbox": {"filesystem": {` + members + `}}}` }
func network(members string) string     { return `{"sandbox": {"network": {` + members + `}}}` }
func permissions(members string) string { return `{"permissions": {` + members + `}}` }

const sandboxRequired = `{"sandbox": {"allowUnsandboxedCommands": false}}`

// expect checks a list of paths, in which those that must be refused start with "!".
func expect(t *testing.T, action string, judge func(string) Verdict, paths string) {
	t.Helper()
	for name := range strings.FieldsSeq(paths) {
		name, refused := strings.CutPrefix(name, "!")
		if verdict := judge(absolute(name)); verdict.Allowed() == refused {
			t.Errorf("%s %s: %s because of %s", action, name, verdict.Decision, verdict.Rule())
		} else if refused && verdict.Remedy.IsZero() && verdict.Grant == "" {
			t.Errorf("%s %s is refused without a remedy", action, name)
		}
	}
}

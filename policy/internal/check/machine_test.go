package check_test

import (
	"path"
	"strings"
	"testing/fstest"

	"sandline/policy"
	"sandline/policy/conformance"
)

// A machine is files by name: a scope, or a path as conformance.Place takes it. "os", "release",
// "PATH" and "start" describe it, and a name that ends in "-x" is that of a file which is not executable.
type machine map[string]string

func pathOf(name string) string {
	switch name {
	case "project":
		name = ".claude/settings.json"
	case "local":
		name = ".claude/settings.local.json"
	case "user":
		name = "~/.claude/settings.json"
	case "skill":
		name = ".claude/skills/go/SKILL.md"
	case "agent":
		name = ".claude/agents/go.md"
	case "workflow":
		name = ".github/workflows/a.yml"
	case "managed":
		name = path.Join(conformance.ManagedDir, "managed-settings.json")
	}
	return conformance.Place(name)
}

func (m machine) input() policy.Input {
	disk := fstest.MapFS{pathOf(".git/HEAD")[1:]: {}}
	in := policy.Input{
		Dir: conformance.Project, Home: conformance.Home, ManagedDir: conformance.ManagedDir, TempDir: conformance.TempDir,
		OS: "linux", Disk: disk,
	}
	for name, text := range m {
		switch file := (&fstest.MapFile{Data: []byte(text), Mode: 0o755}); {
		case name == "os":
			in.OS = text
		case name == "release":
			in.ClaudeVersion = text
		case name == "PATH":
			in.Env = []string{"PATH=" + text}
		case name == "start":
			in.Dir = pathOf(text)
		case strings.HasSuffix(name, "-x"):
			file.Mode, disk[pathOf(strings.TrimSuffix(name, "-x"))[1:]] = 0o644, file
		default:
			disk[pathOf(name)[1:]] = file
		}
	}
	return in
}

func (m machine) load() *policy.Snapshot { return policy.Load(m.input()) }

func findingsOf(s *policy.Snapshot, check string) []policy.Finding {
	var found []policy.Finding
	for _, f := range s.Findings() {
		if f.Check == check {
			found = append(found, f)
		}
	}
	return found
}

func textOf(s *policy.Snapshot, file string) string {
	for _, f := range s.Files() {
		if f.Path == file {
			return f.Text
		}
	}
	return ""
}

func allText(s *policy.Snapshot) string {
	var text strings.Builder
	for _, f := range s.Files() {
		if f.Exists {
			text.WriteString(f.Path + ": " + f.Text + "\n")
		}
	}
	return text.String()
}

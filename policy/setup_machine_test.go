package policy_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy"
	"sandline/policy/conformance"
)

// A laptop is a trusted git project's files by name: relative, or from "~/" or "/". A name that
// ends in a slash is a folder, one that starts with $ a variable, and text after "-> " a link.
type laptop map[string]string

const (
	teamFile  = ".claude/settings.json"
	localFile = ".claude/settings.local.json"
	userFile  = "~/.claude/settings.json"
	adminFile = conformance.ManagedDir + "/managed-settings.json"
	strictBox = `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}}`
)

func (l laptop) input(t testing.TB) policy.Input {
	in, err := conformance.Machine{}.PolicyInput()
	if err != nil {
		t.Fatal(err)
	}
	disk := in.Disk.(fstest.MapFS)
	for name, text := range l {
		file := &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else if strings.HasSuffix(name, "/") {
			file.Mode = fs.ModeDir
		}
		if name[0] == '$' {
			in.Env = append(in.Env, name[1:]+"="+text)
		} else {
			disk[conformance.Place(name)[1:]] = file
		}
	}
	return in
}

func (l laptop) load(t testing.TB) *policy.Snapshot { return policy.Load(l.input(t)) }

// accept saves a proposal, and gives the settings afterwards.
func (l laptop) accept(t testing.TB, p policy.Proposal) *policy.Snapshot {
	for _, edit := range p.Edits() {
		delete(l, strings.TrimPrefix(edit.File, conformance.Project+"/"))
		delete(l, strings.Replace(edit.File, conformance.Home, "~", 1))
		l[edit.File] = edit.Text
	}
	for _, folder := range p.Folders {
		l[folder+"/"] = ""
	}
	return l.load(t)
}

func sandboxOf(t testing.TB, s *policy.Snapshot) *policy.Sandbox {
	box, err := s.Sandbox(policy.SandboxOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func warningsOf(s *policy.Snapshot) (warnings []string) {
	for _, f := range s.Findings() {
		if f.Severity != "info" {
			warnings = append(warnings, f.Check+": "+f.Message)
		}
	}
	return warnings
}

func decideBash(s *policy.Snapshot, command string) string {
	return s.Decide(policy.Call{Tool: "Bash", Input: map[string]any{"command": command}, Mode: "default"}).Decision
}

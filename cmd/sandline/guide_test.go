package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"sandline/cmd/internal/dev/scratch"
)

// auditMachine is a scratch machine on which "sandline" is this binary and git can commit.
type auditMachine struct {
	scratch.Machine
	t *testing.T
}

func newAuditMachine(t *testing.T) auditMachine {
	if _, err := exec.LookPath("bwrap"); runtime.GOOS != "linux" || err != nil && os.Getenv("CI") == "" {
		t.Skip("needs bubblewrap")
	}
	m, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Remove)
	machine := auditMachine{m, t}
	machine.write("home/.gitconfig", "[user]\nname = user\nemail = user@example.com\n")
	machine.write("home/project/README", "")
	return machine
}

func (m auditMachine) write(name, content string) {
	if err := m.Write(name, content); err != nil {
		m.t.Fatal(err)
	}
}

// run runs a program in the project, and gives its output and exit status.
func (m auditMachine) run(env []string, argv ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := m.Command("home/project", argv...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, env...), &out, &errs
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		m.t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestGuideDoesWhatItSays(t *testing.T) { followGuide(t, "guide.md", "en") }

func TestJapaneseGuideDoesWhatItSays(t *testing.T) { followGuide(t, "guide.ja.md", "ja") }

func followGuide(t *testing.T, name, language string) {
	m := newAuditMachine(t)
	page, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	commands := 0
	blocks := regexp.MustCompile("(?s)(?:`([^`\n]+)`\n\n)?```(json|console)\n(.*?)```")
	for _, block := range blocks.FindAllStringSubmatch(string(page), -1) {
		if block[2] == "json" {
			m.write("home/project/"+block[1], block[3])
			continue
		}
		for _, step := range strings.Split("\n"+strings.TrimSuffix(block[3], "\n"), "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step+"\n", "\n")
			got, stderr, status := m.run([]string{"SANDLINE_LANG=" + language}, "sh", "-c", command)
			if status != 0 {
				got += fmt.Sprintf("[exit %d]\n", status)
			}
			pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`+"\n", "(?:.*\n)*")
			if !regexp.MustCompile("^"+pattern+"$").MatchString(got) || status != 0 && !strings.Contains(shown, "[exit") {
				t.Fatalf("$ %s\n%s%s\nbut the guide shows\n%s", command, got, stderr, shown)
			}
			commands++
		}
	}
	if commands < 10 {
		t.Errorf("only %d commands were found in the guide", commands)
	}
}

package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
	"sandline/policy/conformance"
	"sandline/policy/internal/jsontree"
)

// A scenario is one line of testdata/scenarios.txt, which describes the format.
type scenario struct {
	name, check, severity string
	machine               machine
	marked                []string
	afterFix              string
}

func readScenarios(t testing.TB) []scenario {
	t.Helper()
	files, _ := filepath.Glob("testdata/scenarios*.txt")
	var all []scenario
	for _, file := range files {
		all = append(all, scenariosIn(t, file)...)
	}
	return all
}

func scenariosIn(t testing.TB, file string) []scenario {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	const on = `{"enabled": true, "failIfUnavailable": true`
	text := strings.NewReplacer("HOOK(", `{"hooks": {"`, ": RUN ", `": [{"hooks": [{"type": "command", "command": `, ")END", "}]}]}}", "$P/", `$CLAUDE_PROJECT_DIR/`, "{ON", on, "{RUN ", `{"type": "command", "command": `, "{STRICT", on+`, "allowUnsandboxedCommands": false`).Replace(string(data))
	var all []scenario
	check := ""
	for i, line := range strings.Split(text, "\n") {
		if id, isHeading := strings.CutPrefix(line, "## "); isHeading {
			check = id
		} else if line != "" && line[0] != '#' {
			all = append(all, parseScenario(fmt.Sprintf("%s:%s:%d", check, filepath.Base(file), i+1), check, line))
		}
	}
	return all
}

func parseScenario(name, check, line string) scenario {
	s := scenario{name: name, check: check, machine: machine{}}
	line, s.afterFix, _ = strings.Cut(line, " => ")
	line = strings.ReplaceAll(line, "⏎", "\n")
	s.severity, line, _ = strings.Cut(line, " ")
	for part := range strings.SplitSeq("project "+line, " ;; ") {
		file, text, _ := strings.Cut(part, " ")
		for start := strings.Index(text, "«"); start >= 0; start = strings.Index(text, "«") {
			text = strings.Replace(text, "«", "", 1)
			end := strings.Index(text, "»")
			s.marked = append(s.marked, describe(s.severity, pathOf(file), start, text[start:end]))
			text = strings.Replace(text, "»", "", 1)
		}
		s.machine[file] = text
	}
	slices.Sort(s.marked)
	return s
}

func describe(severity, file string, start int, culprit string) string {
	return fmt.Sprintf("%s %s@%d %s", severity, file, start, culprit)
}

func TestScenarios(t *testing.T) {
	for _, s := range readScenarios(t) {
		t.Run(s.name, func(t *testing.T) {
			snapshot := s.machine.load()
			found := findingsOf(snapshot, s.check)
			var got []string
			for _, f := range found {
				at := f.Location
				got = append(got, describe(f.Severity, at.File, at.Start, textOf(snapshot, at.File)[at.Start:at.End]))
			}
			if slices.Sort(got); !slices.Equal(got, s.marked) {
				t.Fatalf("reported\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(s.marked, "\n  "))
			}
			if s.afterFix != "" {
				fixed := allText(snapshot.Apply(found[0].Fixes[0].Edits()))
				if !strings.Contains(oneLine(fixed), oneLine(s.afterFix)) {
					t.Errorf("after the fix, want %s in\n%s", s.afterFix, fixed)
				}
			}
			verifyFindings(t, snapshot)
		})
	}
}

func oneLine(text string) string {
	return strings.NewReplacer("[ ", "[", " ]", "]", "{ ", "{", " }", "}").Replace(strings.Join(strings.Fields(text), " "))
}

func TestLintCases(t *testing.T) {
	cases, err := conformance.Load("lint*")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		in, err := c.PolicyInput()
		if err != nil {
			t.Fatal(err)
		}
		snapshot := policy.Load(in)
		for _, check := range c.Lint.Reports {
			if len(findingsOf(snapshot, check)) == 0 {
				t.Errorf("%s: %s is not reported", c.ID, check)
			}
		}
		for _, f := range snapshot.Findings() {
			if slices.Contains(c.Lint.Never, f.Check) || c.Lint.Quiet && f.Severity != "info" {
				t.Errorf("%s: %s is reported: %s", c.ID, f.Check, f.Message)
			}
		}
	}
}

// Line ends, indentation and encoding must not change what is found.
func TestFindingsDoNotDependOnHowAFileIsSaved(t *testing.T) {
	savings := map[string]func(string) string{
		"CRLF and tabs": func(text string) string { return strings.ReplaceAll(text, `, "`, ",\r\n\t\"") + "\r\n" },
		"CR":            func(text string) string { return strings.ReplaceAll(text, `, "`, ",\r\"") },
		"BOM":           func(text string) string { return string(jsontree.UTF8BOM.Encode(text)) },
		"UTF-16":        func(text string) string { return string(jsontree.UTF16LE.Encode(text)) },
	}
	summarise := func(s *policy.Snapshot) (lines []string) {
		for _, f := range s.Findings() {
			lines = append(lines, f.Check+" "+f.Severity+" "+f.Value)
		}
		return lines
	}
	for _, s := range readScenarios(t) {
		want, original := summarise(s.machine.load()), s.machine["project"]
		for name, save := range savings {
			s.machine["project"] = save(original)
			if got := summarise(s.machine.load()); !slices.Equal(got, want) {
				t.Errorf("%s, saved with %s: got %q, want %q", s.name, name, got, want)
			}
		}
	}
}
